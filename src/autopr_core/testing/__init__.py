"""Decides how tests are confined and run, and what their results show."""
