"""Towers: reading the utility's list, and deciding which photos show which."""
