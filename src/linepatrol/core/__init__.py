"""What every part shares, and knows nothing of power lines."""
