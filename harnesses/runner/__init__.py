"""Runs trials: one trial, the workers, the grid and the run folder."""
