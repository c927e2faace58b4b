"""A model folder: its card, and the detector that it makes."""
