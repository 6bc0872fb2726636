"""What the user sees of a run before its results: the plan, and how far it is."""
