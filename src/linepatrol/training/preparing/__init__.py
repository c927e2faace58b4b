"""Deciding what a run learns, and from which photos."""
