"""From a branch, and perhaps an answer from a model, to a title and a body."""
