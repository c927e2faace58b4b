"""Finding the photos of a set that show one scene or one object, and keeping them together."""
