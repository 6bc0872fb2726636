"""`improve`: a search for a better harness, which only the sealed tasks can confirm. It runs comparisons."""
