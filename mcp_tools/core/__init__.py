"""What a tool is, and what every tool shares."""
