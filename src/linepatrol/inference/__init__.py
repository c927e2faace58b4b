"""Running networks on views of a photo: the engine, looks and samplers."""
