"""How often a trial used each skill and tool that its arm adds."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from evaluation.records.events import Event, ModelEvent, ToolEvent
from evaluation.records.manifest import HarnessEntry

SKILL_TOOLS = ("Skill",)
"""Claude Code's own. Where an arm has skills, it is part of what the user asked for."""
_SKILL_FILE = re.compile(r"([\w-]+)/SKILL\.md")


def added_by(entry: HarnessEntry) -> dict[str, tuple[str, ...]]:
    """By option, what it adds that can be used: `skill NAME` or `tool NAME`."""
    named = entry.options.get("with.tools", "").split(",")
    return {
        "with.skills": tuple(f"skill {name}" for name in entry.skills),
        "with.tools": tuple(f"tool {name}" for name in entry.added_tools if name in named),
        "with.mcp": tuple(f"tool {name}" for name in entry.added_tools if name not in named),
    }


def uses(events: Sequence[Event], entry: HarnessEntry, own_tools: Sequence[str]) -> dict[str, int]:
    """A tool is used when it is called, and a skill when its instructions are asked for."""
    if not entry.skills and not entry.added_tools:
        return {}
    found = Counter(_used(events, own_tools))
    return {name: found[name] for names in added_by(entry).values() for name in names if found[name]}


def _used(events: Sequence[Event], own_tools: Sequence[str]) -> Iterator[str]:
    for event in events:
        if isinstance(event, ToolEvent):
            yield f"tool {event.name}"
            if not event.error:
                yield from _skills_read(event.name, json.dumps(event.arguments))
        elif isinstance(event, ModelEvent) and event.reply:
            for call in event.reply.tool_calls:
                yield from _skills_read(call.name, call.arguments) if call.name in (*own_tools, *SKILL_TOOLS) else ()


def _skills_read(tool: str, arguments: str) -> Iterator[str]:
    """Agents have a tool that takes a skill's name, or read its file with any other."""
    if tool not in ("ReadSkill", *SKILL_TOOLS):
        names = _SKILL_FILE.findall(arguments)
    elif re.search(r'"file": "(?!"|[^"]*SKILL\.md")|"part": "?(?!1\b)\d', arguments):
        names = []
    else:
        names = re.findall(r'"(?:name|skill)":\s*"([\w-]+)"', arguments)
    return (f"skill {name}" for name in set(names))
