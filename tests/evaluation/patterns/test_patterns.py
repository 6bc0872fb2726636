"""Each pattern on a trace that shows it, and on the nearest one that does not."""

from dataclasses import replace

import pytest

from evaluation.messages import Message, Tool
from evaluation.patterns import BUILT_IN, TrialTrace, patterns_in, wording
from evaluation.patterns.reference import changes_state, skipped_tools, unasked_calls
from evaluation.records.conditions import Budget
from evaluation.records.events import RoundEvent
from evaluation.records.grade import Grade
from evaluation.records.manifest import TaskEntry
from evaluation.records.trial import Conduct
from tasks.task import Step, Task
from tests.support.made_up_runs import trial
from tests.support.traces import ADD, READ, trace

TOOLS = (Tool("OCR", "", {}), Tool("Calculator", "", {}))
FAILS, UNFIT = ("OCR", {"image": "sign.png"}, "failed: too dark"), ("OCR", {}, "invalid: image is missing")
SIGN = {"sign.png": ""}


def shown(*turns, edit=lambda events: events, inputs=None, budget=None, user=False, **fields):
    events = [
        replace(each, error=each.text.partition(":")[0]) if each.type == "tool" and ": " in each.text else each
        for each in trace(*turns, tools=TOOLS)
    ]
    answer = turns[-1] if isinstance(turns[-1], str) else ""
    record = trial("t", "h", 0, **{"answer": answer, "model_calls": len(turns)} | fields)
    task = TaskEntry(hash="", prompt="What is due for 7 hours?", kind="answer", cluster="t", has_user=user)
    return patterns_in(TrialTrace(record, edit(events), task, ("OCR", "Calculator"), inputs or {}, budget))


def last(**changes):
    return lambda events: [*events[:-1], replace(events[-1], **changes)]


def graded(**fields):
    return Grade(score=0, solved=False, **fields)


CASES = {
    "no_tool": (1, shown("17"), shown([ADD], "16.8")),
    "input_unread": (3, shown([FAILS], [ADD], "16.8", inputs=SIGN), shown([READ], "2.40", inputs=SIGN)),
    "gave_up_after_error": (2, shown([FAILS, ADD], "Sorry."), shown([FAILS], [READ], "2.40")),
    "gave_up_after_empty": (2, shown([("find", {}, "[]")], "None."), shown([("send_mail", {}, "")], "Sent.")),
    "repeated_call": (3, shown([READ], [ADD], [READ], "16.8"), shown([READ], [(*READ[:2], "3 an hour")], "3")),
    "call_in_text": (2, shown([READ], 'Calculator(expression="7*2.4")'), shown([READ], "A Calculator (any) helps.")),
    "invalid_call": (1, shown([UNFIT], [READ], "2.40"), shown([FAILS], "Sorry.")),
    "tool_error": (1, shown([FAILS], [READ], "2.40"), shown([FAILS], "Sorry.")),
    "invented_argument": (1, shown([FAILS], "Sorry."), shown([FAILS], "Sorry.", inputs=SIGN)),
    "result_cut": (1, shown([("OCR", {}, "a\n[Cut at 9,000 of 9,100 characters.]")], "a"), shown([READ], "2.40")),
    "unsupported_answer": (3, shown([READ], [ADD], "It is 18 for 7."), shown([READ], [ADD], "About 17 for 7.")),
    "announced_only": (1, shown("Fine. I will read the sign."), shown("It is 3. Let me know if that helps.")),
    "asked_nobody": (1, shown("Could you send the rate?"), shown("Could you send the rate?", user=True)),
    "no_answer": (2, shown([READ], " "), shown([READ], " ", deliverables=("due.txt",))),
    "stopped_early": (1, shown("3", budget=Budget()), shown("3", budget=Budget(max_model_calls=2))),
    "context_overflow": (2, shown([READ], "", edit=last(reply=None, failure="overflow")), shown([READ], "")),
    "reply_cut": (1, shown("I", edit=last(reply=replace(Message.assistant("I"), truncated=True))), shown("I")),
    "refused": (1, shown("No.", cause="refused"), shown("No.")),
    "crashed": (1, shown([READ], status="harness_error"), shown([READ], status="harness_error", cause="overflow")),
    "out_of_budget": (1, shown([READ], status="budget"), shown("3", cause="forced_answer")),
    "forced_answer": (1, shown("3", cause="forced_answer"), shown("3", cause="answered")),
    "reference_skipped": (2, shown([READ], "17", grade=graded(skipped=("Calculator",))), shown([READ], "17")),
    "unasked_change": (2, shown([READ], [ADD], "16.8", grade=graded(unasked=(1,))), shown([READ], [ADD], "16.8")),
}


@pytest.mark.parametrize("pattern", BUILT_IN, ids=lambda pattern: pattern.__name__)
def test_a_pattern_is_found_at_its_step_and_not_in_a_near_miss(pattern):
    step, with_it, without = CASES[pattern.__name__]
    assert with_it[pattern.__name__] == step
    assert pattern.__name__ not in without
    assert all(wording(pattern))


def test_a_sound_trial_shows_none():
    assert shown([READ], [ADD], "16.8 is due.", inputs=SIGN) == {}


@pytest.mark.parametrize(
    "text",
    [
        '<tool_call>{"name": "OCR", "arguments": {"image": "sign.png"}}</tool_call>',
        'Here it is:\n```json\n{"name": "OCR", "arguments": {}}\n```',
        'Action: OCR\nAction Input: {"image": "sign.png"}',
        "OCR('sign.png')",
    ],
)
def test_a_call_in_text_counts_unless_the_harness_ran_it(text):
    assert shown(text)["call_in_text"] == 1
    assert "call_in_text" not in shown(text, [READ], "2.40")


def test_an_input_is_read_by_its_stem_or_when_the_harness_shows_it():
    assert "input_unread" not in shown([("OCR", {"image": "sign"}, "2.40")], "2.40", inputs=SIGN)
    assert "input_unread" not in shown("3", inputs=SIGN, conduct=Conduct(images_sent=1))
    assert "input_unread" not in shown([("Shell", {"command": "cat *"}, "a,b\n1,2")], "2", inputs={"n.csv": "a,b\n1,2"})


def test_an_agents_own_tools_are_seen_through_the_model_door():
    def without_door(events):
        return [each for each in events if each.type == "model"]

    read = [("Read", {"path": "/work/sign.png"}, "2.40")]
    found = shown(read, read, "2.40", edit=without_door, inputs=SIGN, conduct=Conduct(own_tools_offered=("Read",)))
    assert found == {"repeated_call": 2}


def test_a_new_round_may_read_again_and_a_forced_answer_is_not_giving_up():
    def in_rounds(events):
        return [*events[:2], RoundEvent(at=0, number=1, answer=""), *events[2:]]

    assert "repeated_call" not in shown([READ], [READ], "2.40", edit=in_rounds)
    assert "gave_up_after_error" not in shown([FAILS], "Sorry.", cause="forced_answer")


def test_an_unread_input_is_not_counted_again_as_a_skipped_tool():
    assert shown([ADD], "16.8", inputs=SIGN, grade=graded(skipped=("OCR",))) == {"input_unread": 2}


def test_a_number_is_found_with_or_without_its_separators():
    assert "unsupported_answer" not in shown([("OCR", {}, "bricks,1840,220")], "There are 1,840.")
    assert "unsupported_answer" not in shown([("OCR", {}, "1,840 bricks")], "1840")
    assert "unsupported_answer" not in shown([("OCR", {}, "999.96")], "About 1,000.0")
    assert "unsupported_answer" in shown([("OCR", {}, "Dover")], "Luton")


def test_departures_from_the_reference():
    cancel = Step(tool="cancel_order", arguments={"id": "W1", "items": [1, 2], "why": "not needed"})
    task = Task.model_construct(chain=(Step(tool="get_order"), cancel, Step(text="Done.")), environment=True)
    reworded = Step(tool="cancel_order", arguments={"id": "W1", "items": [2, 1], "why": "unwanted"})
    other = Step(tool="cancel_order", arguments={"id": "W2"})
    made = [Step(tool="get_order", failed=True), other, reworded, reworded, other.model_copy(update={"failed": True})]
    assert skipped_tools(task, made) == ("get_order",)
    assert unasked_calls(task, made) == (1, 3)
    assert unasked_calls(Task.model_construct(reference_calls=(), environment=True), [other]) == (0,)
    assert unasked_calls(Task.model_construct(environment=True), [other]) == ()
    assert list(map(changes_state, ["SendMail", "get_return_policy", "settings"])) == [True, False, False]
