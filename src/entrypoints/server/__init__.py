"""The HTTP API and the dashboard. Only this package imports the `serve` extra."""
