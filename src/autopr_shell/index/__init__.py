"""Reads a commit's files and history from git objects, through a cache."""
