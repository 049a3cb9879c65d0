"""Reading, tidying and disarming Markdown."""
