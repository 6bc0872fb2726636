"""The Thought / Action / Action Input protocol: how it is explained to a model, and how a reply is read."""

import ast
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from harnesses import Tool

STOP = ("\nResponse:", "\nObservation:")

REMINDER = "Follow the format: write either Action and Action Input, or Final Answer."

_INSTRUCTIONS = """\
You are an assistant who can use these tools:
{tools}

To use a tool, reply in this format and then stop:
Thought: what you need to do next
Action: the tool's name, one of [{names}]
Action Input: the tool's arguments, as a JSON object

The result comes back as:
Response: the tool's result

When you know the answer, or need no tool, reply in this format:
Thought: how you reached the answer
Final Answer: your answer"""


def _label(name: str) -> str:
    # Models often set the labels in bold.
    return rf"(?:\*\*)?\b{name}(?:\*\*:|:\*\*|:)"


_ANSWER = re.compile(_label("Final Answer"), re.IGNORECASE)
_ACTION = re.compile(
    rf"{_label('Action')}\s*(.*?)\s*(?:{_label('Action Input')}([\s\S]*)|$(?!\s*\**Action Input))", re.M
)
_NEXT_LABEL = re.compile(rf"^{_label('(?:Thought|Action|Final Answer|Response|Observation)')}", re.MULTILINE)
_FENCE = re.compile(r"\A```\w*\s*\n(.*?)```", re.DOTALL)


def instructions(tools: Sequence[Tool]) -> str:
    lines = [f"- {tool.name}: {tool.description} Arguments: {json.dumps(tool.parameters)}" for tool in tools]
    return _INSTRUCTIONS.format(tools="\n".join(lines), names=", ".join(tool.name for tool in tools))


def parse(reply: str, tools: Sequence[Tool]) -> str | tuple[str, dict[str, Any] | str] | None:
    """The final answer, or a tool's name and arguments, or None when the reply holds neither."""
    action, answer = _ACTION.search(reply), _ANSWER.search(reply)
    if action:
        name = action[1].strip("`'\"*[]. ")
        tool = next((tool for tool in tools if tool.name == name), None)
        # An answer that follows a real action was written without that action's result.
        if not answer or (tool and action.start() < answer.start()):
            return name, _arguments(_NEXT_LABEL.split(action[2] or "{}")[0].strip(), tool)
    return reply[answer.end() :].strip() if answer else None


def _arguments(text: str, tool: Tool | None) -> dict[str, Any] | str:
    if fenced := _FENCE.match(text):
        text = fenced[1].strip()
    value: object = text
    with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        value = ast.literal_eval(text)
    if text.startswith("{"):
        with suppress(ValueError, RecursionError):
            value = json.JSONDecoder(strict=False).raw_decode(text)[0]
        return value if isinstance(value, dict) else text
    # The official agent also takes a bare value for a tool that needs only one.
    required = tool.parameters.get("required", []) if tool else []
    return {required[0]: value if isinstance(value, str) else text} if len(required) == 1 else text
