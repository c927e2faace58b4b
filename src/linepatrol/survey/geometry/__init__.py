"""Placing a tower's strings, and matching sightings. It proposes, and decides nothing."""
