"""The crew's verbs, from a flight to its delivery and repairs."""
