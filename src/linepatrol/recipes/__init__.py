"""Typed settings: recipes and classes files."""
