"""A harness is charged only for what is shown to be its own."""

import asyncio
import json
import time

import pytest

from evaluation.messages import Message
from evaluation.records.conditions import Budget
from harnesses.execution.budget import BudgetMeter
from harnesses.gateway.call import ContextOverflow, ModelUnusable, ProviderDown, Request, RequestRefused
from tests.support.gateway import CALCULATOR, HELLO, each_api
from tests.support.model_quirks import OPAQUE
from tests.support.model_server import Fault, ModelServer, Say
from tests.support.runs import compare, sums, write

WITH_TOOL = Request(HELLO.messages, (CALCULATOR,))
LONG = Request((Message.user("Hello? " + "A line of the log. " * 1000),))


@each_api
@pytest.mark.parametrize("status", [400, 403, 404, 422, 451])
async def test_a_control_request_tells_the_requests_fault_from_an_outage(server, connect, api, status):
    model = connect(server.spec(api, retries=1))
    server.play(lambda seen: Fault(status, OPAQUE) if "Hello" in seen.text else "OK")
    with pytest.raises(RequestRefused, match=OPAQUE):
        await model.complete(HELLO)
    server.play(Fault(status, OPAQUE))
    with pytest.raises(ModelUnusable, match=f"{OPAQUE} .HTTP {status}.*Resume"):
        await model.complete(HELLO)


@pytest.mark.parametrize("request_", [HELLO, WITH_TOOL], ids=["plain", "with a tool"])
async def test_an_outage_that_ends_at_any_moment_costs_nothing_and_teaches_nothing(server, connect, request_):
    for length in range(2, 16):
        server.play(lambda seen, length=length: Fault(400, OPAQUE) if seen.number < length else "Hi.")
        model = connect(server.spec(max_tokens=99))
        assert (await model.complete(request_)).usage.calls == 1
        assert not model.dialects.form, length


async def test_a_server_that_takes_no_tools_stops_the_run(server, connect):
    server.play(lambda seen: Fault(400, OPAQUE) if seen.tools else "Hi.")
    with pytest.raises(ModelUnusable, match="protocol=text"):
        await connect(server.spec()).complete(WITH_TOOL)


@pytest.mark.parametrize(("down", "last"), [("", ModelUnusable), ("Hello", ProviderDown)])
async def test_server_errors_stop_the_run_once_they_last_and_a_control_fails(server, connect, down, last):
    server.play(lambda seen: Fault(503) if down in seen.text else "OK")
    model = connect(server.spec(retries=0))
    first = await asyncio.gather(*(model.complete(HELLO) for _ in range(16)), return_exceptions=True)
    assert {type(error) for error in first} == {ProviderDown}
    with pytest.raises(last, match="scripted fault"):
        await model.complete(HELLO)


@pytest.mark.parametrize(
    ("refuses", "options", "kind"),
    [
        (lambda seen: len(seen.text) > 16_000, {}, ContextOverflow),
        (lambda seen: "Hello" in seen.text, {"context_window": 4096}, ContextOverflow),
        (lambda seen: "Hello" in seen.text, {}, RequestRefused),
    ],
)
async def test_an_overflow_is_known_by_its_size(server, connect, refuses, options, kind):
    server.play(lambda seen: Fault(400, OPAQUE) if refuses(seen) else "OK")
    with pytest.raises(RequestRefused) as caught:
        await connect(server.spec(**options)).complete(LONG)
    assert caught.type is kind


@pytest.mark.parametrize("status", [413, 429])
async def test_a_request_above_the_accounts_rate_is_not_retried_and_is_no_overflow(server, connect, status):
    server.play(Fault(status, "Request too large for m on tokens per min (TPM): Limit 6000, Requested 9000."))
    with pytest.raises(ProviderDown, match="failed once"):
        await connect(server.spec()).complete(HELLO)


@pytest.mark.parametrize(
    ("fault", "arguments"),
    [
        (Fault(500, """error parsing tool call: raw='{"a":1}]', err=invalid character"""), '(malformed) {"a":1}]'),
        (
            Fault(
                400,
                body={
                    "error": {"code": "tool_use_failed", "failed_generation": '{"name":"Calculator","arguments":[]}'}
                },
            ),
            "[]",
        ),
    ],
)
async def test_a_malformed_call_reported_as_an_error_is_one_reply(server, connect, fault, arguments):
    server.play(fault)
    completion = await connect(server.spec()).complete(WITH_TOOL)
    assert [(call.name, call.arguments) for call in completion.message.tool_calls] == [("Calculator", arguments)]
    assert (len(server.requests), completion.usage.unmetered_calls) == (1, 1)


async def trickle(events, connect):
    """Asks a server that sends these chat deltas 0.05 s apart. Returns the reply's text."""

    async def serve(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n")
        for delta in events:
            writer.write(b": waiting\n\ndata: %s\n\n" % json.dumps({"choices": [{"delta": delta}]}).encode())
            await asyncio.sleep(0.05)
        writer.write(b"data: [DONE]\n\n")
        writer.write_eof()
        await reader.read()
        writer.close()

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        spec = f"openai/m,base_url=http://127.0.0.1:{server.sockets[0].getsockname()[1]},retries=0,stall=0.8"
        return (await connect(spec).complete(HELLO)).message.text


async def test_content_keeps_an_attempt_alive_and_keep_alives_do_not(connect):
    assert await trickle([{"content": "a"}] * 20, connect) == "a" * 20
    with pytest.raises(ProviderDown, match="sent nothing for"):
        await trickle([{"role": "assistant", "content": ""}] * 20, connect)


def test_the_time_limit_waits_for_an_attempt_to_resolve_but_not_for_ever():
    meter = BudgetMeter(Budget(timeout=100))
    with meter.clock.call() as watch:
        assert watch.allow_silence(600) == 100
        watch.adjust(150)
        assert not meter.out_of_time(patient=True)
        watch.adjust(60)
        assert meter.out_of_time(patient=True)


def test_a_stall_is_refunded_a_late_reply_is_charged_and_a_call_cut_off_has_no_known_cost(tmp_path):
    write(
        tmp_path / "mine.py",
        """
        import asyncio
        from harnesses import Message

        async def run(trial, say: str, wait: float = 0):
            await asyncio.sleep(wait)
            call = asyncio.ensure_future(trial.chat([Message.user(say)]))
            await asyncio.wait([call], timeout=0.5 if say == "never" else None)
            return call.result().text if call.done() else "22"
        """,
    )
    stalled = []

    def script(seen):
        first_stall = seen.text == "stall" and not stalled and not stalled.append(seen)
        time.sleep(20 if first_stall or seen.text == "never" else 1.5 * (seen.text == "late"))
        return Say("22")

    harnesses = [
        f"mine.py:run,say={say},as={say},wait={wait}" for say, wait in {"stall": 1, "late": 2, "never": 1}.items()
    ]
    with ModelServer(script) as server:
        model = server.spec(input_price=1, output_price=1)
        run = compare(tmp_path, "--tasks", sums(tmp_path, 1), "--harness", *harnesses, "--model", model, "--timeout", 3)
    assert {t["harness"]: (t["status"], t["score"], t["model_calls"], t["cost_usd"] is None) for t in run.trials} == {
        "stall": ("completed", 1, 1, False),
        "late": ("budget", 0, 1, False),
        "never": ("completed", 1, 1, True),
    }
