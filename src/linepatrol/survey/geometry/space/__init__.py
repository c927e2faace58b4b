"""Locating strings and defects in space, from posed photos."""
