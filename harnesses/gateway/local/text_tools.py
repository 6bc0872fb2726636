"""Tool calls as text, for a model whose chat template has no tools. The format is the one SmolLM2 was trained on."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from uuid import uuid4

from evaluation.messages import Message, Text, Tool, ToolCall, ToolResult

OPEN, CLOSE = "<tool_call>", "</tool_call>"
BLOCK = re.compile(f"{OPEN}(.*?)(?:{CLOSE}|$)", re.DOTALL)

# From the model card of HuggingFaceTB/SmolLM2-1.7B-Instruct (Apache-2.0). The model learnt these very words.
INSTRUCTIONS = (
    "You are an expert in composing functions. You are given a question and a set of possible functions. \n"
    "Based on the question, you will need to make one or more function/tool calls to achieve the purpose. \n"
    "If none of the functions can be used, point it out and refuse to answer. \n"
    "If the given question lacks the parameters required by the function, also point it out.\n\n"
    "You have access to the following tools:\n<tools>%s</tools>\n\n"
    "The output MUST strictly adhere to the following format, and NO other text MUST be included.\n"
    "The example format is as follows. Please make sure the parameter type is correct. "
    "If no function call is needed, please make the tool calls an empty list '[]'.\n"
    '<tool_call>[\n{"name": "func_name1", "arguments": {"argument1": "value1", "argument2": "value2"}},\n'
    "... (more tool calls as required)\n]</tool_call>"
)

CALL_GRAMMAR = r"""
root ::= "<tool_call>[" gap call ("," gap call)* gap "]</tool_call>"
call ::= "{\"name\": " name ", \"arguments\": " object "}"
object ::= "{" gap (pair ("," gap pair)* gap)? "}"
pair ::= string ":" gap value
value ::= object | "[" gap (value ("," gap value)* gap)? "]" | string | number | "true" | "false" | "null"
string ::= "\"" ([^"\\\x00-\x1f] | "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4}))* "\""
number ::= "-"? ("0" | [1-9] [0-9]*) ("." [0-9]+)? ([eE] [-+]? [0-9]+)?
gap ::= [ \n]?
"""


def call_grammar(tools: Sequence[Tool]) -> str:
    """A GBNF grammar for one or more calls of these tools."""
    literals = (json.dumps(json.dumps(tool.name, ensure_ascii=False), ensure_ascii=False) for tool in tools)
    return f"{CALL_GRAMMAR}name ::= {' | '.join(literals)}\n"


def write_with_tools(messages: Sequence[Message], tools: Sequence[Tool]) -> tuple[Message, ...]:
    """The conversation as text, for a turn in which the model may call tools."""
    described = [
        {"type": "function", "function": {"name": t.name, "description": t.description, "parameters": t.parameters}}
        for t in tools
    ]
    instructions = Message.system(INSTRUCTIONS % json.dumps(described, ensure_ascii=False))
    return (instructions, *_as_text(messages, show_calls=True))


def write_without_tools(messages: Sequence[Message]) -> tuple[Message, ...]:
    """The same for a turn in which it may not. Shown its earlier calls in their format, it would write another."""
    return tuple(_as_text(messages, show_calls=False))


def read_calls(reply: Message, at_most: int | None = None) -> Message:
    """The reply with its written calls as calls. One that is malformed stays a call, so that the model is told."""
    calls = [call for block in BLOCK.findall(reply.text) for call in _calls(block)]
    text = BLOCK.sub("", reply.text).strip()
    return replace(reply, parts=(*([Text(text)] if text not in ("", "[]") else []), *calls[:at_most]))


def _as_text(messages: Sequence[Message], show_calls: bool) -> Iterator[Message]:
    calls: dict[str, ToolCall] = {}
    for message in messages:
        calls |= {call.id: call for call in message.tool_calls}
        parts = [part for part in message.parts if not isinstance(part, ToolCall | ToolResult)]
        if message.tool_calls and show_calls:
            written = (f'{{"name": {json.dumps(c.name)}, "arguments": {c.arguments}}}' for c in message.tool_calls)
            parts.append(Text(f"{OPEN}[{', '.join(written)}]{CLOSE}"))
        for result in message.parts:
            if isinstance(result, ToolResult):
                parts.append(_result_text(result, calls.get(result.call_id), with_arguments=not show_calls))
        if parts:
            yield Message("user" if message.role == "tool" else message.role, tuple(parts))


def _result_text(result: ToolResult, call: ToolCall | None, with_arguments: bool) -> Text:
    """The format has no turn for results. They are told in words, since the model copies any tag that it is shown."""
    source = "A tool" if call is None else f"{call.name} {call.arguments}" if with_arguments else call.name
    return Text(f"{source} {'failed' if result.is_error else 'returned'}:\n{result.text}")


def _calls(block: str) -> Iterator[ToolCall]:
    try:
        found = json.loads(block, strict=False)
    except ValueError:
        name = re.search(r'"name"\s*:\s*"([^"]*)"', block)
        yield _call(name[1] if name else "unnamed", block.strip())
        return
    for entry in found if isinstance(found, list) else [found]:
        fields = entry if isinstance(entry, dict) else {"arguments": entry}
        yield _call(str(fields.get("name") or "unnamed"), json.dumps(fields.get("arguments", {}), ensure_ascii=False))


def _call(name: str, arguments: str) -> ToolCall:
    return ToolCall(f"call_{uuid4().hex[:12]}", name, arguments)
