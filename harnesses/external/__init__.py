"""Agents that are not ours: programs on this machine, confined and given the two doors, and hosted services."""
