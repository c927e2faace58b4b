"""Finding where a tower's photos were taken from."""
