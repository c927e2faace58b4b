"""Find damaged insulators in drone photos of power lines."""
