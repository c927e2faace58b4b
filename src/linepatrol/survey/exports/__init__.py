"""A survey's findings in other programs' formats: a module a format."""
