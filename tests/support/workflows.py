"""Runs steps on a task of the workflows suite through MCP, and marks what they leave."""

import shutil

from evaluation.scoring.checkpoints import scored_tree
from evaluation.scoring.checks import run_checks
from evaluation.scoring.work import Work
from tests.support.tools import connect


def lay_out(task, workspace):
    workspace.mkdir(parents=True, exist_ok=True)
    for file in task.files:
        (workspace / file.path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file.source, workspace / file.path)
    return workspace


async def replay(task, workspace, steps):
    """The result of each step that calls a tool."""
    async with connect(lay_out(task, workspace), corpus=task.corpus) as tools:
        return [await tools.text(step.tool, **step.arguments) for step in steps if step.tool]


def facts_missed(task, results):
    """What the reference solution rests on, and its tool calls did not give."""
    pairs = zip(task.chain[:-1], ("".join(result.split()) for result in results), strict=True)
    return [fact for step, text in pairs for fact in step.text.splitlines() if "".join(fact.split()) not in text]


def marks_of(task, workspace):
    names = {path.relative_to(workspace).as_posix() for path in workspace.rglob("*") if path.is_file()}
    marks = run_checks(task, Work("", workspace, tuple(sorted(names - {file.path for file in task.files}))))
    assert all(mark.score is not None for mark in marks.values()), marks
    return marks


def lost(task, workspace):
    """The leaves that do not get full marks."""
    return {leaf for leaf, mark in marks_of(task, workspace).items() if mark.score < 10}


def score(task, workspace):
    return scored_tree(task, marks_of(task, workspace)).score
