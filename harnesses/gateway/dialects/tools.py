"""Dialects of tools. MCP allows names and schemas that many model servers refuse."""

import json
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any

from evaluation.messages import Message, Tool, ToolCall
from harnesses.gateway.call import Request
from harnesses.gateway.dialects.schemas import basic_parameters
from harnesses.gateway.wire.common import arguments_object
from mcp_tools.core.hashes import hash_of

_PLAIN = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")


def with_plain_names(request: Request) -> Request:
    names = [tool.name for tool in request.tools]
    tools = tuple(replace(tool, name=_plain(tool.name, names)) for tool in request.tools)
    messages = (_each_call(m, lambda call: replace(call, name=_plain(call.name, names))) for m in request.messages)
    return replace(request, tools=tools, messages=tuple(messages))


def with_own_names(reply: Message, request: Request) -> Message:
    names = [tool.name for tool in request.tools]
    own = {_plain(name, names): name for name in names}
    return _each_call(reply, lambda call: replace(call, name=own.get(call.name, call.name)))


def with_plain_argument_names(request: Request) -> Request:
    plain = {tool.name: _plain_arguments(tool) for tool in request.tools}

    def renamed(tool: Tool) -> Tool:
        if not (names := plain[tool.name]):
            return tool
        properties = {names.get(name, name): schema for name, schema in tool.parameters["properties"].items()}
        required = [names.get(name, name) for name in tool.parameters.get("required", ())]
        return replace(tool, parameters={**tool.parameters, "properties": properties, "required": required})

    messages = (_each_call(m, lambda call: _with_keys(call, plain.get(call.name))) for m in request.messages)
    return replace(request, tools=tuple(map(renamed, request.tools)), messages=tuple(messages))


def with_own_argument_names(reply: Message, request: Request) -> Message:
    own = {tool.name: {new: old for old, new in _plain_arguments(tool).items()} for tool in request.tools}
    return _each_call(reply, lambda call: _with_keys(call, own.get(call.name)))


def with_basic_schemas(request: Request) -> Request:
    tools = (
        replace(tool, description=tool.description or tool.name, parameters=basic_parameters(tool.parameters))
        for tool in request.tools
    )
    return replace(request, tools=tuple(tools))


def _plain(name: str, others: Collection[str]) -> str:
    """A name that every server takes, and that none of the others has or is given."""
    if _PLAIN.fullmatch(name):
        return name
    plain = _underscored(name)
    if name.isascii() and _PLAIN.fullmatch(plain) and all(o == name or _underscored(o) != plain for o in others):
        return plain
    # Agents put a server's name in front, so the end of a long name says the most.
    return f"t{hash_of(ascii(name))[:8]}_{plain[-54:]}"


def _underscored(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)


def _plain_arguments(tool: Tool) -> dict[str, str]:
    names: Any = tool.parameters.get("properties")
    return {n: _plain(n, names) for n in names if not _PLAIN.fullmatch(n)} if isinstance(names, Mapping) else {}


def _with_keys(call: ToolCall, names: Mapping[str, str] | None) -> ToolCall:
    if not names or not names.keys() & (arguments := arguments_object(call)):
        return call
    return replace(call, arguments=json.dumps({names.get(k, k): v for k, v in arguments.items()}, ensure_ascii=False))


def _each_call(message: Message, change: Callable[[ToolCall], ToolCall]) -> Message:
    if message.role != "assistant":
        return message
    return replace(message, parts=tuple(change(p) if isinstance(p, ToolCall) else p for p in message.parts))
