import io
import shlex
import sys
from base64 import b64decode, b64encode

import pytest
from mcp import types
from PIL import Image

from mcp_tools.server.user.results import outcome_of
from tests.mcp_tools.server.user.test_lives import SERVER
from tests.support.runs import write
from tests.support.tools import connect


@pytest.mark.parametrize(
    ("text", "data", "shown"),
    [
        ("Found one record.", {"count": 637}, 'Found one record.\n{"count": 637}'),
        ("Found 16370.", {"count": 637}, 'Found 16370.\n{"count": 637}'),
        ("6", {"result": 6.0}, "6"),
        ("True", {"result": True}, "True"),
        ('{\n  "a": ["caf\\u00e9\\n", -1]\n}', {"result": {"a": ["café\n", -1]}}, None),
        (None, {"a": "é"}, '{"a": "é"}'),
    ],
)
def test_structured_content_is_shown_once(text, data, shown):
    content = [types.TextContent(text=text)] if text else []
    assert outcome_of(types.CallToolResult(content=content, structured_content=data)).text == (shown or text)


def test_images_are_of_kinds_that_providers_take():
    Image.new("RGB", (3, 2)).save(bitmap := io.BytesIO(), "BMP")
    given = {"image/svg+xml": b"<svg/>", "image/bmp": bitmap.getvalue(), "image/x-unknown": b"?"}
    content = [types.ImageContent(mime_type=kind, data=b64encode(data).decode()) for kind, data in given.items()]
    table = types.BlobResourceContents(uri="file:///a.csv", mime_type="text/csv", blob=b64encode(b"a,b").decode())
    outcome = outcome_of(types.CallToolResult(content=[*content, types.EmbeddedResource(resource=table)]))
    assert outcome.text == "<svg/>\n[image/x-unknown content left out]\na,b"
    [picture] = outcome.images
    image = Image.open(io.BytesIO(b64decode(picture.data)))
    assert (picture.media_type, image.format, image.size) == ("image/png", "PNG", (3, 2))


async def test_a_result_that_breaks_its_schema_or_the_protocol_is_the_tools_error(tmp_path):
    source = SERVER.replace('"name": "do",', '"name": "do", "outputSchema": {"type": "object", "required": ["n"]},')
    source = source.replace('{"content": [{"type": "text", "text": text}]}', "eval(text)")
    command = shlex.join([sys.executable, str(write(tmp_path / "own.py", source))])
    async with connect(tmp_path, mcp_server=(command,)) as tools:
        assert await tools.text("do", code=repr({"content": [], "structuredContent": {"n": 1}})) == '{"n": 1}'
        assert "'n' is a required" in await tools.error("do", code=repr({"content": [], "structuredContent": {}}))
        assert "no structured content" in await tools.error("do", code=repr({"content": []}))
        assert await tools.error("do", code=repr({"content": [{"type": "hologram"}]}))
