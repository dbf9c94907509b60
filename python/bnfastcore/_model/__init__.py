"""The plain value of a network, and queries on it."""
