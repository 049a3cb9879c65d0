"""Ranks a commit's files for an issue with no model: `survey` scores them, and `ranking` adds up."""
