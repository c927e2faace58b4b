"""Backbones, blocks, necks and heads."""
