import json
import shlex
import sys

import pytest

from mcp_tools.core.errors import SettingsError
from mcp_tools.core.settings import ToolSettings
from mcp_tools.server.toolbox import Toolbox
from tests.support.tools import connect

SERVER = '''
import os
from mcp.server.mcpserver import Context, Image, MCPServer

server = MCPServer("shop", version="1.2", log_level="CRITICAL")

@server.tool()
def price(item: str, count: int) -> int:
    """What it costs."""
    return {"tea": 3}[item] * count

@server.tool()
def photo() -> Image:
    return Image(data=b"pixels", format="png")

@server.tool()
def where(context: Context) -> str:
    return context.request_context.meta["gta-harness/workspace"]

@server.tool()
def crash() -> str:
    os._exit(1)

@server.tool()
def unwanted() -> str:
    return ""

server.run()
'''


async def test_a_users_tools_go_through_the_same_door(tmp_path):
    (tmp_path / "shop.py").write_text(SERVER)
    command = shlex.join([sys.executable, str(tmp_path / "shop.py")])
    async with connect(tmp_path, mcp_server=(command,), without_tool=("unwanted",)) as tools:
        listed = {tool.name: tool for tool in (await tools.client.list_tools()).tools}
        assert listed["price"].output_schema is None
        assert "Calculator" in listed
        assert "unwanted" not in listed
        assert tools.toolbox.backends["price"].startswith("MCP server shop 1.2 (")

        assert await tools.text("price", item="tea", count=2) == "6"
        assert (await tools.call("price", item="tea")).error == "invalid"
        assert (await tools.call("price", item="gold", count=1)).error == "failed"
        assert await tools.text("where") == str(tmp_path)

        text, image = (await tools.client.call_tool("photo")).content
        assert (image.mime_type, image.data) == ("image/png", "cGl4ZWxz")
        assert image.data not in text.text

        assert (await tools.call("crash")).error == "backend"
        assert await tools.text("price", item="tea", count=1) == "3"


def test_a_malformed_url_is_refused():
    with pytest.raises(SettingsError, match="not a command line or a URL"):
        Toolbox(ToolSettings(mcp_server=("http://[::1/mcp",)))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "Cannot read"),
        ("[]", "lists no servers"),
        (json.dumps({"mcpServers": {"a": {}}}), 'a needs either "command" or "url"'),
        (json.dumps({"mcpServers": {"a": {"command": "x", "args": "y"}}}), "a: args"),
        ("\ufeff" + json.dumps({"mcpServers": {"a": {"command": "no-such-program"}}}), "Cannot reach the MCP server a"),
        (json.dumps({"mcpServers": {"a": {"command": "true"}}}), "Cannot reach the MCP server a"),
    ],
)
async def test_a_bad_server_is_refused_before_any_call(tmp_path, content, cause):
    (tmp_path / "servers.json").write_text(content, encoding="utf-8")
    with pytest.raises(SettingsError, match=cause):
        await Toolbox(ToolSettings(mcp_server=(str(tmp_path / "servers.json"),))).__aenter__()
