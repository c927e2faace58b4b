"""The crew's commands."""
