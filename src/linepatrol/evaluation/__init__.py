"""Scores, thresholds and intervals for any detector."""
