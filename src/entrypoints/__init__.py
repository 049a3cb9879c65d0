"""The doors: each parses its input, calls a flow and shows the result."""

import gc

gc.set_threshold(100_000)  # the default collects again and again while modules load, and finds nothing
