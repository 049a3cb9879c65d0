"""What each signal is worth. docs/locate.md says what the signals are."""

# The benchmark's fixes touch next to no tests, docs or data, so a fit cannot say how low those belong.
SET = {"data": -2, "docs": -3, "fixture": -4, "test": -4.5, "meaning": 1}

# As printed by benchmarks/fit_weights.py.
FITTED = {
    "text": 3.14,
    "path": 1.18,
    "definitions": 1.23,
    "rare_word": 0.81,
    "named": 2.4,
    "traced": 1.19,
    "symbols": 0.79,
    "similar_changes": 2.31,
    "tested_by": 1.05,
    "recent": 1.27,
    "logic": 0.91,
    "example": -0.9,
}

WEIGHTS = FITTED | SET
