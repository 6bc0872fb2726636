"""What is asked: tasks, checkpoint trees, loaders and the bundled suites."""
