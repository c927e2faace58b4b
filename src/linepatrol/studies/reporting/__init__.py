"""From finished cells to tables, tests and cautions."""
