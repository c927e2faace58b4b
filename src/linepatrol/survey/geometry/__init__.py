"""Posing photos, and placing and matching what they show. It proposes, and decides nothing."""
