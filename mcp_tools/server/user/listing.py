"""What a server offers: its tools, page by page, or else one tool that reads its resources."""

import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from mcp import Client, MCPError, types


async def tools_of(client: Client) -> list[types.Tool]:
    try:
        return await _all_pages(client.list_tools, "tools")
    except MCPError:
        # Some servers have tools without saying so, which is why they are asked all the same.
        if client.server_capabilities.tools is not None:
            raise
        return []


def resource_tool(client: Client) -> types.Tool:
    server = re.sub(r"\W+", "_", client.server_info.name if client.server_info else "server", flags=re.ASCII)[:40]
    uri = {"type": "string", "description": "Leave it out to list the resources."}
    return types.Tool(
        name=f"read_{server}_resource",
        description=f"List the resources of {server}, or read one.",
        input_schema={"type": "object", "properties": {"uri": uri}},
    )


async def read_resource(client: Client, uri: str | None) -> types.CallToolResult:
    if uri:
        contents = (await client.read_resource(uri, cache_mode="bypass")).contents
        return types.CallToolResult(content=[types.EmbeddedResource(resource=each) for each in contents])
    found = [(each.uri, each) for each in await _all_pages(client.list_resources, "resources")]
    with suppress(MCPError):
        templates = await _all_pages(client.list_resource_templates, "resource_templates")
        found += [(each.uri_template, each) for each in templates]
    lines = [f"{uri}: {each.description or each.name}" for uri, each in found]
    return types.CallToolResult(content=[types.TextContent(text="\n".join(lines) or "There are no resources.")])


async def _all_pages(fetch: Callable[..., Awaitable[Any]], field: str) -> list[Any]:
    """An empty cursor is a cursor. Older servers end a list with one, and then refuse it or start again."""
    items: list[Any] = []
    cursor, seen = None, set[str | None]()
    while cursor not in seen:
        seen.add(cursor)
        try:
            page = await fetch(cursor=cursor, cache_mode="bypass")
        except MCPError:
            if cursor != "":
                raise
            break
        items += getattr(page, field)
        cursor = page.next_cursor
    return items
