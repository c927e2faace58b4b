"""What was seen, what was said, and what follows. It uses no database, no files and no clock."""
