"""The loops over `solve`: `batch` and `eval`."""
