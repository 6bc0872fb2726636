"""The revision of the readers. It enters cache keys, and a run records it."""

READER_REVISION = 2
"""Raise it when a reader gives other text for the same file."""
