"""Drawing training views from photos, and batching them."""
