"""`python -m mcp_tools` serves the tools."""

from mcp_tools.server.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
