"""Score curves, thresholds, recall and INT8."""
