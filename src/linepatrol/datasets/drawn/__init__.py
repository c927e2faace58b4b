"""A flight drawn by code, with true labels, for the demo and the tests."""
