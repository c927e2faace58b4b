"""The inspection run, from files to stored sightings."""
