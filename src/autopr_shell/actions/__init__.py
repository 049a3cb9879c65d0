"""Setting up the workflows, and running them on this machine."""
