"""One writer for each format. Each returns the bytes of the file."""
