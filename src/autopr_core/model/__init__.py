"""Which model to ask, and what its replies mean."""
