"""The processes that run trials, and what passes between them and the main process."""
