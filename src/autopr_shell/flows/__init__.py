"""The flows that every door calls. Each reads from top to bottom."""
