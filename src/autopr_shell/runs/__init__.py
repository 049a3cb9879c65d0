"""Keeps the runs of `autopr serve`, works through them, and publishes those that are approved."""
