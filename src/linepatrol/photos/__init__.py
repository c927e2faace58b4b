"""Pixels of photos, and finding them on disk."""
