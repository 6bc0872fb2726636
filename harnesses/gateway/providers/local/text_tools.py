"""Tool calls as text, for a model whose chat template does not write them.

In SmolLM2's format, one pair of tags holds a list of calls. In SmolLM3's, which is `tagged`, each call and each result
has its own pair, and the template lists the tools.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from evaluation.messages import Message, Part, Text, Tool, ToolCall, ToolResult
from harnesses.gateway.wire.chat import write_tools
from harnesses.gateway.wire.common import new_id

OPEN, CLOSE = "<tool_call>", "</tool_call>"
CALL_START = re.compile(r'\{\s*"name"\s*:\s*"([^"]*)"[\s,]*(?:"arguments"\s*:\s*)?')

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

LIST_ROOT = r'root ::= "<tool_call>[" gap call ("," gap call)* gap "]</tool_call>"'
TAGGED_ROOT = r'root ::= ("<tool_call>" gap call gap "</tool_call>" gap)+'
CALL_GRAMMAR = r"""
call ::= "{\"name\": " name ", \"arguments\": " object "}"
object ::= "{" gap (pair ("," gap pair)* gap)? "}"
pair ::= string ":" gap value
value ::= object | "[" gap (value ("," gap value)* gap)? "]" | string | number | "true" | "false" | "null"
string ::= "\"" ([^"\\\x00-\x1f] | "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4}))* "\""
number ::= "-"? ("0" | [1-9] [0-9]*) ("." [0-9]+)? ([eE] [-+]? [0-9]+)?
gap ::= [ \n]?
"""


def call_grammar(tools: Sequence[Tool], tagged: bool = False) -> str:
    """A GBNF grammar for one or more calls of these tools."""
    literals = (json.dumps(json.dumps(tool.name, ensure_ascii=False), ensure_ascii=False) for tool in tools)
    return f"{TAGGED_ROOT if tagged else LIST_ROOT}{CALL_GRAMMAR}name ::= {' | '.join(literals)}\n"


def write_with_tools(messages: Sequence[Message], tools: Sequence[Tool]) -> tuple[Message, ...]:
    """The conversation as text, for a turn in which the model may call tools."""
    instructions = Message.system(INSTRUCTIONS % json.dumps(write_tools(tools), ensure_ascii=False))
    return (instructions, *_as_text(messages, show_calls=True))


def write_tagged(messages: Sequence[Message]) -> tuple[Message, ...]:
    """The same in SmolLM3's format."""
    return tuple(
        Message("user" if message.role == "tool" else message.role, tuple(map(_tagged, message.parts)))
        for message in messages
    )


def write_without_tools(messages: Sequence[Message]) -> tuple[Message, ...]:
    """The same for a turn in which it may not. Shown its earlier calls in their format, it would write another."""
    return tuple(_as_text(messages, show_calls=False))


def read_calls(reply: Message, at_most: int | None = None) -> Message:
    """The reply with its written calls as calls. One that is malformed stays a call, so that the model is told."""
    text, calls = "", []
    rest = reply.text
    while rest:
        before, _, rest = rest.partition(OPEN)
        found, rest = _read_block(rest)
        text += before
        calls += found
    text = text.strip()
    return replace(reply, parts=(*([Text(text)] if text not in ("", "[]") else []), *calls[:at_most]))


def _as_text(messages: Sequence[Message], show_calls: bool) -> Iterator[Message]:
    calls: dict[str, ToolCall] = {}
    for message in messages:
        calls |= {call.id: call for call in message.tool_calls}
        parts = [part for part in message.parts if not isinstance(part, ToolCall | ToolResult)]
        if message.tool_calls and show_calls:
            parts.append(Text(f"{OPEN}[{', '.join(map(_written, message.tool_calls))}]{CLOSE}"))
        for result in message.parts:
            if isinstance(result, ToolResult):
                parts.append(_result_text(result, calls.get(result.call_id), with_arguments=not show_calls))
        if parts:
            yield Message("user" if message.role == "tool" else message.role, tuple(parts))


def _tagged(part: Part) -> Part:
    if isinstance(part, ToolCall):
        return Text(f"{OPEN}\n{_written(part)}\n{CLOSE}")
    return Text(f"<tool_response>\n{part.text}\n</tool_response>") if isinstance(part, ToolResult) else part


def _written(call: ToolCall) -> str:
    return f'{{"name": {json.dumps(call.name)}, "arguments": {call.arguments}}}'


def _result_text(result: ToolResult, call: ToolCall | None, with_arguments: bool) -> Text:
    """The format has no turn for results. They are told in words, since the model copies any tag that it is shown."""
    source = "A tool" if call is None else f"{call.name} {call.arguments}" if with_arguments else call.name
    return Text(f"{source} {'failed' if result.is_error else 'returned'}:\n{result.text}")


def _read_block(text: str) -> tuple[list[ToolCall], str]:
    """The calls up to the closing tag, and the text after it. They are read one by one, so a slip loses only one."""
    calls: list[ToolCall] = []
    while (text := text.lstrip(" \t\r\n,[]")) and not text.startswith(CLOSE):
        try:
            entry, end = json.JSONDecoder(strict=False).raw_decode(text)
        except (ValueError, RecursionError):
            broken, _, text = text.partition(CLOSE)
            start = CALL_START.match(broken)
            return [*calls, _call(start[1], broken[start.end() :]) if start else _call("", broken)], text
        fields = entry if isinstance(entry, dict) else {"arguments": entry}
        calls.append(_call(fields.get("name"), json.dumps(fields.get("arguments", {}), ensure_ascii=False)))
        text = text[end:]
    return calls, text.removeprefix(CLOSE)


def _call(name: object, arguments: str) -> ToolCall:
    return ToolCall(new_id("call"), str(name or "unnamed"), arguments)
