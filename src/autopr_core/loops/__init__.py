"""What is decided when many issues are solved at once: by `batch`, and by `eval`."""
