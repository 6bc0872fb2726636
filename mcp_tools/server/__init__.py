"""Offering the tools, and calling them."""
