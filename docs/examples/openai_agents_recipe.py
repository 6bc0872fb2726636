#!/path/to/your/environment/bin/python
"""An agent of openai-agents, for `command,run=`. It finds the model through OPENAI_BASE_URL."""

import asyncio
import os
import sys

from agents import Agent, Runner, set_tracing_disabled
from agents.mcp import MCPServerStreamableHttp


async def main() -> None:
    set_tracing_disabled(True)
    door = {"url": os.environ["MCP_URL"], "headers": {"Authorization": f"Bearer {os.environ['MCP_TOKEN']}"}}
    patient = {"timeout": 86400, "sse_read_timeout": 86400}
    async with MCPServerStreamableHttp(door | patient, client_session_timeout_seconds=None) as tools:
        agent = Agent(name="agent", model=os.environ["MODEL"], mcp_servers=[tools])
        print((await Runner.run(agent, sys.stdin.read(), max_turns=1000)).final_output)


asyncio.run(main())
