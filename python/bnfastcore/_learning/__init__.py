"""From tables to networks: learn, fit, score, parent_sets and bootstrap."""
