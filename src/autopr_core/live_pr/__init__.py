"""Refreshes a pull request's text while keeping everything that a person did to it.

A hidden comment records a hash of the title and of each block that we wrote. A block that is
still there, letter for letter apart from its ticks, is ours to replace. All else stays.
Test results are the exception: they always follow the head (see `results`).
"""
