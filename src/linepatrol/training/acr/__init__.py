"""Training ACR's refiner on a frozen model."""
