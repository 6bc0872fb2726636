"""One trial, inside a worker."""
