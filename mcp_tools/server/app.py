"""An MCP server for a list of tools."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import cache
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server import Server, ServerRequestContext

from mcp_tools.core.outcome import Outcome

Call = Callable[[str, dict[str, Any], Mapping[str, Any]], Awaitable[Outcome]]
"""Takes a tool's name, its arguments and the request's `_meta`."""


def build_server(listing: Sequence[types.Tool], call: Call) -> Server[Any]:
    """Every call reaches `call`, also one to a tool that is not listed, so that it can be refused and recorded."""

    async def list_tools(_: ServerRequestContext[Any], __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(listing))

    async def call_tool(_: ServerRequestContext[Any], params: types.CallToolRequestParams) -> types.CallToolResult:
        outcome = await call(params.name, params.arguments or {}, params.meta or {})
        # Plain content only: agents differ in how they show structured output to a model.
        images = [types.ImageContent(data=image.data, mime_type=image.media_type) for image in outcome.images]
        return types.CallToolResult(
            content=[types.TextContent(text=outcome.text), *images], is_error=bool(outcome.error)
        )

    return Server("gta-harness", version=_version(), on_list_tools=list_tools, on_call_tool=call_tool)


@cache
def _version() -> str:
    return version("gta-harness")
