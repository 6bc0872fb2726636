"""What each provider is sent, and what is made of its replies, through the real SDKs."""

import json
from dataclasses import replace

import pytest

from evaluation.messages import Message, Reasoning, Text, ToolCall, ToolResult
from harnesses.gateway.call import Request
from tests.support.gateway import CALCULATOR, HELLO, PICTURE, PICTURE_BASE64, each_api, streamed_or_not
from tests.support.model_server import Fault, Say

CLOSED = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"], "additionalProperties": False}


@each_api
@streamed_or_not
async def test_a_round_of_parallel_calls_with_images(server, connect, api, stream):
    calls = [("Calculator", {"expression": "6×7"}), ("Calculator", {"expression": "1/0"})]
    server.play(Say("Working.", calls), "Done.")
    model = connect(server.spec(api, stream=stream))
    messages = (Message.system("Be brief."), Message.user("Look:", PICTURE))

    reply = (await model.complete(Request(messages, (CALCULATOR,)))).message
    assert reply.text == "Working."
    assert [(call.name, json.loads(call.arguments)) for call in reply.tool_calls] == calls

    first, second = (call.id for call in reply.tool_calls)
    results = Message.results(ToolResult("42", False, first, (PICTURE,)), ToolResult("No.", True, second))
    last = await model.complete(Request((*messages, reply, results, Message.user("Go on.")), (CALCULATOR,)))
    assert (last.message.text, last.dropped) == ("Done.", ())
    seen = server.requests[-1]
    assert (seen.api, bool(seen.body.get("stream")), seen.tools) == (api, stream, ["Calculator"])
    assert (seen.results, seen.images) == (["42", "No."], [PICTURE_BASE64] * 2)
    assert seen.text.startswith("Be brief.\nLook:\nWorking.")
    assert seen.text.endswith("Go on.")


@pytest.mark.parametrize(
    ("api", "options", "sent"),
    [
        ("chat", "temperature=0,seed=7,max_tokens=9", {"temperature": 0, "seed": 7, "max_tokens": 9}),
        ("chat", "reasoning=low,extra.a.b=false,extra.c=d", {"reasoning_effort": "low", "a": {"b": False}, "c": "d"}),
        ("responses", "top_p=0.5,max_tokens=99", {"top_p": 0.5, "max_output_tokens": 99, "store": False}),
        ("responses", "reasoning=low,extra.reasoning.mode=pro", {"reasoning": {"effort": "low", "mode": "pro"}}),
        ("anthropic", "temperature=0", {"temperature": 0, "max_tokens": 32_000}),
        ("anthropic", "reasoning=high", {"thinking": {"type": "adaptive"}, "output_config": {"effort": "high"}}),
        ("anthropic", "reasoning=none", {"thinking": {"type": "disabled"}}),
        ("anthropic", "thinking=2048", {"thinking": {"type": "enabled", "budget_tokens": 2048}}),
    ],
)
async def test_sampling_is_sent_as_set(server, connect, api, options, sent):
    server.play("Hi.")
    await connect(f"{server.spec(api)},{options}").complete(HELLO)
    assert {key: server.requests[0].body.get(key) for key in sent} == sent


@each_api
async def test_sampling_that_was_not_set_is_not_sent_and_is_recorded_so(server, connect, api):
    server.play("Hi.")
    model = connect(server.spec(api))
    await model.complete(HELLO)
    assert not {"temperature", "top_p", "thinking", "reasoning", "reasoning_effort"} & server.requests[0].body.keys()
    assert model.settings.entry().settings["temperature"] is None


@each_api
async def test_a_base_url_gets_only_the_key_that_key_env_names(server, connect, monkeypatch, api):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(name, "private")
    for name in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, "Authorization: Bearer private\nX-Team: private")
    monkeypatch.setenv("MINE", "for-this-server")
    server.play("Hi.")
    await connect(server.spec(api)).complete(HELLO)
    await connect(server.spec(api, key_env="MINE")).complete(HELLO)
    without, named = (seen.headers for seen in server.requests)
    assert "private" not in f"{without} {named}"
    assert "authorization" not in without
    credentials = {name: value for name, value in named.items() if "for-this-server" in value}
    expected = {"x-api-key": "for-this-server"} if api == "anthropic" else {"authorization": "Bearer for-this-server"}
    assert credentials == expected


@each_api
async def test_the_key_is_sent_again_after_an_error(server, connect, monkeypatch, api):
    monkeypatch.setenv("MINE", "for-this-server")
    server.play(Fault(503, "Busy."), "Hi.", Fault(503, "Busy."), "Hi.")
    model = connect(server.spec(api, key_env="MINE"))
    for _ in range(2):
        await model.complete(HELLO)
    assert ["for-this-server" in str(seen.headers) for seen in server.requests] == [True] * 4


async def test_the_providers_own_variables_go_together(server, connect, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "made-up")
    server.play("Hi.")
    completion = await connect("openai/gpt-5,max_tokens=50").complete(HELLO)
    assert server.requests[0].headers["authorization"] == "Bearer made-up"
    assert server.requests[0].body["max_completion_tokens"] == 50
    assert completion.usage.cost_usd == pytest.approx((100 * 1.25 + 10 * 10) / 1e6)


async def test_a_base_url_may_have_a_password_and_a_query(server, connect):
    server.play("Hi.")
    await connect(server.spec(base_url=server.url.replace("//", "//me:word@") + "?api-version=1")).complete(HELLO)
    assert server.requests[0].path == "/v1/chat/completions?api-version=1"
    assert server.requests[0].headers["authorization"] == "Basic bWU6d29yZA=="


def marked(body):
    blocks = [*body.get("system", []), *(block for turn in body["messages"] for block in turn["content"])]
    return [block["text"] for block in blocks if "cache_control" in block]


async def test_anthropic_caches_what_the_next_call_begins_with(server, connect):
    server.play("Hi.")
    talk = [Message.system("rules"), Message.user("1")]
    talk += [Message.assistant("a"), Message.user("2"), Message.assistant("b"), Message.user("3")]
    evidence = (replace(Message.user("evidence"), cache=True), Message.user("question"))
    await connect(server.spec("anthropic")).complete(Request(tuple(talk)))
    await connect(server.spec("anthropic")).complete(Request(evidence))
    await connect(server.spec("anthropic", cache="false")).complete(Request(evidence))
    assert [marked(seen.body) for seen in server.requests] == [["rules", "2", "3"], ["evidence"], []]


@each_api
async def test_a_history_from_another_provider_is_made_acceptable(server, connect, api):
    server.play("Hi.")
    foreign = Message(
        "assistant", (Reasoning("other", {"x": "thought"}), ToolCall("fn.Calculator:0", "Calculator", ""))
    )
    history = (*HELLO.messages, Message("assistant", ()), Message.system("Hurry."), foreign)
    completion = await connect(server.spec(api)).complete(
        Request((*history, Message.results(ToolResult("", True, "fn.Calculator:0"))), tool_choice="none")
    )
    assert "reasoning blocks of another format" in completion.dropped
    assert "thought" not in json.dumps(server.requests[0].body)
    assert "Hurry." in server.requests[0].text


@each_api
async def test_stop_sequences_end_the_reply_on_every_provider(server, connect, api):
    server.play("Action: OCR\nResponse: made up")
    completion = await connect(server.spec(api)).complete(replace(HELLO, stop=("never", "Response:")))
    assert completion.message.parts == (Text("Action: OCR\n"),)
    assert bool(completion.dropped) == (api == "responses")


@pytest.mark.parametrize(
    ("feature", "field", "refusal"),
    [
        ({"stop": ("End",)}, "stop", "Unsupported parameter: 'stop' is not supported with this model."),
        ({"tool_choice": "required"}, "tool_choice", "Thinking may not be enabled when tool_choice forces tool use."),
        ({"schema": CLOSED}, "response_format", "This response_format type is unavailable now"),
    ],
)
async def test_a_refused_feature_is_replaced_and_reported(server, connect, feature, field, refusal):
    server.play(lambda seen: Fault(400, refusal) if field in seen.body else "Hi.")
    model = connect(server.spec())
    for _ in range(2):
        completion = await model.complete(Request(HELLO.messages, (CALCULATOR,), **feature))
        assert (completion.message.text, completion.usage.calls, len(completion.dropped)) == ("Hi.", 1, 1)
    assert len(server.requests) == 3
    assert ('"integer"' in server.requests[-1].text) == ("schema" in feature)


async def test_one_refused_schema_does_not_cost_the_next_its_enforcement(server, connect):
    server.play(Fault(400, "Invalid schema for response_format 'reply'"), "{}")
    model = connect(server.spec())
    assert (await model.complete(replace(HELLO, schema={"type": "object", "required": True}))).dropped
    assert not (await model.complete(replace(HELLO, schema=CLOSED))).dropped


@each_api
async def test_schemas(server, connect, api):
    server.play("{}")
    model = connect(server.spec(api))
    open_ended = {"type": "object", "properties": {"arguments": {"type": "object"}}}
    for schema in (CLOSED, open_ended):
        await model.complete(replace(HELLO, schema=schema))
    closed, loose = server.requests
    if api == "anthropic":
        assert closed.body["output_config"]["format"] == {"type": "json_schema", "schema": CLOSED}
        assert json.dumps(open_ended) in loose.text
    else:
        formats = [
            seen.body["response_format"]["json_schema"] if api == "chat" else seen.body["text"]["format"]
            for seen in (closed, loose)
        ]
        assert [(each["schema"], each["strict"]) for each in formats] == [(CLOSED, True), (open_ended, False)]


def stream_of(*deltas, usage=None):
    chunks = [{"choices": [{"delta": delta}]} for delta in deltas] + [{"choices": [], "usage": usage}]
    body = ": waiting\r\n\r\n" + "".join(f"data: {json.dumps(chunk)}\r\n\r\n" for chunk in chunks) + "data: [DONE]\n\n"
    return Fault(200, body=body.encode(), headers={"content-type": "text/event-stream"})


@pytest.mark.parametrize("ids", [("a", "b"), (None, None), ("", ""), ("same", "same")])
@pytest.mark.parametrize("index", [None, 0])
async def test_whole_calls_in_a_stream_stay_apart_however_they_are_numbered(server, connect, ids, index):
    calls = [{"index": index, "id": id, "function": {"name": "f", "arguments": {"n": n}}} for n, id in enumerate(ids)]
    server.play(stream_of(*({"tool_calls": [call]} for call in calls)))
    reply = (await connect(server.spec()).complete(HELLO)).message
    assert [call.arguments for call in reply.tool_calls] == ['{"n": 0}', '{"n": 1}']
    assert len({call.id for call in reply.tool_calls} - {""}) == 2


async def test_a_name_repeated_in_every_piece_is_one_call(server, connect):
    pieces = [
        {"index": 0, "id": id, "function": {"name": "f", "arguments": a}} for id, a in [("c", '{"n"'), ("", ":1}")]
    ]
    server.play(stream_of(*({"tool_calls": [piece]} for piece in pieces)))
    assert (await connect(server.spec()).complete(HELLO)).message.parts == (ToolCall("c", "f", '{"n":1}'),)


async def test_signatures_of_compatible_servers_go_back(server, connect):
    signed = {"id": "c", "type": "function", "function": {"name": "f", "arguments": "{}"}, "extra_content": {"s": "1"}}
    detail = {"type": "reasoning.text", "index": 0}
    pieces = [{"reasoning_details": [detail | piece]} for piece in ({"text": "a"}, {"text": "b"}, {"signature": "s"})]
    server.play(stream_of(*pieces, {"tool_calls": [signed]}), "Done.")
    model = connect(server.spec())
    reply = (await model.complete(HELLO)).message
    await model.complete(Request((*HELLO.messages, reply, Message.results(ToolResult("1", call_id="c")))))
    returned = server.requests[1].messages[1]
    assert returned["tool_calls"] == [signed]
    assert returned["reasoning_details"] == [detail | {"text": "ab", "signature": "s"}]


async def test_a_character_split_between_chunks_is_mended_and_usage_is_read_in_dialect(server, connect):
    usage = {"prompt_tokens": 50, "prompt_cache_hit_tokens": 30, "completion_tokens": 5, "total_tokens": 75}
    server.play(stream_of({"content": "\ud83d"}, {"content": "\ude00 \ud83d"}, usage=usage))
    completion = await connect(server.spec()).complete(HELLO)
    assert completion.message.text == "😀 �"
    assert (completion.usage.cached_tokens, completion.usage.output_tokens) == (30, 25)
