"""Running a model folder without torch."""
