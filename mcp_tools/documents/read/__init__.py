"""One reader for each format. Each yields pieces of text as it goes, so a caller can stop early."""
