"""Changes to a training view, with its boxes following."""
