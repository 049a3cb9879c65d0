"""Every decision autopr makes, as pure functions over frozen values."""
