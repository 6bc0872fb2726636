"""Runs in Lagent's environment, where nothing of this project can be imported. It joins ReAct to the two doors.

The loop, the prompt and the parsing are Lagent's own. Like GTA's code, this supplies only the model and the tools.
"""

import json
import os
import sys
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

_TYPES = {"integer": "NUMBER", "number": "FLOAT", "boolean": "BOOLEAN"}


def _post(url: str, body: dict[str, Any]) -> Any:
    headers = {
        "Authorization": f"Bearer {os.environ['MCP_TOKEN']}",
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
    }
    try:
        with urlopen(Request(url, json.dumps(body).encode(), headers)) as response:
            content = response.read()
    except HTTPError as error:
        sys.exit(error.read().decode())
    events = [line.removeprefix(b"data:") for line in content.splitlines() if line.startswith(b"data:")]
    return json.loads(events[-1] if events else content)


def _mcp(method: str, **parameters: Any) -> Any:
    reply = _post(os.environ["MCP_URL"], {"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters})
    if "error" in reply:
        raise RuntimeError(reply["error"]["message"])
    return reply["result"]


class _Model:
    def chat(self, messages: list[dict[str, str]]) -> str:
        url = f"{os.environ['OPENAI_BASE_URL']}/chat/completions"
        reply = _post(url, {"model": os.environ["MODEL"], "messages": messages})
        return (reply["choices"][0]["message"].get("content") or "").strip()


def _description(tool: dict[str, Any]) -> dict[str, Any]:
    schema = tool["inputSchema"]
    parameters = [
        {"name": name, "description": about.get("description", ""), "type": _type(about)}
        for name, about in schema.get("properties", {}).items()
    ]
    head = {"name": tool["name"], "description": tool.get("description", "")}
    return {**head, "parameters": parameters, "required": schema.get("required", [])}


def _type(about: dict[str, Any]) -> str:
    return _TYPES.get(str(about.get("anyOf", [about])[0].get("type")), "STRING")


def main(argument: str) -> None:
    import lagent  # type: ignore[import-not-found]

    class Tool(lagent.BaseAction):  # type: ignore[misc]
        """Lagent reads the docstring of every action."""

        def run(self, /, **arguments: Any) -> Any:
            result = _mcp("tools/call", name=self.name, arguments=arguments)
            text = "\n".join(part["text"] for part in result["content"] if part["type"] == "text")
            if result.get("isError"):
                return lagent.ActionReturn(errmsg=text, state=lagent.ActionStatusCode.API_ERROR)
            return lagent.ActionReturn(result=[{"type": "text", "content": text}])

    if argument == "--version":
        print(lagent.__version__)
        return
    tools = lagent.ActionExecutor([Tool(_description(tool)) for tool in _mcp("tools/list")["tools"]])
    result = lagent.ReAct(_Model(), tools, max_turn=int(argument)).chat(sys.stdin.buffer.read().decode())
    print(json.dumps({"answer": result.response, "turns": len(result.actions)}))


if __name__ == "__main__":
    main(sys.argv[1])
