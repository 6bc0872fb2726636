from pathlib import Path

import pytest

from evaluation.records.folder import read_trials
from harnesses.cli import main
from tests.support.made_up_runs import trial, write_run
from tests.support.traces import ADD, PARTINGS, READ, USUAL, trace, write_trace


@pytest.fixture
def diff(tmp_path, capsys):
    traces = {label: events for label, (events, _) in PARTINGS.items()}
    traces |= {"usual": USUAL, "both": trace([READ, ADD], "\x1b[2J17", system="Be kind.")}
    trials = [(trial("t", label, 1), events) for label, events in traces.items()]
    trials.append((trial("t", "usual", 0, repeat=1), traces["reply"]))
    for record, events in trials:
        write_trace(tmp_path, record, events)
    write_run(tmp_path, [*(record for record, _ in trials), trial("t", "imported", 1)])
    return lambda *words: (main(["diff", str(tmp_path), *words]), "".join(capsys.readouterr()))


def test_it_prints_the_steps_in_common_and_then_the_difference(diff):
    status, text = diff("t", "usual", "reply")
    assert status == 0
    assert "= tool call 1.1: OCR" in text
    assert "They part at model call 2: the reply differs." in text
    assert text.endswith("-16.8\n+17\n")
    assert "Every call is the same" in diff("t", "usual", "same")[1]
    assert "model call 3: only longer makes it" in diff("t", "usual", "longer")[1]
    assert "+++ usual, repeat 1" in diff("t", "usual", "usual", "--repeat", "0", "--repeat", "1")[1]


def test_after_different_prompts_it_finds_the_first_different_act(diff):
    _, text = diff("t", "usual", "both")
    assert "-Be brief.\n+Be kind." in text
    assert "They first act differently at model call 2" in text
    assert "+\\x1b[2J17" in text


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("x usual same", "no trial with task x: it has t."),
        ("t usual x", "no trial with harness x"),
        ("t usual same --repeat 1", "same has no trial with repeat 1: it has 0."),
        ("t usual imported", "has no trace"),
    ],
)
def test_what_is_not_there_is_named(diff, words, cause):
    status, text = diff(*words.split())
    assert status == 2
    assert cause in text


def test_it_reads_a_released_run(capsys):
    run = Path(__file__).parents[2] / "release/built_in_run/run"
    first, *others = read_trials(run)
    other = next(each for each in others if each.task == first.task and each.harness != first.harness)
    assert main(["diff", str(run), first.task, first.harness, other.harness]) == 0
    assert "model call 1" in capsys.readouterr().out
