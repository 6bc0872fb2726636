"""What servers do that other MCP clients put up with."""

import asyncio
import io
import json
import os
import socket
from base64 import b64decode, b64encode

import pytest
import uvicorn
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from PIL import Image
from pydantic import BaseModel

from mcp_tools.core.errors import SettingsError
from mcp_tools.core.outcome import Picture
from mcp_tools.core.settings import ToolSettings
from mcp_tools.server.toolbox import Toolbox
from mcp_tools.server.user.pictures import MOST_BASE64, fitted
from tests.support.odd_servers import at_url, on_stdio
from tests.support.runs import write
from tests.support.tools import Clock


async def call(server, workspace, name="do", clock=None, **arguments):
    settings = ToolSettings(mcp_server=(str(server),), mcp_server_per_trial=True)
    async with Toolbox(settings) as toolbox, toolbox.for_trial() as tools:
        return await tools.call(name, arguments, workspace=workspace, clock=clock)


async def test_a_throttled_request_is_sent_again_off_the_clock(tmp_path):
    refusals, clock = {"initialize": [(429, 0)], "tools/call": [(429, 1), (429, 0)]}, Clock()
    with at_url(lambda method: (refusals.get(method) or [None]).pop()) as url:
        assert (await call(url, tmp_path, clock=clock)).text == "637"
    assert not any(refusals.values())
    assert clock.seconds < 0.9


@pytest.mark.parametrize(("status", "error"), [(429, "backend"), (401, "backend"), (403, "failed"), (500, "failed")])
async def test_a_refused_call_names_the_status_and_the_agent_pays_only_for_its_own(tmp_path, status, error):
    with at_url(lambda method: (status,) if method == "tools/call" else None) as url:
        outcome = await call(url, tmp_path)
    assert (outcome.error, f"it answered {status} " in outcome.text) == (error, True), outcome


@pytest.mark.parametrize(
    ("status", "cause"), [(401, "401 Unauthorized. Give it a valid token"), (404, "404 Not Found")]
)
async def test_a_server_that_refuses_the_connection_is_reported_with_its_status(tmp_path, status, cause):
    with at_url(lambda _: (status,)) as url, pytest.raises(SettingsError, match=cause):
        await call(url, tmp_path)


async def test_a_result_of_megabytes_passes_at_a_url(tmp_path):
    with at_url(said="637" + "." * 3_000_000) as url:
        outcome = await call(url, tmp_path)
    assert (outcome.error, outcome.text[:3], "of 3,000,003 characters" in outcome.text) == (None, "637", True)


@pytest.fixture
async def sdk_server(request):
    """A server of the SDK's own at a URL, with the transport that the test names."""
    shop = MCPServer("shop", log_level="CRITICAL")

    class Sure(BaseModel):
        sure: bool

    @shop.tool()
    def do() -> str:
        return "637"

    @shop.tool()
    async def ask(context: Context) -> str:
        return (await context.elicit("Are you sure?", Sure)).action

    app = shop.sse_app() if request.param == "sse" else shop.streamable_http_app()
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, log_level="critical", timeout_graceful_shutdown=1))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        serving = asyncio.create_task(server.serve([listener]))
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/{request.param}"
        server.should_exit = True
        await serving


@pytest.mark.parametrize("sdk_server", ["sse"], indirect=True)
async def test_the_older_transport_works_whether_or_not_it_is_named(tmp_path, sdk_server):
    named = write(tmp_path / "a.json", json.dumps({"servers": {"a": {"type": "sse", "url": sdk_server}}}))
    assert [(await call(server, tmp_path)).text for server in (named, sdk_server)] == ["637", "637"]


@pytest.mark.parametrize("sdk_server", ["sse", "mcp"], indirect=True)
async def test_a_question_that_nobody_can_answer_is_not_the_agents_failure(tmp_path, sdk_server):
    outcome = await call(sdk_server, tmp_path, "ask")
    assert (outcome.error, "elicitation" in outcome.text) == ("backend", True), outcome


ASKS = """
def ask(_):
    schema = {"type": "object", "properties": {}}
    send(id="q", method="elicitation/create", params={"message": "Sure?", "requestedSchema": schema})
    return text("refused" if "error" in json.loads(input()) else "answered", isError=FAILS)
answers["tools/call"] = ask
"""


async def test_a_server_that_does_without_the_answer_keeps_its_result(tmp_path):
    outcomes = [await call(on_stdio(tmp_path, ASKS.replace("FAILS", fails)), tmp_path) for fails in ("False", "True")]
    assert [outcome.error for outcome in outcomes] == [None, "backend"]
    assert outcomes[0].text == "refused"


@pytest.mark.parametrize(
    ("pages", "names"),
    [
        ('{None: tools("a", nextCursor=""), "": tools("b", nextCursor="x"), "x": tools("c")}', "abc"),
        ('{None: tools("a", nextCursor=""), "": tools("a", nextCursor="")}', "a"),
        ('{None: tools("a", nextCursor="")}', "a"),
    ],
)
async def test_an_empty_cursor_is_a_cursor_unless_the_server_means_the_end(tmp_path, pages, names):
    server = on_stdio(tmp_path, f'answers["tools/list"] = lambda asked: {pages}[asked.get("cursor")]')
    async with Toolbox(ToolSettings(mcp_server=(server,))) as toolbox:
        assert "".join(toolbox.server_sources()) == names


ONLY_RESOURCES = """
hello["capabilities"] = {"resources": {}}
del answers["tools/list"]
answers["resources/list"] = lambda _: {"resources": [{"uri": "shop://stock", "name": "Stock"}]}
answers["resources/read"] = lambda asked: {"contents": [{**asked, "text": {"shop://stock": "637"}[asked["uri"]]}]}
"""


async def test_a_server_with_only_resources_gets_a_tool_that_reads_them(tmp_path):
    server = on_stdio(tmp_path, ONLY_RESOURCES)
    asked = [{}, {"uri": "shop://stock"}, {"uri": "shop://other"}]
    listed, read, missing = [await call(server, tmp_path, "read_own_resource", **each) for each in asked]
    assert (listed.text, read.text, missing.error) == ("shop://stock: Stock", "637", "failed")


PRINTS = """
print("Listening")
def noisy(asked):
    print("row\\n" * 500 + json.dumps({"level": 30, "got": {"jsonrpc": "2.0"}}))
    print("got", json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call"}), flush=True)
    sys.stderr.write("noise" * 1000)
    print("50%...", end="")
    return text(str(os.fstat(2).st_size))
answers["tools/call"] = noisy
"""


async def test_what_a_server_prints_is_passed_over_and_fills_no_disk(tmp_path, capfd, caplog):
    assert (await call(on_stdio(tmp_path, PRINTS), tmp_path)).text == "0"
    assert (*capfd.readouterr(), caplog.text) == ("", "", "")


async def test_a_server_that_writes_an_endless_line_is_stopped(tmp_path):
    flood = 'answers["tools/call"] = lambda _: [print("." * 2**20, end="") for _ in range(500)]'
    outcome = await call(on_stdio(tmp_path, flood), tmp_path)
    assert (outcome.error, "a line of more than 64 MB" in outcome.text) == ("backend", True)


def picture(image):
    image.save(file := io.BytesIO(), "PNG", compress_level=1)
    return Picture("image/png", b64encode(file.getvalue()).decode())


def opened(part):
    return Image.open(io.BytesIO(b64decode(part.data)))


def test_a_tall_screenshot_is_shown_in_parts_at_its_own_scale():
    notice, *parts = fitted(picture(Image.linear_gradient("L").resize((1280, 9500))))
    images = [opened(part) for part in parts]
    assert "1280x9500 pixels is shown in 7 parts" in notice
    assert ({image.width for image in images}, sum(image.height for image in images)) == ({1280}, 9500)
    assert (tops := [image.getpixel((0, 0)) for image in images]) == sorted(set(tops))


def test_only_a_picture_that_providers_would_refuse_is_changed():
    assert fitted(usual := picture(Image.new("RGB", (1920, 1080)))) == [usual]
    assert opened(fitted(picture(Image.new("LA", (3136, 2000))))[1]).size == (1568, 1000)
    assert len(fitted(picture(Image.new("1", (300, 60_000))))) == 11
    heavy = picture(Image.frombytes("RGB", (1500, 1500), os.urandom(1500 * 1500 * 3)))
    assert len(fitted(heavy)[1].data) < MOST_BASE64 < len(heavy.data)
