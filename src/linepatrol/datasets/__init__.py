"""Labelled photos: a module a label format."""
