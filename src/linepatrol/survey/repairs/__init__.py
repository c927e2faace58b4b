"""A defect's life after the report: its repair, or its passing to the next survey."""
