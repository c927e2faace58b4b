"""Attacks that follow a network's gradients. They need torch."""
