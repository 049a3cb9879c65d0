"""Choosing a pull request template and filling it. A template is data: nothing in it is evaluated."""
