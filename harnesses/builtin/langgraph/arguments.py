"""What a tool's arguments say about it, and how they are put to a small model."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from harnesses import Tool

EXAMPLE = re.compile(r"[\s,;:(]*\b(such as|for example|e\.g\.).*", re.IGNORECASE | re.DOTALL)
PATH = "file path"
"""How the tools describe an argument that names an existing file."""
OUTPUT = "filename"
"""The name of the argument that names a new file."""


def descriptions(tool: Tool) -> dict[str, str]:
    properties = tool.parameters.get("properties", {})
    return {name: about.get("description", "") if isinstance(about, dict) else "" for name, about in properties.items()}


def listed(tool: Tool, with_examples: bool) -> str:
    told = {name: about if with_examples else EXAMPLE.sub("", about) for name, about in descriptions(tool).items()}
    return ", ".join(f"{name} ({about})" if about else name for name, about in told.items()) or "none"


def paths(tool: Tool) -> list[str]:
    return [name for name, about in descriptions(tool).items() if about == PATH]


def takes_only_a_path(tool: Tool) -> bool:
    return list(descriptions(tool).values()) == [PATH]


def edits(tool: Tool) -> bool:
    """Whether it makes a new file from an existing one."""
    return OUTPUT in descriptions(tool) and bool(paths(tool))


def writes(tool: Tool, file: str) -> bool:
    """Whether it writes files of that type from scratch, as its name says."""
    suffix = PurePosixPath(file).suffix[1:].lower()
    return OUTPUT in descriptions(tool) and not paths(tool) and suffix in tool.name.lower()


def essential(tool: Tool) -> Tool:
    """The tool without optional arguments, for which a small model would invent values. One that edits keeps them."""
    required = tool.parameters.get("required")
    if not required or edits(tool) or not (paths(tool) or OUTPUT in required):
        return tool
    kept = {name: about for name, about in tool.parameters["properties"].items() if name in required}
    return replace(tool, parameters={**tool.parameters, "properties": kept})
