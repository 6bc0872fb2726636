import pytest

from evaluation.records.conditions import Budget
from evaluation.records.manifest import HarnessEntry
from evaluation.report.commands import cell_command
from tests.support.made_up_runs import manifest_of, trial

GIVEN = {
    "tasks": ("t.yaml",),
    "model": ("openai/x,as=m", "openai/y"),
    "stop-early": (),
    "timeout": ("9",),
    "out": ("o",),
}
RECORD = trial(0, "a", 1, dir="trials/a/m/0-0")


def words(flags, spec="react"):
    entry = HarnessEntry(name="react", budget=Budget(), spec=spec)
    found = cell_command(manifest_of([RECORD], {"a": entry}, flags=flags, suite="/work/t.yaml"), RECORD)
    return found and " ".join(found[2:])


def test_it_keeps_the_settings_of_one_cell():
    assert (
        words(GIVEN | {"harness": ("langgraph", "react,as=a"), "only": ("1,2",)})
        == "--tasks /work/t.yaml --harness react,as=a --model openai/x,as=m --timeout 9"
    )


@pytest.mark.parametrize("named", ["langgraph", "moved.py:run,as=a"])
def test_a_harness_that_the_command_does_not_lead_to_runs_from_its_copy(named):
    found = words(GIVEN | {"harness": (named,)}, "{sources}/moved.py:run")
    assert "--harness {run}/sources/a/moved.py:run,max_model_calls=50,max_tool_calls=100,timeout=1800" in found


def test_there_is_no_command_where_the_run_does_not_say_how():
    assert words({}) is None
    assert words(GIVEN | {"harness": ("a",)}, spec=None) is None
    assert words({"model": ("openai/other",)}) is None
