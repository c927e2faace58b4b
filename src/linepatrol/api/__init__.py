"""A module a verb: paths and keywords in, typed results out, with every check."""
