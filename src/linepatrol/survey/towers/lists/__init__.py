"""Reading a utility's list of towers."""
