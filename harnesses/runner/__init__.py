"""A whole run, in the main process: the only part that holds answers while trials run."""
