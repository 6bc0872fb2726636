import asyncio
from dataclasses import replace

import pytest

from evaluation.messages import Message, Tool, Usage
from harnesses.execution.clock import TrialClock
from harnesses.gateway.call import Request, Tokens, Transient
from harnesses.gateway.model import Model
from harnesses.gateway.pace import Pace
from harnesses.gateway.providers.base import Reply
from tests.support.gateway import settings

PACE = Pace(reading=1, writing=10)
FIRST, REPLY = Message.user("a" * 60), Message.assistant("b" * 20)


def seconds(earlier, *messages, cached=0, **request):
    return PACE.seconds(Request(messages, **request), REPLY, Usage(1, 100, cached, 3), earlier)


def test_only_what_this_trial_has_not_sent_or_been_sent_is_charged_for_reading():
    earlier = []
    assert seconds(earlier, FIRST) == 130
    assert seconds(earlier, Message.user("some other prompt")) == 130
    assert seconds(earlier, FIRST, REPLY, Message.user("c" * 20)) == pytest.approx(50)


@pytest.mark.parametrize(
    ("pace", "reading", "writing"),
    [(Pace(13.1, 43.3, 5163), 34_000, 141.7), (Pace(22.8, 89.2, 25_356), 52_600, 118.3)],
    ids=["SmolLM2-1.7B", "SmolLM3-3B"],
)
def test_a_long_call_is_charged_about_what_such_a_call_was_measured_to_take(pace, reading, writing):
    read, whole = (pace.seconds(Request((FIRST,)), REPLY, Usage(1, 2048, 0, written), []) for written in (0, 1))
    assert (read, whole - read) == pytest.approx((reading, writing), rel=0.16)


def test_what_a_neighbour_left_in_the_cache_changes_nothing():
    assert seconds([], FIRST, cached=99) == seconds([], FIRST) == 130


def test_a_prompt_without_its_tools_is_read_again():
    earlier, tools = [], (Tool("Clock", "Tells the time.", {}),)
    assert seconds(earlier, FIRST, tools=tools) == seconds(earlier, FIRST, tools=tools, tool_choice="none") == 130


async def test_the_clock_stands_through_waits_and_failures_and_then_takes_the_charge():
    now, outcomes = [0], [Transient("broke off"), Reply(REPLY, Tokens(100, 3))]

    class Crowded:
        async def complete(self, *_):
            now[0] += 1000
            await asyncio.sleep(0)
            assert clock.elapsed == 0
            if isinstance(outcome := outcomes.pop(0), Exception):
                raise outcome
            return outcome

    model = Model(replace(settings("openai/m,base_url=http://127.0.0.1:1,backoff=0.001"), pace=PACE))
    model._provider = Crowded()
    with (clock := TrialClock(lambda: now[0])).call() as watch:
        completion = await model.complete(Request((FIRST,)), watch)
    assert completion.seconds == clock.elapsed == 130
