"""A network for each kind of detector."""
