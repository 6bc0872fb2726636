"""What a user's server tells the doors beside its results: its instructions, and that its tools have changed."""

import json

import pytest

from tests.support.model_server import ModelServer, Say
from tests.support.odd_servers import on_stdio
from tests.support.runs import compare, write

SERVER = """
hello["instructions"] = "Unlock before you count."
hello["capabilities"]["tools"]["listChanged"] = DECLARED
names = ["unlock"]
def call(asked):
    if asked["name"] == "unlock":
        names[:] = ["count"]
        DECLARED or send(method="notifications/tools/list_changed")
    return text("637" if asked["name"] == "count" else "Open.")
answers |= {"tools/list": lambda _: tools(*names), "tools/call": call}
"""
OUTSIDE = """
import asyncio

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

async def run(trial):
    urls, heard = await trial.urls(), asyncio.Queue()
    async with httpx2.AsyncClient(headers={"Authorization": f"Bearer {urls.token}"}) as http:
        transport = streamable_http_client(urls.mcp, http_client=http)
        async with Client(transport, mode="legacy", message_handler=heard.put) as client:
            assert client.server_capabilities.tools.list_changed
            await client.call_tool("unlock", {})
            assert (await heard.get()).method == "notifications/tools/list_changed"
            [tool] = (await client.list_tools()).tools
            return (await client.call_tool(tool.name, {})).content[0].text
"""


def calls_what_it_has(seen):
    if "637" in seen.results:
        return "637"
    [tool] = seen.body["tools"]
    return Say(calls=[(tool["function"]["name"], {})])


@pytest.mark.parametrize("declared", [True, False])
def test_instructions_and_new_tools_reach_the_model_in_every_trial(tmp_path, declared):
    tasks = [{"id": name, "prompt": "Count.", "tools": ["unlock"], "answer": "637"} for name in "ab"]
    write(tmp_path / "tasks.json", json.dumps(tasks))
    write(tmp_path / "outside.py", OUTSIDE)
    server = on_stdio(tmp_path, SERVER.replace("DECLARED", str(declared)))
    flags = ["--tasks", "tasks.json", "--mcp-server", server, "--timeout", 30]
    flags += ["--harness", "react", "outside.py:run", *["--no-server-instructions"] * (not declared)]
    with ModelServer(calls_what_it_has) as model:
        run = compare(tmp_path, *flags, "--model", model.spec())
    assert [(trial["score"], trial["tool_calls"]) for trial in run.trials] == [(1, 2)] * 4, run.trials
    assert not any(trial["conduct"]["own_tools_offered"] for trial in run.trials)
    told = {"role": "system", "content": "Instructions from the server of the tools unlock:\nUnlock before you count."}
    assert [seen.messages[0] == told for seen in model.requests] == [declared] * 6
