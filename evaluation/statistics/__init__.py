"""Statistics over tasks. Pure functions of numbers: nothing here knows of trials, harnesses or files."""

ALPHA = 0.05
SEED = 0

Interval = tuple[float, float]
