"""What can be done: the GTA tools as MCP servers."""
