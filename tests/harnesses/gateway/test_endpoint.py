"""Three formats in by three out, with the official SDKs as the callers."""

import asyncio
import json

import pytest

from tests.support.gateway import PICTURE_BASE64, TOKEN, each_api, streamed_or_not
from tests.support.model_server import APIS, Fault, Say
from tests.support.sdk_callers import CALLERS, ERRORS

each_caller = pytest.mark.parametrize("format", APIS, ids=[f"{api}-in" for api in APIS])
FLAGGED = Fault(400, body={"error": {"message": "Flagged", "code": "content_filter"}})
CALLS = [("Calculator", {"expression": "6×7"}), ("Calculator", {"expression": "1+1"})]


@pytest.fixture
async def call_from():
    callers = []

    def make(format, door, stream=False, token=TOKEN):
        callers.append(CALLERS[format](door.origin, token, stream))
        return callers[-1]

    yield make
    for caller in callers:
        await caller.client.close()


@each_caller
@each_api
@streamed_or_not
async def test_a_whole_trial(server, open_door, call_from, format, api, stream):
    first = Say("Working.", CALLS, thinking="Private.", usage=(1000, 20), cached=800)
    server.play(first, Say("It is 4", truncated=True), FLAGGED, Fault.overflow(api))
    door = await open_door(api, budget=4, temperature=0.25, max_tokens=2000)
    caller = call_from(format, door, stream)

    turn = await caller.turn()
    assert (turn.text, turn.tokens, turn.truncated) == ("Working.", (1000, 800, 20), False)
    assert [call[1:] for call in turn.calls] == CALLS

    caller.answer([(turn.calls[0][0], "42"), (turn.calls[1][0], "2")])
    turn = await caller.turn()
    assert (turn.text, turn.calls, turn.truncated) == ("It is 4", [], True)
    seen = server.requests[1]
    assert (seen.api, seen.body["model"], seen.body["temperature"]) == (api, "scripted", 0.25)
    assert (seen.body.get("max_tokens") or seen.body["max_output_tokens"]) == 2000
    assert (seen.tools, seen.results, seen.images) == (["Calculator"], ["42", "2"], [PICTURE_BASE64])
    assert seen.text == "Be brief.\nLook:\nWorking."
    assert (
        json.dumps(seen.body).count("Private.") == 1
    )  # The model gets its reasoning back, whatever the caller speaks.
    dropped = door.completions[1].dropped
    assert "the caller's temperature" in dropped
    assert any("web_search" in item for item in dropped) == (format != "chat")

    overflow = "prompt is too long" if format == "anthropic" else "exceeds the context window"
    for says in ("Flagged", overflow, "has used its 4 model calls"):
        with pytest.raises(ERRORS, match=says) as caught:
            await caller.turn()
    assert caught.value.status_code == 400
    assert (len(server.requests), len(door.requests)) == (4, 5)  # The SDK tried none of them again.


@each_caller
@pytest.mark.parametrize("status", [401, 503])
async def test_a_providers_failure_is_final_and_is_not_passed_on(server, open_door, call_from, format, status):
    server.play(Fault(status))
    door = await open_door(retries=1)
    with pytest.raises(ERRORS, match="cannot be used any more") as caught:
        await call_from(format, door).turn()
    assert (caught.value.status_code, len(door.requests)) == (400, 1)


@each_caller
async def test_a_token_works_only_while_its_trial_runs(server, open_door, call_from, format):
    server.play("Hi.")
    door = await open_door()
    caller = call_from(format, door)
    await caller.turn()
    assert [model.id async for model in caller.client.models.list()] == ["model"]
    assert (await caller.client.models.retrieve("any/name")).id == "any/name"
    wrong = call_from(format, door, token="another")
    for attempt in (wrong.turn, wrong.client.models.list, caller.turn):
        door.running = attempt != caller.turn
        with pytest.raises(ERRORS) as caught:
            await attempt()
        assert type(caught.value).__name__ == "AuthenticationError"
    assert len(server.requests) == 1


@each_caller
async def test_a_slow_model_and_a_late_error_in_a_stream_that_is_kept_alive(server, open_door, call_from, format):
    server.play(Say("Late.", CALLS))
    door = await open_door(budget=1, keep_alive=0.01)
    door.hold = lambda: asyncio.sleep(0.05)
    caller = call_from(format, door, stream=True)
    turn = await caller.turn()
    assert (turn.text, [call[1:] for call in turn.calls], turn.tokens) == ("Late.", CALLS, (100, 0, 10))
    with pytest.raises(ERRORS, match="has used its 1 model calls"):
        await caller.turn()
    assert len(door.requests) == 2


@each_api
@streamed_or_not
async def test_a_caller_is_told_of_cache_writes_and_of_its_stop_sequence(server, open_door, call_from, api, stream):
    server.play(Say("One END two STOP", usage=(1000, 20), cached=600, cache_written=300))
    messages = call_from("anthropic", await open_door(api)).client.messages
    asked = {"model": "m", "max_tokens": 9, "messages": [{"role": "user", "content": "Go."}]}
    if stream:
        async with messages.stream(**asked, stop_sequences=["STOP", "END"]) as events:
            reply = await events.get_final_message()
    else:
        reply = await messages.create(**asked, stop_sequences=["STOP", "END"])
    assert (reply.content[0].text, reply.stop_reason, reply.stop_sequence) == ("One ", "stop_sequence", "END")
    used = reply.usage
    assert (used.input_tokens, used.cache_read_input_tokens, used.cache_creation_input_tokens) == (100, 600, 300)


async def test_a_responses_caller_is_told_of_cache_writes(server, open_door, call_from):
    server.play(Say("Hi.", usage=(1000, 20), cache_written=300))
    reply = await call_from("responses", await open_door("anthropic")).client.responses.create(model="m", input="Go.")
    assert (reply.usage.input_tokens, reply.usage.input_tokens_details.cache_write_tokens) == (1000, 300)


async def test_tokens_are_counted_without_a_model_call(server, open_door, call_from):
    door = await open_door()
    said = [{"role": "user", "content": "word " * 400}]
    one = await call_from("anthropic", door).client.messages.count_tokens(model="alias", messages=said)
    other = await call_from("responses", door).client.responses.input_tokens.count(model="alias", input=said)
    assert one.input_tokens == other.input_tokens == 501
    assert door.requests == []


@each_api
async def test_a_responses_caller_may_refer_to_what_was_stored(server, open_door, call_from, api):
    server.play(Say(calls=CALLS[:1], thinking="Private."), "Done.")
    create = call_from("responses", await open_door(api)).client.responses.create
    first = await create(model="alias", input="Start.")
    result = {"type": "function_call_output", "call_id": first.output[-1].call_id, "output": "42"}
    await create(model="alias", previous_response_id=first.id, input=[result])
    references = [{"type": "item_reference", "id": item.id} for item in first.output]
    await create(model="alias", input=[{"role": "user", "content": "Start."}, *references, result])
    assert server.requests[1].body == server.requests[2].body
    assert (server.requests[1].text, server.requests[1].results) == ("Start.", ["42"])
    with pytest.raises(ERRORS, match="resp_other was not stored"):
        await create(model="alias", previous_response_id="resp_other", input="More.")
