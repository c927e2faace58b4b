"""Rendered strings, set on real backgrounds and labelled disc by disc."""
