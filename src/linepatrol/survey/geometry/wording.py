"""The words that strings' names are made of, for those who read them."""

import re

SIDES = ("north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west")
NUMBERED = re.compile(r"string \d+")
"""A name that says nothing of where its string is."""
