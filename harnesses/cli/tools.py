"""`tools list`, `tools call` and `tools serve`."""

import asyncio
import json
import sys
from argparse import Namespace
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from mcp_tools.core.errors import SettingsError, ToolError
from mcp_tools.core.settings import ToolSettings
from mcp_tools.core.terminal import print_unpadded
from mcp_tools.server.catalog import all_tools, on_request
from mcp_tools.server.cli import serve, workspace_folder
from mcp_tools.server.toolbox import Toolbox
from tasks.errors import InputError


def run(arguments: Namespace) -> int:
    try:
        if arguments.action != "serve":
            return asyncio.run(_list_or_call(arguments))
        serve(arguments)
    except (SettingsError, ToolError) as error:
        raise InputError(str(error)) from error
    return 0


async def _list_or_call(arguments: Namespace) -> int:
    settings = ToolSettings.from_flags(vars(arguments)).model_copy(update={"requested": on_request()})
    async with Toolbox(settings) as toolbox:
        if arguments.action == "call":
            return await _call(toolbox, arguments.tool, arguments.values, workspace_folder(arguments.workspace))
        entries = [entry for entry in _entries(toolbox) if arguments.category in (None, entry["category"])]
    if arguments.json:
        print(json.dumps(entries, indent=2, ensure_ascii=False))
    else:
        _print_table(entries)
    return 0


async def _call(toolbox: Toolbox, name: str, words: list[str], workspace: Path) -> int:
    schema = next((tool.input_schema for tool in toolbox.listing([name])), {})
    outcome = await toolbox.call(name, _values(words, schema.get("properties", {})), workspace=workspace)
    if outcome.error == "invalid":
        raise InputError(outcome.text)
    print(outcome.text, file=sys.stderr if outcome.error else sys.stdout)
    for image in outcome.images:
        print(f"[{image.media_type}, not shown]")
    return 1 if outcome.error else 0


def _values(words: list[str], properties: dict[str, Any]) -> object:
    if len(words) == 1 and words[0].lstrip().startswith("{"):
        return words[0]
    values = {}
    for word in words:
        name, equals, value = word.partition("=")
        if not equals:
            raise InputError(f"Write each argument as NAME=VALUE, such as {next(iter(properties), 'name')}={word}.")
        values[name] = value
        if properties.get(name, {}).get("type") != "string":
            with suppress(ValueError):
                values[name] = json.loads(value)
    return values


def _entries(toolbox: Toolbox) -> list[dict[str, Any]]:
    ours, offered = all_tools(), {tool.name: tool for tool in toolbox.listing()}
    return [
        {
            "name": name,
            "category": ours[name].category if name in ours else "yours",
            "addition": name in ours and ours[name].addition,
            "on_request": name in ours and ours[name].on_request,
            "backend": toolbox.backends.get(name),
            "unavailable": toolbox.unavailable.get(name),
            "description": offered[name].description if name in offered else None,
            "input_schema": offered[name].input_schema if name in offered else None,
        }
        for name in dict.fromkeys([*ours, *offered, *toolbox.unavailable])
    ]


def _print_table(entries: list[dict[str, Any]]) -> None:
    table = Table(Column(no_wrap=True), Column(overflow="fold"), box=None, show_header=False, pad_edge=False)
    for category, members in groupby(entries, lambda entry: entry["category"]):
        table.add_row(Text(category, "bold"))
        for entry in members:
            state = (
                Text(entry["backend"]) if entry["backend"] else Text(f"unavailable: {entry['unavailable']}", "yellow")
            )
            remark = " (on request)" if entry["on_request"] else " (not in GTA)" if entry["addition"] else ""
            table.add_row(Text(f"  {entry['name']}"), state + remark)
    console = Console(highlight=False)
    print_unpadded(console, table)
    console.print(f"\n{sum(bool(entry['backend']) for entry in entries)} of {len(entries)} tools are available.")
