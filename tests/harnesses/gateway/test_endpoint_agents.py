"""What agents send beyond the SDKs' everyday use, and what a broken one may send."""

import asyncio
import copy
import json

import httpx2
import pytest

from tests.support.gateway import PICTURE_BASE64, SCHEMA, TOKEN, each_api
from tests.support.model_server import PATHS, Fault, Say

PATH = {api: path for path, api in PATHS.items()}
HOUR = {"cache_control": {"type": "ephemeral", "ttl": "1h"}}
MARK = {"cache_control": {"type": "ephemeral"}}
IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": PICTURE_BASE64}}


def text(words):
    return {"type": "text", "text": words}


CLAUDE_CODE = {
    "system": [text("You are an agent.") | HOUR, text("Today is Friday.")],
    "tools": [{"name": "mcp__gta__Plot", "description": "Draws.", "input_schema": SCHEMA} | HOUR],
    "messages": [
        {"role": "user", "content": [text("A reminder.") | MARK, text("Draw.")]},
        {
            "role": "assistant",
            "content": [
                {"type": "redacted_thinking", "data": "c2VhbGVk"},
                {"type": "tool_use", "id": "toolu_1", "name": "mcp__gta__Plot", "input": {"expression": "x"}},
            ],
        },
        {
            "role": "user",
            "content": [{"type": "tool_result", "tool_use_id": "toolu_1", "content": [text("Drawn."), IMAGE]} | MARK],
        },
    ],
}
CODEX = {
    "instructions": "You are an agent.",
    "input": [
        {"type": "message", "role": "developer", "content": [{"type": "input_text", "text": "Permissions."}]},
        {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Edit."}]},
    ],
    "tools": [
        {
            "type": "namespace",
            "name": "mcp__gta",
            "tools": [{"type": "function", "name": "Plot", "parameters": SCHEMA}],
        },
        {"type": "namespace", "name": "long" * 20, "tools": [{"type": "function", "name": "OCR"}]},
        {"type": "custom", "name": "apply_patch", "format": {"type": "grammar", "definition": "start: PATCH"}},
    ],
    "store": False,
}
OPENCLAW = {
    "messages": [
        {"role": "user", "content": [text("Add.")]},
        {"role": "assistant", "tool_calls": [{"id": "c", "function": {"name": "Add", "arguments": "{}"}}]},
        {"role": "tool", "tool_call_id": "c", "content": "2"},
    ],
    "tools": [{"type": "function", "function": {"name": "Add", "parameters": SCHEMA}}],
    "tool_choice": "auto",
    "stop": ["End"],
}
BODIES = {"anthropic": CLAUDE_CODE, "responses": CODEX, "chat": OPENCLAW}


@pytest.fixture
async def http():
    async with httpx2.AsyncClient(headers={"x-api-key": TOKEN}, verify=False) as client:
        yield client


async def test_cache_markers_and_reasoning_pass_through_unchanged(server, open_door, http):
    server.play("Done.")
    door = await open_door("anthropic")
    await http.post(f"{door.origin}/v1/messages?beta=true", json=CLAUDE_CODE)
    assert {key: server.requests[0].body[key] for key in CLAUDE_CODE} == CLAUDE_CODE
    assert door.completions[0].dropped == ()


@each_api
@pytest.mark.parametrize("caller", ["chat", "responses"])
async def test_openai_cache_markers_go_on_in_their_own_format_only(server, open_door, http, api, caller):
    server.play("Done.")
    door = await open_door(api)
    path, key, kind = (
        ("chat/completions", "messages", "text") if caller == "chat" else ("responses", "input", "input_text")
    )
    content = [
        {"type": kind, "text": "Long.", "prompt_cache_breakpoint": {"mode": "explicit"}},
        {"type": kind, "text": "Go."},
    ]
    body = {key: [{"role": "user", "content": content}], "prompt_cache_key": "one"}
    await http.post(f"{door.origin}/v1/{path}", json={"model": "m", **body})
    sent = server.requests[0].body
    if api == caller:
        assert ({name: sent[name] for name in body}, door.completions[0].dropped) == (body, ())
    else:
        assert ("prompt_cache_breakpoint" in str(sent), door.completions[0].dropped) == (False, ("cache markers",))


@each_api
async def test_claude_code_on_any_model(server, open_door, http, api):
    server.play("Done.")
    door = await open_door(api)
    body = CLAUDE_CODE | {"thinking": {"type": "adaptive"}, "output_config": {"effort": "max"}}
    body["system"] = [text("x-anthropic-billing-header: cch=1;"), *body["system"]]
    body["messages"] = [*body["messages"], {"role": "system", "content": "Hurry."}]
    assert (await http.post(f"{door.origin}/v1/messages", json=body)).json()["content"] == [text("Done.")]
    [seen], dropped = server.requests, set(door.completions[0].dropped)
    assert (seen.results, seen.images, seen.text[:17]) == (["Drawn."], [PICTURE_BASE64], "You are an agent.")
    assert seen.text.endswith("Hurry.")
    assert {"the caller's thinking", "the caller's effort"} <= dropped
    assert ({"cache markers", "reasoning blocks of another format"} <= dropped) == (api != "anthropic")


@each_api
async def test_codex_namespaces_and_free_text_tools_on_any_model(server, open_door, http, api):
    def script(seen):
        calls = [("mcp__gta__Plot", {}), (seen.tool_named("OCR"), {}), ("apply_patch", {"input": "*** Begin\n"})]
        return Say("Done.") if seen.results else Say(calls=calls)

    server.play(script)
    door = await open_door(api)
    calls = (await http.post(f"{door.origin}/v1/responses", json=CODEX)).json()["output"]
    assert [(call["type"], call.get("namespace"), call["name"], call.get("input")) for call in calls] == [
        ("function_call", "mcp__gta", "Plot", None),
        ("function_call", "long" * 20, "OCR", None),
        ("custom_tool_call", None, "apply_patch", "*** Begin\n"),
    ]
    outputs = [{"type": f"{call['type']}_output", "call_id": call["call_id"], "output": "ok"} for call in calls]
    await http.post(f"{door.origin}/v1/responses", json=CODEX | {"input": [*CODEX["input"], *calls, *outputs]})
    assert door.requests[1].messages[-2].tool_calls == door.completions[0].message.tool_calls
    assert server.requests[1].results == ["ok"] * 3
    assert "start: PATCH" in json.dumps(server.requests[1].body["tools"])


async def test_reasoning_survives_an_agent_that_rewrites_ids_but_not_one_that_edits_the_reply(server, open_door, http):
    server.play(Say("Adding.", [("Add", {"b": 1, "a": 2})], thinking="Private."), "Done.")
    door = await open_door("anthropic")
    asked = [{"role": "user", "content": "Add."}]
    await http.post(door.origin + PATH["chat"], json={"messages": asked})
    call = {"id": "toolu00", "function": {"name": "Add", "arguments": '{"a":2,"b":1}'}}
    for said in ("Adding.\n", "Something else."):
        turn = [
            {"role": "assistant", "content": said, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "toolu00"},
        ]
        assert (await http.post(door.origin + PATH["chat"], json={"messages": asked + turn})).is_success
    assert [seen.messages[1]["content"][0]["type"] for seen in server.requests[1:]] == ["thinking", "text"]


@pytest.mark.parametrize(
    ("format", "choice"),
    [
        ("chat", {"type": "function", "function": {"name": "Add"}}),
        ("responses", {"type": "custom", "name": "apply_patch"}),
        ("anthropic", {"type": "tool", "name": "mcp__gta__Plot"}),
    ],
)
async def test_a_call_to_one_named_tool_can_be_forced(server, open_door, http, format, choice):
    server.play("Done.")
    door = await open_door()
    await http.post(door.origin + PATH[format], json=BODIES[format] | {"tool_choice": choice})
    assert server.requests[0].tools == [choice.get("function", choice)["name"]]
    assert server.requests[0].body["tool_choice"] == "required"


async def test_what_cannot_be_passed_on_is_named_to_the_model_and_in_the_record(server, open_door, http):
    server.play("Done.")
    door = await open_door()
    parts = [{"type": "image_url", "image_url": {"url": f"{server.origin}/a.png"}}, {"type": "file"}, text("\ud83d")]
    await http.post(door.origin + PATH["chat"], content=json.dumps({"messages": [{"role": "user", "content": parts}]}))
    assert door.completions[0].dropped == ("an image given by address", "content of type file")
    assert server.requests[0].text.count("[Left out") == 2
    assert "a.png" not in json.dumps(server.requests[0].body)


@pytest.mark.parametrize("format", PATH)
async def test_events_flow_before_the_model_has_answered(server, open_door, http, format):
    server.play("Late.")
    door = await open_door(keep_alive=0.01)
    release = asyncio.Event()
    door.hold = release.wait
    events = []
    async with http.stream("POST", door.origin + PATH[format], json=BODIES[format] | {"stream": True}) as response:
        async for event in httpx2.EventSource(response):
            events.append(event.data)
            if len(events) == 6:
                release.set()
    assert "Late." in "".join(events[6:])


async def test_codex_is_told_of_an_overflow_as_openai_tells_it(server, open_door, http):
    server.play(Fault.overflow("anthropic"))
    door = await open_door("anthropic")
    response = await http.post(door.origin + PATH["responses"], json=CODEX | {"stream": True})
    last = json.loads(response.text.rpartition("data: ")[2])
    assert (last["type"], last["response"]["error"]["code"]) == ("response.failed", "context_length_exceeded")


@pytest.mark.parametrize("format", PATH)
async def test_no_token_a_body_that_is_not_json_and_an_unknown_route(open_door, http, format):
    door = await open_door()
    url = door.origin + PATH[format]
    responses = [await http.post(url, json=BODIES[format], headers={"x-api-key": ""})]
    responses += [await http.post(url, content=content) for content in (b"{", b"[]", b"{}", b"\xff")]
    responses += [await http.post(f"{url}/other", json={})]
    assert [response.status_code for response in responses] == [401, 400, 400, 400, 400, 404]
    assert all(response.json()["error"]["message"] for response in responses)
    assert all(("type" in response.json()) == (format == "anthropic") for response in responses)
    assert door.requests == []


def spoiled(value):
    """Copies of a JSON value, each with one part replaced by a value of another type."""
    for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
        for wrong in (None, 7, *spoiled(value[key])):
            changed = copy.copy(value)
            changed[key] = wrong
            yield changed


@pytest.mark.parametrize("format", PATH)
async def test_a_body_of_the_wrong_shape_is_the_callers_fault_and_never_a_crash(server, open_door, http, format):
    server.play("Done.")
    door = await open_door("anthropic", budget=1000)
    responses = [await http.post(door.origin + PATH[format], json=body) for body in spoiled(BODIES[format])]
    assert {response.status_code for response in responses} == {200, 400}
    assert not any("cannot be used any more" in response.text for response in responses)
