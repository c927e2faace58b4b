"""When a detector stops working: weather, attacks, and the run that measures both."""
