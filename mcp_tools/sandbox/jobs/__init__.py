"""What runs in the sandbox. A job is a module with `warm_up()`, called once, and `run(...) -> bytes`."""
