"""`python -m mcp_tools` serves the tools."""

from mcp_tools.command import main

if __name__ == "__main__":
    raise SystemExit(main())
