"""git, GitHub, the model and the file system, each behind a timeout, and the flows that join them."""
