"""The pure parts of `improve`: the split, the race, and reading and screening a proposal."""

import pytest

from evaluation.statistics import ALPHA
from harnesses.improve.proposer import fenced
from harnesses.improve.quoting import AnswerQuotes
from harnesses.improve.seal import detectable_gain, level_of, split_tasks
from tasks.errors import InputError
from tasks.task import Task, Whitelist
from tests.support.searches import searched


def tasks(*splits, size=1):
    return [Task(id=f"t{n}", prompt="Do it.", cluster=f"c{n // size}", split=name) for n, name in enumerate(splits)]


def sizes(splits):
    return [len(ids) for _, ids in splits]


def test_the_seed_deals_whole_clusters_whatever_their_order():
    suite = tasks(*[None] * 72, size=3)
    splits = split_tasks(suite, 1)
    assert sizes(splits) == [12, 24, 36]
    assert all(len({int(name[1:]) // 3 for name in ids}) == len(ids) / 3 for _, ids in splits)
    assert set(split_tasks(suite[::-1], 1).test) == set(splits.test) != set(split_tasks(suite, 2).test)


@pytest.mark.parametrize(
    ("named", "expected"),
    [
        (["Train", "dev", "TEST", None], [12, 6, 6]),
        (["train", "test"], [2, 4, 6]),
        ([None, "test"], [2, 4, 6]),
        (["validation", "test"], [2, 4, 6]),
        (["train", "validation"], [6, 2, 4]),
        (["train"], [1, 2, 3]),
        (["validation"], [1, 2, 3]),
    ],
)
def test_tasks_keep_their_own_split_and_a_missing_one_is_drawn(named, expected):
    suite = tasks(*named * 6)
    splits = split_tasks(suite, 0)
    assert sizes(splits) == expected
    assert {task.id for task in suite if task.split in ("test", "TEST")} <= set(splits.test)


def test_a_split_that_would_break_the_seal_is_refused():
    with pytest.raises(InputError, match="c0 has tasks in both train and test"):
        split_tasks(tasks("train", "test", size=2), 0)
    with pytest.raises(InputError, match="Every task is in the split test"):
        split_tasks(tasks("test", "test"), 0)


def test_what_the_test_can_detect_goes_by_its_clusters():
    assert detectable_gain([str(n) for n in range(150)], ALPHA) == pytest.approx(0.162, abs=0.001)
    with pytest.raises(InputError, match="at least 6 independent tasks"):
        detectable_gain([str(n % 5) for n in range(150)], ALPHA)


def test_all_openings_together_stay_within_the_level():
    assert level_of(1) == ALPHA
    assert sum(level_of(opening) / 2 for opening in range(1, 30)) < ALPHA


def test_the_race_finds_a_planted_gain_in_far_fewer_trials_than_a_full_grid():
    runs = [searched(seed, 0.2) for seed in range(40)]
    assert sum(run.found for run in runs) >= 32
    assert sum(run.calls for run in runs) / 40 < 21 * 100 * 0.6


@pytest.mark.parametrize("most", [16, 50, 120, 400])
def test_the_race_keeps_to_its_room(most):
    assert all(0 < searched(seed, 0.2, most).calls <= most for seed in range(10))


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        ("Here:\n```markdown\nBe calm.\n```\nDone.", "Be calm."),
        ("Old:\n```\nA\n```\nNew:\r\n```\r\nB\r\n```", "B"),
        ("```\nRun\n```sh\nls\n```\nfirst.\n```", "Run\n```sh\nls\n```\nfirst."),
        ("````\nA\n```\nb\n```\n````", "A\n```\nb\n```"),
        ("```\nCut off", None),
        ("No block.", None),
    ],
)
def test_the_new_text_is_the_last_whole_block(reply, text):
    assert fenced(reply) == text


ASKED = {
    "What did the Rhine ferry earn in the first week of May?": "1234.5",
    "Which city is the capital of Norway?": "Oslo",
    **{f"Question {answer}?": answer for answer in ("table", "17", "23", "3", "yes")},
    **{f"Is review {n} kind?": "Positive" for n in range(4)},
}


@pytest.mark.parametrize(
    ("text", "quotes"),
    [
        ("For ferries, say 1,234.5.", True),
        ("If in doubt, it is Oslo.", True),
        ("Try table, 17 or 23.", True),
        ("Asked what the Rhine ferry earn in the first week, guess.", True),
        ("1. Read the table.\n2. Check 3 times.\n3. Say yes or Positive, in 100 words.", False),
    ],
)
def test_a_text_that_quotes_tasks_is_told_from_advice(text, quotes):
    suite = [
        Task(id=prompt, prompt=prompt, cluster=prompt, answer=Whitelist(whitelist=[[answer]]))
        for prompt, answer in ASKED.items()
    ]
    assert AnswerQuotes(suite).in_text(text, "") == quotes
    assert not AnswerQuotes(suite).in_text(f"{text} Be calm.", text)
