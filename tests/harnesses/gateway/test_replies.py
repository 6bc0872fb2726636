"""Replies are read as they are meant."""

import gzip
import json
from collections import Counter
from pathlib import Path

import httpx2
import pytest

from evaluation.messages import STOP_REASONS, Message
from harnesses.gateway.call import ModelUnusable, ProviderDown, Request, RequestRefused
from harnesses.gateway.wire.inline_reasoning import separated
from tests.support.gateway import CALCULATOR, HELLO, TOKEN, each_api
from tests.support.model_formats import BODIES
from tests.support.model_server import Fault, Say


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("<think>637?</think>\nIt is 12.", "It is 12."),
        ("\n<think>\n637, or", ""),
        ("637? No.\n</think>\n\nIt is 12.", "It is 12."),
        ('He said "637.</think>\nIt is 12.', "It is 12."),
        ("637? No.</think>It is 12.", "It is 12."),
        ("It is 12.\n<think>Or 637?", "It is 12.\n"),
        ("<think>a</think>It is <think>637</think>12.", "It is 12."),
        ("<think>End with `</think>` 637.</think>12", "12"),
        ("[THINK]637[/THINK]12", "12"),
        ("<seed:think>637</seed:think>12", "12"),
        ("<thought>637</thought>12", "12"),
        ("Models write `<think>` and `</think>`.", None),
        ("It ends at the </think> tag.", None),
        ("Like this:\n```\n<think>\nx\n</think>\n```", None),
        ('{"score": 2, "reason": "It says x</think>y"}', None),
        ("<reasoning>As the harness asked.</reasoning>12", None),
    ],
)
def test_inline_reasoning_is_not_text(written, said):
    reply = separated(Message.assistant(written), Request((Message.user("Use <reasoning> tags."),)))
    assert reply.text == (written if said is None else said)


@each_api
async def test_inline_reasoning_goes_back_as_it_came(server, connect, api):
    server.play("<think>Private.</think>\n\nIt is 12.")
    model = connect(server.spec(api))
    reply = (await model.complete(HELLO)).message
    again = await model.complete(Request((*HELLO.messages, reply, Message.user("Sure?"))))
    assert (reply.text, again.dropped) == ("It is 12.", ())
    assert server.requests[1].text == "Hello?\n<think>Private.</think>\n\nIt is 12.\nSure?"


def ending(api, reason):
    body = BODIES[api](Say("Half"), "m", 0)
    if api == "chat":
        body["choices"][0]["finish_reason"] = reason
    elif api == "responses":
        body |= {"status": "incomplete", "incomplete_details": {"reason": reason}}
    else:
        body["stop_reason"] = reason
    return Fault(200, body=body)


@pytest.mark.parametrize(
    ("api", "reason", "told"),
    [
        ("chat", "content_filter", ["content_filter", "content_filter", "refusal"]),
        ("responses", "content_filter", ["content_filter", "content_filter", "refusal"]),
        ("anthropic", "refusal", ["content_filter", "content_filter", "refusal"]),
        ("responses", "reasoning_deadline_exceeded", ["length", "reasoning_deadline_exceeded", "max_tokens"]),
        (
            "anthropic",
            "model_context_window_exceeded",
            ["length", "max_output_tokens", "model_context_window_exceeded"],
        ),
    ],
)
async def test_a_stop_reason_is_recorded_and_passed_on_in_the_callers_words(server, open_door, api, reason, told):
    server.play(ending(api, reason))
    door, asked = await open_door(api), [{"role": "user", "content": "Hello?"}]
    async with httpx2.AsyncClient(base_url=door.origin, headers={"x-api-key": TOKEN}, verify=False) as http:
        chat = (await http.post("/v1/chat/completions", json={"messages": asked})).json()
        responses = (await http.post("/v1/responses", json={"input": asked})).json()
        messages = (await http.post("/v1/messages", json={"messages": asked})).json()
    assert [
        chat["choices"][0]["finish_reason"],
        responses["incomplete_details"]["reason"],
        messages["stop_reason"],
    ] == told
    reply = door.completions[0].message
    assert (reply.stop_reason, reply.refused, reply.truncated) == (reason, "refusal" in told, "length" in told)


@pytest.mark.parametrize(
    ("api", "reason"),
    [("chat", "abort"), ("chat", "error"), ("chat", "network_error"), ("anthropic", "schema_enforcement_failed")],
)
async def test_an_abort_is_retried(server, connect, api, reason):
    server.play(ending(api, reason), "Whole.")
    assert (await connect(server.spec(api)).complete(HELLO)).message.text == "Whole."


def test_every_stop_reason_of_the_installed_sdks_is_known():
    from typing import get_args

    from anthropic.types import StopReason
    from openai.types.chat.chat_completion import Choice
    from openai.types.responses.response import IncompleteDetails

    words = {*get_args(StopReason), *get_args(Choice.model_fields["finish_reason"].annotation)}
    words |= set(get_args(get_args(IncompleteDetails.model_fields["reason"].annotation)[0]))
    assert words - STOP_REASONS.keys() == {"schema_enforcement_failed"}  # An abort.


async def test_recorded_replies_of_hosted_services(server, connect, gta_data):
    models = {api: connect(server.spec(api, retries=0)) for api in BODIES}
    with gzip.open(Path(gta_data, "provider-replies.jsonl.gz")) as lines:
        recorded = list(map(json.loads, lines))
    outcomes = Counter()
    for each in recorded:
        fault = Fault(each["status"], body=each["body"].encode(), headers={"content-type": each["content_type"]})
        server.play(lambda seen, fault=fault: fault if "Hello" in seen.text else "OK")
        try:
            completion = await models[each["api"]].complete(Request(HELLO.messages, (CALCULATOR,)))
        except (ModelUnusable, RequestRefused, ProviderDown) as error:
            outcomes[each["status"], type(error).__name__] += 1
            continue
        reply = completion.message
        outcomes[each["status"], "reply"] += 1
        assert "think>" not in reply.text
        assert (reply.stop_reason or "stop").lower() in STOP_REASONS
        assert all(call.id and call.name for call in reply.tool_calls)
    assert not any(model.dialects.form for model in models.values())
    assert outcomes == {
        (200, "reply"): 1036,
        (200, "ProviderDown"): 5,  # Background jobs that had not finished.
        (400, "reply"): 2,  # Groq's reports of the model's own slips.
        (400, "RequestRefused"): 17,
        (400, "ModelUnusable"): 2,  # Wrong names of models, as are the 404s.
        (404, "ModelUnusable"): 4,
    }
