"""Runs a project's code in a confined copy of its work tree."""
