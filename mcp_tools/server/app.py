"""An MCP server for a list of tools."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import cache
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server import InitializationOptions, NotificationOptions, Server, ServerRequestContext

from mcp_tools.core.outcome import Outcome

Call = Callable[[str, dict[str, Any], Mapping[str, Any]], Awaitable[Outcome]]
"""Takes a tool's name, its arguments and the request's `_meta`."""


class _ChangingServer(Server[Any]):
    def create_initialization_options(self, *_: Any, **__: Any) -> InitializationOptions:
        return super().create_initialization_options(NotificationOptions(tools_changed=True))


def build_server(listing: Sequence[types.Tool], call: Call) -> Server[Any]:
    """Every call reaches `call`, also one to a tool that is not listed, so that it can be refused and recorded.

    A call may change `listing` in place, and the client is then told.
    """

    async def list_tools(_: ServerRequestContext[Any], __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(listing))

    async def call_tool(ctx: ServerRequestContext[Any], params: types.CallToolRequestParams) -> types.CallToolResult:
        before = list(listing)
        outcome = await call(params.name, params.arguments or {}, params.meta or {})
        if list(listing) != before:
            await ctx.session.send_notification(types.ToolListChangedNotification(), ctx.request_id)
        # Plain content only: agents differ in how they show structured output to a model.
        images = [types.ImageContent(data=image.data, mime_type=image.media_type) for image in outcome.images]
        return types.CallToolResult(
            content=[types.TextContent(text=outcome.text), *images], is_error=bool(outcome.error)
        )

    server = _ChangingServer("gta-harness", version=_version(), on_list_tools=list_tools, on_call_tool=call_tool)
    server.middleware.clear()  # OpenTelemetry's spans are a fifth of the cost of a call, even with no exporter.
    return server


@cache
def _version() -> str:
    return version("gta-harness")
