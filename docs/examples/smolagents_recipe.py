#!/path/to/your/environment/bin/python
"""An agent of smolagents, for `command,run=`. It finds the model through OPENAI_BASE_URL."""

import os
import sys

from smolagents import LogLevel, MCPClient, OpenAIModel, ToolCallingAgent

door = {"url": os.environ["MCP_URL"], "headers": {"Authorization": f"Bearer {os.environ['MCP_TOKEN']}"}}
door |= {"transport": "streamable-http", "timeout": 86400, "sse_read_timeout": 86400}
patient = {"connect_timeout": 86400, "client_session_timeout_seconds": None}
with MCPClient(door, patient, structured_output=False) as tools:
    # It logs to standard output, where the answer goes.
    agent = ToolCallingAgent(tools, OpenAIModel(os.environ["MODEL"]), max_steps=1000, verbosity_level=LogLevel.OFF)
    print(agent.run(sys.stdin.read()))
