"""Tools that calculate, count and prove."""
