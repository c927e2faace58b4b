"""A flight's record: its store, the inspection run and exports."""
