import pytest

from evaluation.records.conditions import Budget
from harnesses.api import InputError, compare
from harnesses.study.arms import chosen_arms
from harnesses.study.config import StudyConfig
from tests.support.model_server import ModelServer
from tests.support.runs import sums, write

PARTS = """
from harnesses import Message

async def run(trial, arithmetic: bool = True, greeting: bool = True, verbose: bool = False, tries: int = 1):
    await trial.chat([Message.user(trial.prompt)])
    if greeting:
        await trial.chat([Message.user("Say hello.")])
    return str(eval(trial.prompt.removeprefix("Compute"))) if arithmetic else "I cannot."
"""


def arms(**settings):
    return {choice.label: choice for choice in chosen_arms(StudyConfig.read(settings), Budget(), None)[0]}


def test_vary_makes_arms_of_the_harnesses_that_have_the_option():
    made = arms(harness=["react", "noop", "feedback"], vary=["turns=2,5", "inner.protocol=text"])
    assert list(made) == [
        "react,turns=2",
        "react,turns=5",
        "noop",
        "feedback,turns=2,inner.protocol=text",
        "feedback,turns=5,inner.protocol=text",
    ]
    assert [choice.budget.max_model_calls for choice in arms(harness="noop", vary="max-model-calls=1,9").values()] == [
        1,
        9,
    ]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"vary": "turn=1,2"}, "Did you mean turns"),
        ({"vary": "turns"}, "write an option and its values"),
        ({"vary": "timeout=1,-1"}, "greater than 0"),
        ({"harness": "react,turns=1", "vary": "turns=2,3"}, "already sets it"),
        ({"harness": "react", "ablate": "raect"}, "Did you mean react"),
        ({"ablate": "react"}, "has no parts"),
    ],
)
def test_a_mistake_is_named(settings, message):
    with pytest.raises(InputError, match=message):
        arms(**settings)


def test_an_ablation_tells_the_useful_part_from_the_useless_one(tmp_path):
    agent = write(tmp_path / "parts.py", PARTS)
    with ModelServer() as server:
        results = compare(
            tasks=sums(tmp_path, 12),
            harness=f"{agent}:run,as=mine",
            ablate="mine",
            model=server.spec(),
            out=tmp_path / "run",
        )
    assert len(server.requests) == 12 * 2, "the arms asked nothing that the whole harness had not"
    (ablation,) = results.summary["ablations"]
    assert [(part["name"], part["finding"], part["tokens"]["diff"]) for part in ablation["parts"]] == [
        ("arithmetic", "helps", 0),
        ("greeting", "changed no score", 110),
    ]
