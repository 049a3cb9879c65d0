"""GitHub's size limits, in characters."""

MAX_TITLE = 256
MAX_BODY = 65_536
BODY_BUDGET = 60_000  # leaves room for our hidden comment and for a person's notes
