"""The record of calls and results, and how it is told in a limited space."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from harnesses import ToolCall, ToolResult
from harnesses.builtin.langgraph import prompts
from harnesses.builtin.langgraph.files import Snapshot

SHORTEST_CUT = 120


@dataclass(frozen=True)
class Entry:
    call: ToolCall
    result: ToolResult
    files: Snapshot
    """The result stands for as long as the workspace is like this."""
    thought: str = ""
    """What the model wrote beside the call."""
    repeat: bool = False

    @cached_property
    def key(self) -> tuple[str, str]:
        return identity(self.call)


def identity(call: ToolCall) -> tuple[str, str]:
    """Equal for calls that differ only in spacing or in the order of their arguments."""
    try:
        return call.name, json.dumps(json.loads(call.arguments), sort_keys=True)
    except (ValueError, RecursionError):
        return call.name, call.arguments


def tell(entries: Sequence[Entry], room: int | None) -> str:
    """The entries in about `room` characters. Only the longest pieces are cut, so figures and paths stay whole."""
    pieces = [(entry.thought, entry.call.arguments, entry.result.text) for entry in entries]
    limit = None if room is None else _longest_allowed([len(piece) for three in pieces for piece in three], room)
    told = []
    for entry, three in zip(entries, pieces, strict=True):
        thought, arguments, text = (_cut(piece, limit) for piece in three)
        template = prompts.FAILED if entry.result.is_error else prompts.RETURNED
        told += [prompts.NOTED.format(thought=thought)] if thought else []
        told.append(template.format(tool=entry.call.name, arguments=arguments, text=text))
    return "\n\n".join(told)


def is_pasted(answer: str, entries: Sequence[Entry]) -> bool:
    """Whether an answer holds all of some result of several lines."""
    results = (entry.result.text.strip() for entry in entries)
    return any(text.count("\n") >= 2 and text in answer for text in results)


def _longest_allowed(lengths: list[int], room: int) -> int | None:
    for done, length in enumerate(sorted(lengths)):
        share = room // (len(lengths) - done)
        if length > share:
            return max(share, SHORTEST_CUT)
        room -= length
    return None


def _cut(text: str, limit: int | None) -> str:
    """Keeps the end as well as the start: totals, errors and advice on reading further stand there."""
    if limit is None or len(text) <= limit:
        return text
    tail = limit // 4
    return f"{text[: limit - tail]}{prompts.CUT.format(count=len(text) - limit)}{text[-tail:]}"
