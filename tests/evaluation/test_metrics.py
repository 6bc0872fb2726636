import asyncio
from pathlib import Path

import numpy as np
import pytest

from evaluation.metrics import CATEGORY_OF, gta_metrics, metrics_by_scenario
from evaluation.records.conditions import Conditions, ScoringEntry
from evaluation.records.grade import Grade
from evaluation.records.manifest import Manifest, TaskEntry
from evaluation.records.trial import Conduct, TrialRecord
from evaluation.scoring.scorer import Scorer, Work
from mcp_tools.server.catalog import all_tools
from tasks.task import Step, Task, Whitelist

OCR, SUM = Step(tool="OCR", arguments={"image": "a.png"}), Step(tool="Calculator", arguments={"expression": "1-3"})
BOX = Step(tool="DrawBox", arguments={"bbox": "(0, 0, 9, 9)"})
ANSWERED = Task(
    id="a", prompt="?", cluster="a", answer=Whitelist(whitelist="-2"), chain=(OCR, OCR, SUM, Step(text="-2"))
)
DRAWN = Task(id="b", prompt="?", cluster="b", chain=(OCR, BOX))
DESCRIBED = Task(id="c", prompt="?", cluster="c", references=("a cat", "a dog"))


def record(task, grade, **fields):
    given = {"harness": "h", "model": "m", "status": "completed", "dir": "", "score": grade and grade.score}
    return TrialRecord(task=task, cluster=task, grade=grade, **given | fields)


def figures(records, tasks=None, **settings):
    manifest = Manifest(created="", tasks=tasks or {}, harnesses={}, models={}, conditions=Conditions(**settings))
    return {name: (round(value, 2), tasks) for name, (value, tasks) in gta_metrics(records, manifest).items()}


def embedding(batches):
    """Any two different texts have a cosine of one half."""

    def embed(texts):
        known = sum(map(len, batches))
        batches.append(texts)
        return [(np.eye(20)[0] + np.eye(20)[known + at]) / 2**0.5 for at in range(1, len(texts) + 1)]

    return embed


async def test_end_to_end_metrics_by_hand():
    batches = []
    scorer = Scorer(ScoringEntry(), embed=embedding(batches))
    failed_box = BOX.model_copy(update={"failed": True, "arguments": {}})
    works = [(ANSWERED, "-2", (OCR, OCR, OCR)), (DRAWN, "", (BOX, failed_box)), (DESCRIBED, "a cow", ())]
    records = [
        record(t.id, (await scorer.score(t, Work(answer, Path(), (), steps))).grade) for t, answer, steps in works
    ]
    assert figures(records) == {
        "AnsAcc": (25, 2),
        "AnsAcc-corrected": (75, 2),
        "AnsAcc-strict": (75, 2),
        "AnsAcc+I": (50, 3),
        "P-F1": (66.67, 2),
        "O-F1": (66.67, 2),
        "L-F1": (0, 2),
    }
    assert [r.grade.solved for r in records] == [True, None, None]
    assert batches == [["a cat", "a cow", "a dog"]]


@pytest.mark.parametrize(("rule", "score"), [("corrected", 1), ("strict", 0)])
async def test_the_answer_rule_decides_the_score_and_no_metric(rule, score):
    task, scorer = ANSWERED.model_copy(update={"chain": (Step(text="-2"),)}), Scorer(ScoringEntry(answer_rule=rule))
    grade = (await scorer.score(task, Work("-2 or 5", Path()))).grade
    assert (grade.score, grade.solved) == (score, bool(score))
    assert figures([record("a", grade)]) == {"AnsAcc": (0, 1), "AnsAcc-corrected": (100, 1), "AnsAcc-strict": (0, 1)}
    assert (await scorer.score_steps(task, [Step(text="-2 or 5")])).grade.score == score


def test_the_strict_figure_is_missing_where_a_trial_was_scored_without_it():
    old, new = Grade(score=1, solved=True, official=1), Grade(score=1, solved=True, official=1, strict=1)
    assert set(figures([record("a", old), record("b", new)])) == {"AnsAcc", "AnsAcc-corrected"}


async def test_texts_are_embedded_once_and_in_batches():
    batches = []
    scorer = Scorer(ScoringEntry(), embed=embedding(batches))
    await asyncio.gather(*(scorer.score(DESCRIBED, Work(f"answer {n % 5}", Path())) for n in range(10)))
    assert list(map(len, batches)) == [3, 4]


async def test_a_failed_embedding_model_or_unknown_calls_give_no_score():
    scorer = Scorer(ScoringEntry(), embed=lambda texts: 1 / 0)
    assert "embedding model" in (await scorer.score(DESCRIBED, Work("a cow", Path()))).error
    assert (await scorer.score(DRAWN, Work("Done.", Path(), steps=None))).grade is None
    assert not (await scorer.score(ANSWERED, Work("-2", Path(), steps=None))).grade.calls


async def test_step_metrics_by_hand():
    predicted = [OCR.model_copy(update={"failed": True}), Step(tool="OCR"), Step(text="No."), Step(text="It is -2")]
    grade = (await Scorer(ScoringEntry()).score_steps(ANSWERED, predicted)).grade
    expected = {"InstAcc": (50, 1), "ToolAcc": (66.67, 1), "ArgAcc": (33.33, 1), "SummAcc": (0, 1)}
    assert figures([record("a", grade)], mode="step") == expected
    assert grade.score == 0.5


def test_a_task_counts_once_however_many_of_its_repeats_are_scored():
    right, wrong = Grade(score=1, solved=True, official=1), Grade(score=0, solved=False, official=0)
    records = [*(record("a", right, repeat=n) for n in range(3)), record("b", wrong), record("c", None)]
    assert figures(records)["AnsAcc"] == (50, 2)
    assert figures(records[-1:]) == {}


def test_workflow_metrics_by_hand():
    good = Grade(score=0.8, solved=True, leaves={"1": 10, "2": 7, "3": 7.5})
    poor = Grade(score=0.2, solved=False, leaves={"1": 2}, spread=3)
    records = [
        record("a", good, scenario="x", cost_usd=1.5, tool_calls=3, conduct=Conduct(tool_errors=1)),
        record("b", poor, scenario="y", cost_usd=0.5, tool_calls=1),
    ]
    tasks = {"a": TaskEntry(hash="", prompt="", kind="checkpoints", cluster="a", tools=("Plot",))}
    assert figures(records, tasks=tasks) == {
        "Root Score": (5, 2),
        "Root SR": (50, 2),
        "Leaf SR": (50, 2),
        "Tool SR": (75, 2),
        "L-SR": (100, 1),
        "Judge spread": (3, 1),
        "Score/Cost": (2.5, 2),
    }
    assert figures(records, scoring=ScoringEntry(threshold=5))["Leaf SR"] == (75, 2)
    assert "Score/Cost" not in figures([records[0], record("b", poor, cost_usd=None)])
    by_scenario = metrics_by_scenario(records, Manifest(created="", tasks={}, harnesses={}, models={}))
    assert {name: each["Root Score"].value for name, each in by_scenario.items()} == pytest.approx({"x": 8, "y": 2})


def test_gta_s_categories_are_those_of_the_tools():
    assert len(CATEGORY_OF) == 38
    assert {name: tool.category[0].upper() for name, tool in all_tools().items() if not tool.addition} == CATEGORY_OF
