"""The Thought / Action / Action Input protocol: how it is explained to a model, and how a reply is read."""

import ast
import json
import re
from collections.abc import Iterator, Sequence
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
_IMAGINED_RESULT = re.compile(rf"^{_label('(?:Result|Action Output)')}", re.MULTILINE)
_FENCE = re.compile(r"\A```\w*\s*\n(.*?)```", re.DOTALL)


def instructions(tools: Sequence[Tool]) -> str:
    lines = [line for tool in tools for line in _described(tool)]
    return _INSTRUCTIONS.format(tools="\n".join(lines), names=", ".join(tool.name for tool in tools))


def _described(tool: Tool) -> Iterator[str]:
    """A list of arguments, as the official agent gives. Shown a bare schema, a small model sends it back as input."""
    yield f"- {tool.name}: {tool.description}"
    for name, schema in tool.parameters.get("properties", {}).items():
        rest = dict(schema) if isinstance(schema, dict) else {}
        kind, about = rest.pop("type", "any type"), rest.pop("description", "")
        rest.pop("title", None)
        need = "required" if name in tool.parameters.get("required", []) else "optional"
        yield f'  Argument "{name}" ({kind}, {need}) {about} {json.dumps(rest) if rest else ""}'.rstrip()
    if definitions := tool.parameters.get("$defs"):
        yield f"  $defs: {json.dumps(definitions)}"


def parse(reply: str, tools: Sequence[Tool]) -> str | tuple[str, dict[str, Any] | str] | None:
    """The final answer, or a tool's name and arguments, or None when the reply holds neither."""
    action, answer = _ACTION.search(reply), _ANSWER.search(reply)
    if action:
        name = action[1].strip("`'\"*[]. ")
        tool = next((tool for tool in tools if tool.name == name), None)
        # An answer that follows a real action was written without that action's result.
        if not answer or (tool and action.start() < answer.start()):
            if action[2] is None and tool and tool.parameters.get("required"):
                return None
            return name, _arguments(_NEXT_LABEL.split(action[2] or "{}")[0].strip(), tool)
    return reply[answer.end() :].strip() if answer else None


def _arguments(text: str, tool: Tool | None) -> dict[str, Any] | str:
    if fenced := _FENCE.match(text):
        text = fenced[1].strip()
    elif not text.startswith("{"):
        # Nothing marks the end of a bare value, and a model may go on to write the tool's part.
        text = _IMAGINED_RESULT.split(text)[0].strip()
    value = _literal(text)
    if text.startswith("{"):
        return value if isinstance(value, dict) else text
    # The official agent also takes a bare value for a tool that needs only one.
    required = tool.parameters.get("required", []) if tool else []
    return {required[0]: value if isinstance(value, str) else text} if len(required) == 1 else text


def _literal(text: str) -> object:
    """A JSON object with anything after it, or a Python dict or string; else None."""
    if text.startswith("{"):
        with suppress(ValueError, RecursionError):
            return json.JSONDecoder(strict=False).raw_decode(text)[0]
    if text.startswith(("{", "'", '"')):
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            return ast.literal_eval(text)
    return None
