"""The models and servers that examples name."""

import inspect
import re
from datetime import date
from typing import get_args

import pytest
from anthropic.types import Model as ClaudeModel
from openai.types import ImageModel
from openai.types.chat import completion_create_params

from evaluation.messages import Message, ToolCall, ToolResult
from harnesses.gateway.call import Request
from tests.support.gateway import CALCULATOR, settings
from tests.support.manual import ROOT
from tests.support.model_quirks import refusal
from tests.support.model_server import Fault

EXAMPLE = re.compile(r"(?<![\w/])(?:openai/(?:gpt-|o\d)|anthropic/claude-)[\w.-]*\w")
SERVERS = dict(re.findall(r"^\| (\w+) \| `(\S+base_url=\S+)` \|$", (ROOT / "docs/models.md").read_text(), re.MULTILINE))
# The header that must hold the key, and the quirks.
RULES = {
    "Azure": ("api-key", ["other-max-tokens", "responses-api"]),
    "Bedrock": ("x-api-key", []),
    "Gemini": ("authorization", ["no-cache-key", "signed-calls"]),
    "OpenRouter": ("authorization", []),
    "DeepSeek": ("authorization", ["reasoning-field"]),
    "vLLM": (None, ["reply-after-results", "short-call-ids"]),
    "Ollama": (None, []),
}


def shut_down():
    """By the installed SDK's notes on deprecated models."""
    source = inspect.getsource(completion_create_params)
    notes = re.findall(r'- ((?:"\S+",?\s*)+):\s+Announced\s+shutdown\s+date:\s+(\S+)\.', source)
    return {name for names, day in notes if day <= str(date.today()) for name in re.findall(r'"(\S+?)"', names)}


def is_current(example):
    provider, _, name = example.partition("/")
    if name.startswith("gpt-image"):  # A tool's backend, which the gateway does not price.
        return name in get_args(ImageModel)
    listed = name in get_args(get_args(ClaudeModel)[0]) if provider == "anthropic" else name not in shut_down()
    return listed and settings(example).priced


def test_examples_name_models_that_are_served_and_priced():
    sources = [path for top in ("harnesses", "evaluation", "mcp_tools", "tasks") for path in (ROOT / top).rglob("*.py")]
    pages = [path for path in (ROOT / "docs").rglob("*") if path.suffix in (".md", ".yaml", ".py", ".ipynb")]
    found = {
        name: path.name for path in [ROOT / "README.md", *pages, *sources] for name in EXAMPLE.findall(path.read_text())
    }
    assert found
    assert {name: place for name, place in found.items() if not is_current(name)} == {}
    assert not any(map(is_current, ["openai/o1-mini", "anthropic/claude-sonnet-4-5", "openai/gpt-0"]))


@pytest.mark.parametrize("name", RULES)
async def test_the_documented_line_for_a_server(server, connect, monkeypatch, name):
    credential, quirks = RULES[name]
    documented = settings(SERVERS[name])
    assert documented.priced == bool(credential)
    for variable in documented.variables:
        monkeypatch.setenv(variable, "for-this-server")

    def script(seen):
        holders = [header for header, value in seen.headers.items() if value.endswith("for-this-server")]
        if holders != ([credential] if credential else []):
            return Fault(401, "Send one credential.")
        return refusal(seen, quirks, opaque=False) or f"It is {seen.results[0]}."

    server.play(script)
    model = connect(re.sub(r"base_url=[^,]+", f"base_url={server.url},max_tokens=99", SERVERS[name]))
    call = Message("assistant", (ToolCall("call_1", "Calculator", "{}"),))
    messages = (Message.user("Sum?"), call, Message.results(ToolResult("42", call_id="call_1")), Message.user("Now."))
    assert (await model.complete(Request(messages, (CALCULATOR,)))).message.text == "It is 42."


async def test_a_messages_server_that_wants_a_bearer_and_a_further_header(server, connect, monkeypatch):
    monkeypatch.setenv("MINE", "for-this-server")
    monkeypatch.setenv("SPACE", "wrkspc_1")
    server.play(lambda seen: "Hi." if "authorization" in seen.headers else Fault(401, "Unauthorized"))
    model = connect(server.spec("anthropic", key_env="MINE") + ",header.anthropic-workspace-id=SPACE")
    await model.complete(Request((Message.user("Hello?"),)))
    headers = server.requests[-1].headers
    assert (headers["anthropic-workspace-id"], "x-api-key" in headers) == ("wrkspc_1", False)
    assert model.dialects.form == {"bearer-key"}
