import io
import json
import socket
import subprocess
import sys
from base64 import b64decode

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from PIL import Image

from mcp_tools.core.errors import SettingsError
from mcp_tools.core.settings import ToolSettings
from mcp_tools.server.cli import main
from mcp_tools.server.toolbox import Toolbox
from mcp_tools.server.transports import workspace_server
from tests.support.manual import blocks
from tests.support.npm import npm_environment, npm_install
from tests.support.tools import connect, http_server

INSPECTOR = "@modelcontextprotocol/inspector@2.12.0"


async def test_stdio_serves_one_category(tmp_path):
    arguments = ["-m", "mcp_tools", "--workspace", str(tmp_path), "--category", "logic"]
    async with Client(StdioServerParameters(command=sys.executable, args=arguments)) as client:
        names = {tool.name for tool in (await client.list_tools()).tools}
        result = await client.call_tool("Calculator", {"expression": "6 * 7"})
        refusal = await client.call_tool("DrawBox", {})
    assert {"Calculator", "Prover"} <= names
    assert "DrawBox" not in names
    assert (result.content[0].text, result.structured_content) == ("42", None)
    assert refusal.is_error
    assert "no tool DrawBox" in refusal.content[0].text


async def test_http_checks_token_origin_and_host_and_can_be_a_users_server(tmp_path, monkeypatch):
    monkeypatch.setenv("THEIR_TOKEN", "sesame")
    config = tmp_path / "servers.json"
    with http_server(tmp_path, "--category", "creativity", MCP_TOKEN="sesame") as url:
        assert url.startswith("http://127.0.0.1:")
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
        good = {"Authorization": "Bearer sesame", "Accept": "application/json, text/event-stream"}
        for change, status in [
            ({}, 200),
            ({"Origin": "http://localhost:6274"}, 200),
            ({"Authorization": "Bearer guess"}, 401),
            ({"Origin": "http://elsewhere.example"}, 403),
            ({"Host": "elsewhere.example"}, 421),
        ]:
            assert httpx2.post(url, json=request, headers=good | change, trust_env=False).status_code == status
        with pytest.raises(SettingsError, match="Cannot reach the MCP server"):
            await Toolbox(ToolSettings(mcp_server=(url,))).__aenter__()

        entry = {"url": url, "headers": {"Authorization": "Bearer ${THEIR_TOKEN}"}}
        config.write_text(json.dumps({"mcpServers": {"theirs": entry}}))
        with pytest.raises(SettingsError, match="there is one already"):
            await Toolbox(ToolSettings(mcp_server=(str(config),))).__aenter__()
        ours = ("TextToImage", "ImageStylization", "TextToVideoTool")
        async with connect(tmp_path, mcp_server=(str(config),), without_tool=ours) as tools:
            assert tools.toolbox.backends["TextToVideoTool"].startswith("MCP server gta-harness")
            assert await tools.file("TextToVideoTool", description="Hello", num_frames=2, resolution="64,64")


def test_bad_flags_are_one_line(tmp_path, capsys, monkeypatch):
    monkeypatch.delenv("MCP_TOKEN", raising=False)
    here = ["--workspace", str(tmp_path)]
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for flags, cause in [
            ([], "--workspace"),
            (["--workspace", str(tmp_path / "missing")], "not a folder"),
            ([*here, "--http", "0", "--host", "127.0.0.2"], "needs a token"),
            ([*here, "--http", str(taken.getsockname()[1])], "Cannot listen"),
        ]:
            assert main(flags) == 2
            [line] = capsys.readouterr().err.splitlines()
            assert cause in line


@pytest.mark.real
@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_the_inspector_lists_and_calls_with_the_documented_configuration(tmp_path, transport):
    programs = npm_install(INSPECTOR)
    [config] = [block for block in blocks("docs/tools.md", "json") if f'"{transport}"' in block]

    def inspect(*flags):
        command = [programs / "mcp-inspector", "--cli", "--config", "mcp.json", "--server", "gta", "--method", *flags]
        environment = npm_environment(programs, tmp_path)
        result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    with http_server(tmp_path) as url:
        filled = {
            "/path/to/gta-harness/.venv/bin/python": sys.executable,
            "/path/to/files": str(tmp_path),
            "http://127.0.0.1:8765/mcp": url,
        }
        for placeholder, value in filled.items():
            config = config.replace(placeholder, value)
        (tmp_path / "mcp.json").write_text(config)
        listed = inspect("tools/list", "--strict")["tools"]
        result = inspect("tools/call", "--tool-name", "Calculator", "--tool-arg", "expression=6*7")
    assert [tool["name"] for tool in listed] == list(Toolbox(ToolSettings()).backends)
    assert result["content"] == [{"type": "text", "text": "42"}]


@pytest.mark.parametrize("images", [False, True])
async def test_a_picture_is_returned_only_when_asked_for(tmp_path, images):
    Image.new("RGB", (3136, 100)).save(tmp_path / "a.png")
    async with Client(workspace_server(Toolbox(ToolSettings()), tmp_path, images=images)) as client:
        path, *pictures = (await client.call_tool("DrawBox", {"image": "a.png", "bbox": "(1, 1, 9, 9)"})).content
        table = await client.call_tool("CsvFileGenerator", {"filename": "a", "data_str": [["a"]]})
    assert (tmp_path / path.text).is_file()
    assert [Image.open(io.BytesIO(b64decode(picture.data))).size for picture in pictures] == [(1568, 50)] * images
    assert [part.text for part in table.content] == ["a.csv"]
