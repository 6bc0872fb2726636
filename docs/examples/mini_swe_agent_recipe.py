#!/path/to/your/environment/bin/python
"""mini-swe-agent with its own prompts, for `command,run=FILE,with.tools=Shell`. Its commands run in the Shell tool."""

import asyncio
import os
import re
import sys

os.environ |= {"MSWEA_SILENT_STARTUP": "1", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from minisweagent.agents.default import DefaultAgent
from minisweagent.config import get_config_from_spec
from minisweagent.environments.local import LocalEnvironment
from minisweagent.models.litellm_model import LitellmModel


async def shell(command):
    headers = {"Authorization": f"Bearer {os.environ['MCP_TOKEN']}"}
    http = httpx2.AsyncClient(headers=headers, timeout=None)
    async with http, Client(streamable_http_client(os.environ["MCP_URL"], http_client=http)) as tools:
        return (await tools.call_tool("Shell", {"command": command})).content[0].text


class ShellEnvironment(LocalEnvironment):
    def execute(self, action, **_):
        text = asyncio.run(shell(action["command"]))
        if ended := re.fullmatch(r"(.*)\[exit status (\d+)\]", text, re.DOTALL):
            output = {"output": ended[1], "returncode": int(ended[2]), "exception_info": ""}
        else:
            output = {"output": "", "returncode": -1, "exception_info": text}
        self._check_finished(output)
        return output


config = get_config_from_spec("mini.yaml")
model = LitellmModel(model_name=f"openai/{os.environ['MODEL']}", cost_tracking="ignore_errors", **config["model"])
agent = DefaultAgent(model, ShellEnvironment(), **config["agent"] | {"cost_limit": 0})
submitted = agent.run(sys.stdin.read())["submission"]
# Its prompt has the model submit nothing, so the answer is what the model wrote last.
said = [message["content"] for message in agent.messages if message["role"] == "assistant" and message["content"]]
print(submitted.strip() or "".join(said[-1:]))
