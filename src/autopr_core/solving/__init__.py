"""From an issue to a patch: what the model is shown, its plan, and what may be changed."""
