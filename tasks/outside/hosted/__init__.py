"""What runs in a suite's own interpreter. These files import the suite, and nothing of ours."""
