"""The stages of solving an issue."""
