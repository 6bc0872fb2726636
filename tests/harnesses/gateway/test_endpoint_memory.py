"""A conversation reads the same whatever the trial sent before it."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from harnesses.gateway.endpoint.anthropic import AnthropicExchange
from harnesses.gateway.endpoint.chat import ChatExchange
from harnesses.gateway.endpoint.memory import Memory
from harnesses.gateway.endpoint.responses import ResponsesExchange

FORMATS = st.sampled_from([ChatExchange, ResponsesExchange, AnthropicExchange])
TURNS = st.sampled_from(
    [
        {"role": "user", "content": "One."},
        {"role": "user", "content": [{"type": "text", "text": "One.", "cache_control": {"type": "ephemeral"}}]},
        {"role": "user", "content": [{"type": "hologram"}]},
        {"role": "assistant", "content": "Two."},
    ]
)


def read(format, turns, memory):
    field = "input" if format is ResponsesExchange else "messages"
    return format(json.loads(json.dumps({field: turns})), memory).read()


@given(st.lists(st.tuples(FORMATS, st.lists(TURNS, max_size=4)), max_size=6))
def test_edits_cuts_and_changes_of_format_are_all_seen(requests):
    memory = Memory()
    for format, turns in requests:
        remembered, fresh = read(format, turns, memory), read(format, turns, Memory())
        assert remembered == fresh
        marks = ([part.marks for message in each.messages for part in message.parts] for each in (remembered, fresh))
        assert next(marks) == next(marks)


@pytest.mark.parametrize("format", [ChatExchange, ResponsesExchange, AnthropicExchange])
def test_only_what_is_new_is_read_and_it_is_checked_every_time(format):
    memory, turns = Memory(), [{"role": "user", "content": "One."}]
    first = read(format, turns, memory)
    for _ in range(2):
        with pytest.raises(ValidationError):
            read(format, [*turns, {"role": "user", "content": [{"type": "text", "text": 2}]}], memory)
    assert read(format, [*turns, {"role": "assistant", "content": "Two."}], memory).messages[0] is first.messages[0]
