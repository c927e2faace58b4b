"""The addresses that the page calls. Each hands its request to `api`."""
