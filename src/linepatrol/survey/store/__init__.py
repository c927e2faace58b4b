"""A survey's database and files."""
