"""What a run leaves: graphs, the card and curves."""
