"""A fault is charged to whoever caused it, and what could not be measured is missing, never zero."""

import asyncio
import socket
import threading
import time
from email.utils import formatdate

import pytest

from evaluation.messages import Message, ToolResult, Usage
from harnesses.gateway.call import (
    ContextOverflow,
    ModelUnusable,
    ProviderDown,
    Request,
    RequestRefused,
    Transient,
    Unexplained,
)
from harnesses.gateway.providers.failures import failure
from tests.support.gateway import CALCULATOR, HELLO, Stopwatch, each_api, settings, streamed_or_not
from tests.support.model_server import Fault, Say

PRICES = {"input_price": 3, "output_price": 15, "cached_price": 0.3, "cache_write_price": 3.75}


class Turnstile:
    def __init__(self):
        self.entered = 0
        self.left = []

    async def enter(self):
        self.entered += 1

    def leave(self, *, tokens, throttled):
        self.left.append((tokens, throttled))


@each_api
async def test_faults_then_success_is_one_call_and_the_waits_are_not_charged(server, connect, api):
    server.play(Fault(429), Fault(503), Fault(hang_up=True), Fault(200, body=b"<html>"), "Hi.")
    clock, gate = Stopwatch(), Turnstile()
    completion = await connect(server.spec(api), gate).complete(HELLO, clock)
    assert (completion.message.text, completion.usage) == ("Hi.", Usage(1, 100, 0, 10, None))
    assert gate.left == [(0, True), (0, False), (0, False), (0, False), (110, False)]
    assert clock.pauses == gate.entered + 4
    assert [seconds < 0 for seconds in clock.adjustments] == [True] * 4


async def test_retry_after_and_backoff_are_lower_bounds_on_the_wait(server, connect):
    arrivals = []
    replies = [Fault(429, headers={"retry-after": "0.1"}), Fault(500), Fault(500), "Hi."]
    server.play(lambda seen: arrivals.append(time.monotonic()) or replies[seen.number])
    await connect(server.spec(backoff=0.04)).complete(HELLO)
    assert arrivals[1] - arrivals[0] >= 0.1
    assert arrivals[3] - arrivals[2] >= 0.04 * 4 / 2


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [({"retry-after-ms": "1500", "retry-after": "2"}, 1.5), ({"retry-after": "soon"}, 0), ({"retry-after": "-1"}, 0)],
)
def test_forms_of_retry_after(headers, seconds):
    assert failure(settings("openai/m"), 429, {}, headers).retry_after == seconds


async def test_a_retry_after_of_hours_is_an_outage(server, connect):
    server.play(Fault(429, headers={"retry-after": formatdate(time.time() + 7200, usegmt=True)}))
    with pytest.raises(ProviderDown, match="failed once"):
        await connect(server.spec()).complete(HELLO)


@each_api
@pytest.mark.parametrize("status", [429, 500, 529])
async def test_a_fault_that_never_ends(server, connect, api, status):
    server.play(Fault(status))
    with pytest.raises(ProviderDown, match=f"failed 3 times: scripted fault .HTTP {status}"):
        await connect(server.spec(api, retries=2)).complete(HELLO)
    assert len(server.requests) == 3


async def test_a_server_that_is_not_there(connect):
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{bound.getsockname()[1]}"
        with pytest.raises(ProviderDown, match=f"the connection to {address} failed"):
            await connect(f"openai/m,base_url=http://me:word@{address}/v1,retries=0").complete(HELLO)


@each_api
async def test_a_stream_that_stalls(server, connect, api):
    server.play(Say("Never whole.", stream_fault="stall"))
    clock = Stopwatch()
    with pytest.raises(ProviderDown, match="raise stall="):
        await connect(server.spec(api, retries=0, stall=0.2)).complete(HELLO, clock)
    assert sum(clock.adjustments) <= -0.2


@each_api
@pytest.mark.parametrize("fault", ["drop", "end", "error"])
async def test_half_a_stream_is_never_taken_for_a_reply(server, connect, api, fault):
    server.play(Say("The answer is 1234", stream_fault=fault), "Whole.")
    assert (await connect(server.spec(api)).complete(HELLO)).message.text == "Whole."


async def test_a_cancelled_call_leaves_the_gate_and_the_model_usable(server, connect):
    arrived, release = threading.Event(), threading.Event()
    server.play(lambda seen: "Second." if seen.number else arrived.set() or (release.wait() and "First."))
    gate = Turnstile()
    model = connect(server.spec(), gate)
    call = asyncio.create_task(model.complete(HELLO))
    await asyncio.to_thread(arrived.wait)
    call.cancel()
    await asyncio.wait([call])
    release.set()
    assert (await model.complete(HELLO)).message.text == "Second."
    assert gate.left == [(0, False), (110, False)]


@each_api
@pytest.mark.parametrize(
    ("fault", "remedy"),
    [
        (Fault(401, "Incorrect API key provided: a-wrong-secret"), "Check the key in MINE"),
        (Fault(404, "model: scripted"), "Check the model's name"),
        (Fault(400, "Your credit balance is too low"), "Add credit"),
        (Fault(400, "Unsupported value: 'temperature' does not support 0"), "remove the model's temperature="),
        (Fault(307, headers={"location": "/elsewhere"}), "base_url="),
    ],
)
async def test_wrong_settings_stop_the_run_at_once_with_one_line(server, connect, monkeypatch, api, fault, remedy):
    monkeypatch.setenv("MINE", "a-wrong-secret")
    server.play(fault)
    with pytest.raises(ModelUnusable, match=remedy) as caught:
        await connect(server.spec(api, key_env="MINE", temperature=0, as_="mine")).complete(HELLO)
    assert len(server.requests) == 1 + (api == "anthropic" and fault.status == 401)  # The key as a bearer too.
    assert str(caught.value).startswith("mine: ")
    assert "a-wrong-secret" not in str(caught.value)
    assert "\n" not in str(caught.value)


@each_api
async def test_overflow_and_refusal_are_typed_and_not_retried(server, connect, api):
    server.play(Fault.overflow(api), Fault(400, "Could not process image"), "The control passes.")
    model = connect(server.spec(api))
    for expected in (ContextOverflow, RequestRefused):
        with pytest.raises(RequestRefused) as caught:
            await model.complete(HELLO)
        assert caught.type is expected
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("status", "body", "kind"),
    [
        (400, {"message": "This model's maximum context length is 4096 tokens. max_tokens..."}, ContextOverflow),
        (400, {"error": {"message": "the request exceeds the available context size"}}, ContextOverflow),
        (500, {"error": {"message": "Context size has been exceeded."}}, ContextOverflow),
        (400, [{"error": {"message": "The input token count (9) exceeds the maximum"}}], ContextOverflow),
        (400, {"message": "Provider returned error", "metadata": {"raw": "prompt is too long"}}, ContextOverflow),
        (None, {"error": {"code": "context_length_exceeded", "message": "Too much."}}, ContextOverflow),
        (413, "<html>Too large</html>", ContextOverflow),
        (429, {"error": {"message": "Input tokens exceed your rate limit"}}, Transient),
        (None, {"error": {"code": 502, "message": "upstream"}}, Transient),
        (None, {"error": "something broke"}, Transient),
        (429, {"error": {"message": "You exceeded your current quota", "code": "insufficient_quota"}}, ModelUnusable),
        (400, {"error": {"message": "API key not valid."}}, ModelUnusable),
        (400, {"error": {"message": "The model `gpt-5.9` does not exist"}}, ModelUnusable),
        (400, {"error": "gemma does not support tools"}, ModelUnusable),
        (404, {"error": {"message": "No endpoints found that support image input"}}, Unexplained),
        (400, {"error": {"message": "Invalid schema for function 'temperature'"}}, Unexplained),
        (400, {"error": {"message": "Input length (5000 tokens) exceeds the maximum allowed length"}}, ContextOverflow),
        (429, {"error": {"message": "Rate limit reached on requests per day (RPD): Limit 200"}}, ModelUnusable),
        (429, [{"error": {"message": "Quota.", "details": [{"quotaId": "RequestsPerDayPerProject"}]}}], ModelUnusable),
        (400, {"error": {"message": "anthropic-workspace-id is required with this key"}}, ModelUnusable),
        (None, {"error": {"code": "bio_policy", "message": "No."}}, RequestRefused),
        (None, {"error": {"code": "image_too_large", "message": "No."}}, Unexplained),
        (None, {"error": {"code": "invalid_prompt", "message": "Flagged."}}, RequestRefused),
    ],
)
def test_errors_in_the_words_of_other_servers(status, body, kind):
    assert type(failure(settings("openai/m,max_tokens=99"), status, body, {})) is kind


@each_api
@pytest.mark.parametrize("arguments", ['{"a":', "", "null", "[]"])
async def test_broken_arguments_reach_the_harness_and_do_not_break_the_next_call(server, connect, api, arguments):
    server.play(Say(calls=[("Nothing", arguments)]), "Sorry.")
    model = connect(server.spec(api))
    reply = (await model.complete(Request(HELLO.messages, (CALCULATOR,)))).message
    [call] = reply.tool_calls
    # In Anthropic's stream, no text at all is how a call without arguments is written.
    assert (call.name, call.arguments) == ("Nothing", arguments or ("{}" if api == "anthropic" else ""))
    result = Message.results(ToolResult("No such tool.", True, call.id))
    assert (await model.complete(Request((*HELLO.messages, reply, result), (CALCULATOR,)))).message.text == "Sorry."
    assert server.requests[1].results == ["No such tool."]


async def test_no_choices_is_the_providers_fault_and_not_an_empty_answer(server, connect):
    server.play(Fault(200, body={"choices": []}), Fault(200, body={"choices": None}), Fault(200, body=[]), "Hi.")
    assert (await connect(server.spec()).complete(HELLO)).message.text == "Hi."


@each_api
@streamed_or_not
async def test_null_content_no_usage_and_a_reply_cut_by_length(server, connect, api, stream):
    server.play(Say(None), Say("Hi.", usage=None), Say("Hi.", usage=(0, 0)), Say("The ans", truncated=True))
    model = connect(server.spec(api, stream=stream, **PRICES))
    empty, uncounted, zeros, cut = [await model.complete(HELLO) for _ in range(4)]
    assert (empty.message.parts, empty.message.truncated) == ((), False)
    assert uncounted.usage == zeros.usage
    assert (zeros.usage.unmetered_calls, zeros.usage.input_tokens, zeros.usage.cost_usd) == (1, 0, None)
    assert zeros.usage.charged_tokens > 0 < zeros.usage.charged_usd
    assert (cut.message.text, cut.message.truncated) == ("The ans", True)


@each_api
@streamed_or_not
@pytest.mark.parametrize("prices", [PRICES, {"price_as": "anthropic/claude-sonnet-4-5"}], ids=["given", "listed"])
async def test_cached_tokens_count_the_same_and_are_priced_once(server, connect, api, stream, prices):
    server.play(Say("Hi.", usage=(1000, 20), cached=800, cache_written=150))
    usage = (await connect(server.spec(api, stream=stream, **prices)).complete(HELLO)).usage
    assert (usage.input_tokens, usage.cached_tokens, usage.output_tokens) == (1000, 800, 20)
    assert usage.cost_usd == pytest.approx((50 * 3 + 800 * 0.3 + 150 * 3.75 + 20 * 15) / 1e6)


@each_api
@streamed_or_not
async def test_reasoning_goes_back_unchanged_and_is_never_text(server, connect, api, stream):
    server.play(Say("Checking.", [("Calculator", {})], thinking="Private."), "Done.")
    model = connect(server.spec(api, stream=stream))
    reply = (await model.complete(HELLO)).message
    assert reply.text == "Checking."
    await model.complete(
        Request((*HELLO.messages, reply, Message.results(ToolResult("1", False, reply.tool_calls[0].id))))
    )
    seen = server.requests[1]
    assert "Private." not in seen.text
    if api == "chat":
        assert seen.messages[1]["reasoning_content"] == "Private."
    elif api == "anthropic":
        assert seen.messages[1]["content"][0] == {"type": "thinking", "thinking": "Private.", "signature": "c2lnbmVk"}
    else:
        summary = [{"type": "summary_text", "text": "Private."}]
        assert seen.messages[1] == {
            "type": "reasoning",
            "id": "rs_0",
            "summary": summary,
            "encrypted_content": "c2VhbGVk",
        }
        assert seen.messages[2]["phase"] == "commentary"
