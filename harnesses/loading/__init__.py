"""From the name of a harness to a function with its options set."""
