"""From a trial's work to its grade."""
