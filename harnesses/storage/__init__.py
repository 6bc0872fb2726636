"""All that writes a run folder or a workspace."""
