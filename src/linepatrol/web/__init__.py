"""The review app: a server on loopback, and its page in `static`."""
