"""Many train-and-evaluate runs at an equal budget, compared in tables and plots."""
