"""A tool loop for the `command` route, on the standard library alone."""

import json
import os
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

MCP, CHAT = urlsplit(os.environ["MCP_URL"]), urlsplit(os.environ["OPENAI_BASE_URL"] + "/chat/completions")
HEADERS = {
    "authorization": f"Bearer {os.environ['MCP_TOKEN']}",
    "content-type": "application/json",
    "accept": "application/json, text/event-stream",
}
connection = HTTPConnection(MCP.netloc)


def post(url, **body):
    connection.request("POST", url.path, json.dumps(body).encode(), HEADERS)
    text = connection.getresponse().read().decode()
    return json.loads(text[text.index("{") :])


def mcp(method, **params):
    return post(MCP, jsonrpc="2.0", id=1, method=method, params=params)["result"]


tools = [
    {"type": "function", "function": {"name": tool["name"], "parameters": tool["inputSchema"]}}
    for tool in mcp("tools/list")["tools"]
]
messages = [{"role": "user", "content": sys.stdin.read()}]
while (reply := post(CHAT, model="model", messages=messages, tools=tools)["choices"][0]["message"]).get("tool_calls"):
    messages.append(reply)
    for call in reply["tool_calls"]:
        result = mcp("tools/call", name=call["function"]["name"], arguments=json.loads(call["function"]["arguments"]))
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": result["content"][0]["text"]})
print(reply["content"])
