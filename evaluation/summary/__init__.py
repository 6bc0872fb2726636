"""What a run shows: `summary.json`, a pure function of the manifest and the trial records."""
