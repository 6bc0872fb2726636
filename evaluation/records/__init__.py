"""The formats of a run folder, and reading them."""
