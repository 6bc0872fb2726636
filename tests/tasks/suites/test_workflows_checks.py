"""The suite's checks take right work in any layout, and turn away wrong work."""

import re
from datetime import date, timedelta
from functools import cache

import pytest

from tasks.load import load_tasks
from tasks.suites.workflows.templates import TEMPLATES
from tests.support import workflow_layouts
from tests.support.workflows import lay_out, lost, replay, score

each_template = pytest.mark.parametrize("name", TEMPLATES)


@cache
def task_of(name):
    return load_tasks(f"workflows,templates={name}")[0]


def expected(task):
    """Each leaf that holds a value, with that value and a wrong one."""
    for leaf in task.leaves():
        check = leaf.check
        if check.number:
            yield leaf.id, check.number.value, wrong(check.number.value)
        elif check.choice:
            yield leaf.id, check.choice.value[0], check.choice.rivals[-1][0]
        elif check.cells:
            values = [cell.value[0] if isinstance(cell.value, tuple) else cell.value for cell in check.cells]
            spoiled = [*values[:-1], wrong(values[-1])]
            yield (leaf.id, values, spoiled) if len(values) > 1 else (leaf.id, values[0], spoiled[0])
        elif notes := check.arguments.get("notes"):
            yield leaf.id, notes, [note + 1 for note in notes]
        elif check.file.endswith((".png", ".mp4")) and check.without:
            yield leaf.id, check.text[0][0], check.without[0]


def wrong(value):
    if not isinstance(value, str):
        return value + 1
    return str(date.fromisoformat(value) + timedelta(1)) if re.fullmatch(r"[\d-]{10}", value) else "Unknown"


def deliver(task, workspace, files):
    lay_out(task, workspace)
    for name, content in files.items():
        (workspace / name).write_bytes(content)
    return workspace


def laid_out_otherwise(task, workspace, **changes):
    values = {leaf: right for leaf, right, _ in expected(task)} | changes
    return deliver(task, workspace, getattr(workflow_layouts, task.cluster.replace("-", "_"))(task, values))


@each_template
async def test_the_tools_give_the_facts_and_the_reference_solution_scores_ten(name, tmp_path):
    task = task_of(name)
    results = await replay(task, tmp_path, task.chain)
    for step, result in zip(task.chain, results, strict=False):
        for fact in step.text.splitlines():
            assert "".join(fact.split()) in "".join(result.split()), step.tool
    assert {step.tool for step in task.chain} - {None} <= set(task.tools)
    assert score(task, tmp_path) == 10


@each_template
def test_a_right_deliverable_in_another_layout_loses_nothing(name, tmp_path):
    assert lost(task_of(name), laid_out_otherwise(task_of(name), tmp_path)) == set()


@each_template
def test_one_wrong_value_loses_that_checkpoint(name, tmp_path):
    task = task_of(name)
    cases = list(expected(task))
    assert cases
    # Reading a picture takes a second.
    for leaf, _, value in cases[-1:] if name == "event-poster" else cases:
        assert lost(task, laid_out_otherwise(task, tmp_path / leaf, **{leaf: value})) == {leaf}
