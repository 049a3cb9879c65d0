"""GitHub: its REST API through gh, and its git remotes."""
