"""The user's own MCP servers, whose tools are offered beside ours."""
