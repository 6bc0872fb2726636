"""A harness written on the `openai` and `mcp` SDKs. Only `run` knows of gta-harness.

gta-harness compare --harness docs/examples/sdk_agent.py react
"""

import json

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from openai import AsyncOpenAI


async def solve(prompt: str, model: AsyncOpenAI, server: Client) -> str:
    tools = [
        {"type": "function", "function": {"name": t.name, "description": t.description, "parameters": t.input_schema}}
        for t in (await server.list_tools()).tools
    ]
    messages = [{"role": "user", "content": prompt}]
    while True:
        # The gateway answers any name with the trial's model, and raises an error here when the budget is spent.
        reply = (await model.chat.completions.create(model="any", messages=messages, tools=tools)).choices[0].message
        if not reply.tool_calls:
            return reply.content or ""
        messages.append(reply)
        for call in reply.tool_calls:
            try:
                result = await server.call_tool(call.function.name, dict(json.loads(call.function.arguments)))
                text = result.content[0].text
            except (ValueError, TypeError):
                text = "The arguments must be a JSON object."
            messages.append({"role": "tool", "tool_call_id": call.id, "content": text})


async def run(trial) -> str:
    urls = await trial.urls()
    # No time-outs: the trial has its own, and its clock stops while a call waits in a queue.
    async with (
        AsyncOpenAI(base_url=urls.openai, api_key=urls.token, timeout=None) as model,
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {urls.token}"}, timeout=None) as http,
        Client(streamable_http_client(urls.mcp, http_client=http)) as server,
    ):
        return await solve(trial.prompt, model, server)
