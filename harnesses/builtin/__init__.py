"""The harnesses that ship with the project."""
