"""Every harness gets the same caching on the same server."""

import json
from dataclasses import replace

import pytest

from evaluation.messages import Message
from harnesses.gateway.call import Request

TALK = (Message.system("rules"), Message.user("1"), Message.assistant("a"), Message.user("2"))
EVIDENCE = (Message.system("rules"), replace(Message.user("evidence"), cache=True))


def marked(seen, marker):
    contents = [message["content"] for message in seen.messages if isinstance(message["content"], list)]
    return [part["text"] for content in contents for part in content if marker in part]


@pytest.mark.parametrize("api", ["chat", "responses"])
@pytest.mark.parametrize(("name", "expected"), [("gpt-6.2-sol", ["evidence"]), ("gpt-5.5", []), ("qwen3", [])])
async def test_evidence_ends_at_a_breakpoint_on_models_that_need_one(server, connect, api, name, expected):
    server.play("Hi.")
    model = connect(server.spec(api, name))
    for question in ("one", "two"):
        await model.complete(Request((*EVIDENCE, Message.user(question))))
    await model.complete(Request(TALK))
    one, two, other = server.requests
    assert marked(one, "prompt_cache_breakpoint") == marked(two, "prompt_cache_breakpoint") == expected
    assert one.body["prompt_cache_key"] == two.body["prompt_cache_key"] != other.body["prompt_cache_key"]


async def test_claude_behind_chat_is_marked_whether_or_not_the_harness_asks(server, connect):
    server.play("Hi.")
    model = connect(server.spec(name="anthropic/claude-sonnet-5.5"))
    await model.complete(Request(TALK))
    assert not (await model.complete(Request((*EVIDENCE, Message.user("question"))))).dropped
    assert [marked(seen, "cache_control") for seen in server.requests] == [["rules", "1", "2"], ["evidence"]]


async def test_caching_can_be_turned_off(server, connect):
    server.play("Hi.")
    await connect(server.spec(name="gpt-6.2-sol", cache="false")).complete(Request(EVIDENCE))
    assert "cache" not in json.dumps(server.requests[0].body)
