#!/path/to/your/environment/bin/python
"""An agent of pydantic-ai, for `command,run=`. It finds the model through OPENAI_BASE_URL."""

import os
import sys

from pydantic_ai import Agent, UsageLimits
from pydantic_ai.mcp import MCPToolset

url, token = os.environ["MCP_URL"], os.environ["MCP_TOKEN"]
# By default, a tool that fails twice ends the run.
tools = MCPToolset(url, auth=token, tool_error_behavior="failed", init_timeout=86400, read_timeout=86400)
agent = Agent(f"openai-chat:{os.environ['MODEL']}", toolsets=[tools])
print(agent.run_sync(sys.stdin.read(), usage_limits=UsageLimits(request_limit=None)).output)
