"""The given-answer rule. The replies in `replies/` are model-written and model-labelled."""

import json
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from tasks.answers import grade_answer, passes_strict
from tasks.errors import InputError
from tasks.load import load_tasks, task_hash
from tasks.matching.clauses import HEAD, TAIL, spoken
from tasks.task import Task, Whitelist

REPLIES = Path(__file__).parent / "replies"


def task(*aliases, kind=None, prompt="?"):
    return Task(id="t", cluster="t", prompt=prompt, answer=Whitelist(whitelist=[aliases], kind=kind))


def loaded(tmp_path, entries):
    (path := tmp_path / "tasks.json").write_text(json.dumps(entries))
    return load_tasks(str(path))


def misgraded(tmp_path, name):
    """For the right replies and for the wrong ones: how many there are, and those that get the other grade."""
    entries = yaml.safe_load((REPLIES / name).read_text(encoding="utf-8"))
    replies = [{label: entry.pop(label, []) for label in ("right", "wrong")} for entry in entries]
    tasks = loaded(tmp_path, [{"id": str(n), "prompt": "?", **entry} for n, entry in enumerate(entries)])
    for label in ("right", "wrong"):
        graded = [(text, each) for each, some in zip(tasks, replies, strict=True) for text in some[label]]
        yield len(graded), [text for text, each in graded if grade_answer(text, each).passed != (label == "right")]


def test_the_replies_that_the_rule_was_developed_on(tmp_path):
    (_, failed), (_, passed) = misgraded(tmp_path, "development.yaml")
    assert failed == ["Tue", "It's the fourth option.", "Mt. Everest"]
    assert passed == [
        "64% of them, which is 16.",
        "Paris, hands down. Lyon costs twice as much.",
        "There are 17 files. None of them has the answer.",
    ]


def test_the_replies_of_a_second_writer(tmp_path):
    (_, failed), (_, passed) = misgraded(tmp_path, "second_writer.yaml")
    assert failed == []
    assert passed == [
        "48%",
        "The first leg is 2.5 km and the whole route is 7 km.",
        "Bram Stoker wrote it, inspired by Mary Shelley.",
    ]


def test_the_replies_that_were_held_out(tmp_path):
    (right, failed), (wrong, passed) = misgraded(tmp_path, "held_out.yaml")
    assert (right, wrong) == (88, 75)
    assert len(failed) <= 0.05 * right
    assert len(passed) <= 0.02 * wrong


@pytest.mark.parametrize(
    ("key", "right", "wrong"),
    [
        ("2024-03-04 14:30", "It left on 4 March 2024 at 2:30 pm.", "It left on 4 March 2024 at 15:30."),
        ("2024-03-04 00:00:00", "4 March 2024", "5 March 2024"),
        ("Not now, but perhaps in May.", "She said: not now, but perhaps in May", "She said: perhaps in May"),
        ("1/2,2/4,1/2", "They are 1/2, 2/4, 1/2.", "They are 1/2, 2/4."),
    ],
)
def test_keys_that_are_more_than_one_value(key, right, wrong):
    assert [grade_answer(text, task(key)).passed for text in (key, right, wrong)] == [True, True, False]


@pytest.mark.parametrize(
    ("key", "text", "reason"),
    [
        ("12", "The subtotal is 12. You pay 13.", "it ends on 13"),
        ("12", "3 × 4 = 12. So there are twelve.", 'it gives "twelve"'),
        ("5 km", "About 5,000 metres.", 'it gives "5,000 metres"'),
        ("A", "This is a hard one. Answer: B", "it answers B"),
        ("12", "Answer: 12", "it answers 12"),
        ("12", "It is 12 or 13.", "it offers 12, 13, and commits to none"),
        ("12", "I could not open the 12 files.", "it gives up"),
        ("12", "Lots.", "it gives no number"),
        ("12", " ", "it is empty"),
        ("Paris", "It is Paris. No, that is wrong.", 'it takes "Paris" back'),
        ("Paris", "It is not Paris.", 'it does not assert "Paris"'),
    ],
)
def test_a_reason_says_what_was_read(key, text, reason):
    assert grade_answer(text, task(key)).reason == reason


@pytest.mark.parametrize(
    ("key", "kind", "text", "unstated", "stated"),
    [
        ("1040", "code", "1,040", True, False),
        ("NO", "code", "No, it is SE.", True, False),
        ("007", "number", "7", False, True),
        ("b, a", "list", "a, b", True, False),
        ("100,200", "set", "200 and 100", False, True),
    ],
)
def test_a_stated_kind_overrules_the_form_of_the_key(key, kind, text, unstated, stated):
    assert [grade_answer(text, task(key, kind=each)).passed for each in (None, kind)] == [unstated, stated]


def test_a_long_number_is_compared_exactly():
    assert [grade_answer(f"It is {10**17 + n:,}.", task(str(10**17))).passed for n in (0, 1)] == [True, False]


def test_a_list_has_an_order_if_the_question_asks_for_one():
    assert not grade_answer("Rome, Oslo", task("Oslo, Rome", prompt="Name them in alphabetical order.")).passed


def test_a_key_that_is_not_of_its_kind_is_refused(tmp_path):
    with pytest.raises(InputError, match="'soon' cannot be read as a date"):
        loaded(tmp_path, [{"id": "t", "prompt": "?", "answer": {"value": "soon", "kind": "date"}}])


def test_only_a_stated_kind_changes_a_task_s_hash(tmp_path):
    answers = ("7", {"value": "7"}, {"value": "7", "kind": "code"})
    hashes = [task_hash(loaded(tmp_path, [{"id": "t", "prompt": "?", "answer": each}])[0]) for each in answers]
    assert hashes[0] == hashes[1] != hashes[2]


def test_only_the_ends_of_a_huge_reply_are_read():
    pasted = "```\n" + "part,17,42\n" * 100_000 + "```\n"
    assert len(spoken(pasted)) <= HEAD + TAIL + 5
    replies = (f"{pasted}So there are 42.", f"The answer is 42.\n{pasted}", pasted)
    assert [grade_answer(text, task("42")).passed for text in replies] == [True, True, False]


PIECES = "0 7 12 1,5 1e99 3/0 km °C % $ ( ) ** \\boxed{ } = or not A no May 2:30 pm , . : - ``` one half \n"
KEYS = ["12", "5 km", "20 °C", "A", "no", "2024-05-07", "14:30", "7, 12", "A-7", "May Day"]


@given(st.lists(st.sampled_from(PIECES.split(" "))).map(" ".join) | st.text(), st.sampled_from(KEYS))
def test_any_reply_gets_a_reason_and_a_last_declaration_decides(text, key):
    assert grade_answer(text, task(key)).reason.startswith("it ")
    assert grade_answer(f"{text.replace('`', '').replace('~', '')}\n\nFinal answer: {key}", task(key)).passed


def test_gta_s_whitelists_are_graded_by_the_strict_rule(gta_data):
    tasks = [each for each in load_tasks(str(gta_data / "gta-atomic")) if each.answer]
    assert [each.id for each in tasks if not grade_answer(each.chain[-1].text, each).passed] == ["40", "115", "211"]
    assert grade_answer("twelve", tasks[0]).passed == passes_strict("twelve", tasks[0].answer) is False
