"""The training loop, the views it learns from, and export to ONNX. Needs torch."""
