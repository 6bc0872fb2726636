#!/path/to/your/environment/bin/python
"""An agent of LangChain's `create_agent`, for `command,run=`. It finds the model through OPENAI_BASE_URL."""

import asyncio
import os
import sys

from langchain.agents import create_agent
from langchain_mcp_adapters.client import MultiServerMCPClient


async def main() -> None:
    door = {"url": os.environ["MCP_URL"], "headers": {"Authorization": f"Bearer {os.environ['MCP_TOKEN']}"}}
    client = MultiServerMCPClient({"gta": door | {"transport": "http", "timeout": 86400, "sse_read_timeout": 86400}})
    agent = create_agent(f"openai:{os.environ['MODEL']}", await client.get_tools())
    print((await agent.ainvoke({"messages": [("user", sys.stdin.read())]}))["messages"][-1].text)


asyncio.run(main())
