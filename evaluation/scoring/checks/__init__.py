"""Programmatic checks. Their reasons are shown to agents as feedback, so only a function's or a command's
may tell what was expected.
"""

import filecmp
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

from evaluation.scoring.checkpoints import Mark
from evaluation.scoring.checks.command import command_fault
from evaluation.scoring.checks.deliverable import Deliverable, find_deliverable
from evaluation.scoring.checks.outline import OutlineTable
from evaluation.scoring.checks.state import state_fault
from evaluation.scoring.checks.values import cell_fault, choice_fault, number_fault
from evaluation.scoring.work import Work
from mcp_tools.core.errors import OverLimit, ToolError
from tasks.check import Check, JudgeQuestion
from tasks.fields import Groups
from tasks.matching.phrases import has, spans
from tasks.task import Task
from tasks.text import plain

__all__ = ["Deliverable", "check_function", "marks_for_no_work", "run_checks"]

_QUOTED_WORDS = 6
_MOSTLY = 0.7


def run_checks(task: Task, work: Work) -> dict[str, Mark]:
    """Mark the leaves that have a check. It blocks, and reads each file once."""
    marks = _marks(task, work)
    if work.finished or not task.environment:
        return marks
    # Leaving the state alone is a decision only in a trial that ran to its end, or that did some of the work.
    on_state = [leaf.id for leaf in task.leaves() if leaf.check and task.needs_state(leaf.check)]
    idle = marks_for_no_work(task)
    if any((marks[name].score or 0) > (idle[name].score or 0) for name in on_state):
        return marks
    unearned = Mark(0, "The trial did not finish, and the state meets this check with no work.")
    return marks | {name: unearned for name in on_state if marks[name].score}


def marks_for_no_work(task: Task) -> dict[str, Mark]:
    """What the checks give a trial that hands in nothing and leaves the state untouched."""
    with tempfile.TemporaryDirectory() as scratch:
        workspace, state = Path(scratch, "workspace"), Path(scratch, "state")
        workspace.mkdir()
        state.mkdir()
        if task.environment and task.environment.state:
            shutil.copytree(task.environment.state, state, dirs_exist_ok=True)
        return _marks(task, Work("", workspace, state=state if task.environment else None))


def _marks(task: Task, work: Work) -> dict[str, Mark]:
    @cache
    def opened(name: str | None) -> Deliverable | ToolError:
        """The deliverable, or why it does not count."""
        deliverable = Deliverable(name, work, task)
        try:
            deliverable.open()
        except ToolError as error:
            return error
        return deliverable

    def mark(check: Check) -> Mark:
        if task.environment and task.needs_state(check):
            if not work.state or task.environment.has_lost(work.state):
                return Mark(None, "It needs the state that the trial left, and that is not at hand.")
            for wanted in check.state:
                if fault := state_fault(wanted, work.state, task.environment.state):
                    return Mark(0, f"In the state, {wanted.file} {fault}.")
        if check.run and (fault := command_fault(check, task, work)):
            return Mark(0, fault)
        name = check.file and find_deliverable(check.file, work)
        if check.file and not name:
            return Mark(0, "The file that was asked for is missing.")
        if isinstance(found := opened(name), ToolError):
            raise found
        # A function decides for itself: picking one of the given files may be the task.
        if found.path and not check.python and any(filecmp.cmp(found.path, f.source, False) for f in task.files):
            return Mark(0, f"{name} is only a copy of a file that came with the task.")
        return _mark(check, found, task.prompt)

    marks = {}
    for leaf in task.leaves():
        if leaf.check:
            try:
                marks[leaf.id] = mark(leaf.check)
            except OverLimit as error:
                # The work may be right, so a limit of the scorer leaves the leaf unscored.
                marks[leaf.id] = Mark(None, str(error))
            except ToolError as error:
                marks[leaf.id] = Mark(0, str(error))
            except (Exception, SystemExit) as error:
                # The check is at fault and not the work, so the leaf stays unscored.
                marks[leaf.id] = Mark(None, f"Its check raised {type(error).__name__}: {error}")
    folders = re.compile("|".join(re.escape(f"{folder}/") for folder in (work.workspace, work.state) if folder))
    return {name: mark._replace(reason=folders.sub("", mark.reason)) for name, mark in marks.items()}


def _mark(check: Check, deliverable: Deliverable, prompt: str) -> Mark:
    if fault := next(filter(None, _faults(check, deliverable, prompt)), None):
        return Mark(0, f"{deliverable.name} {fault}.")
    if not check.python:
        return Mark(10, "The check holds.")
    result = check_function(check.python)(deliverable, **check.arguments)
    if isinstance(result, JudgeQuestion):
        return Mark(None, "Its check needs a judge: give it `judged: true`, and pass --judge MODEL.", question=result)
    share, reason = result if isinstance(result, tuple) else (result, None)
    if isinstance(share, str) or share is None or not 0 <= share <= 1:
        raise TypeError(f"it must return True, False or a share from 0 to 1, not {share!r}")
    subject = "The work" if deliverable.state and not deliverable.path else deliverable.name
    usual = "The check holds." if share == 1 else f"{subject} does not meet this requirement."
    return Mark(10 * float(share), str(reason or usual))


def _faults(check: Check, deliverable: Deliverable, prompt: str) -> Iterator[str | None]:
    measures: dict[str, tuple[str, Callable[[], float]]] = {
        "pages": ("number of pages", lambda: deliverable.pages),
        "slides": ("number of slides", lambda: deliverable.pages),
        "images": ("number of images", lambda: deliverable.images),
        "width": ("width", lambda: deliverable.size[0]),
        "height": ("height", lambda: deliverable.size[1]),
        "duration": ("duration", lambda: deliverable.duration),
        "words": ("number of words", lambda: len(re.findall(r"\S*\w\S*", deliverable.text))),
        "rows": ("number of table rows", lambda: max((len(rows) - 1 for rows in deliverable.tables), default=0)),
    }
    for name, (what, measure) in measures.items():
        if (allowed := getattr(check, name)) and measure() not in allowed:
            yield f"does not have the required {what}"
    if not any(
        (check.text, check.without, check.order, check.headings, check.number, check.choice, check.cells, check.words)
    ):
        return
    text, outline = deliverable.text, deliverable.outline
    if not text:
        yield "holds no text"
    if _repeats(text, plain(prompt)):
        yield "only repeats the request"
    if not all(has(text, group) for group in check.text):
        yield "lacks something that it must say"
    if has(text, check.without):
        yield "says something that it must not"
    if not all(any(has(heading, group) for heading in outline.headings) for group in check.headings):
        yield "lacks a required heading"
    if check.order and not any(_in_order(part, check.order) for part in _parts(deliverable)):
        yield "does not give these in the required order"
    if check.number:
        yield number_fault(outline, text, check.number)
    if check.choice:
        yield choice_fault(outline, check.choice)
    yield from (cell_fault(outline, text, cell) for cell in check.cells)


def _repeats(text: str, prompt: str) -> bool:
    """Whether the text is most of the prompt, and little else."""

    def runs(some: str) -> set[tuple[str, ...]]:
        words = re.findall(r"\w+", some.lower())
        return set(zip(*(words[start:] for start in range(_QUOTED_WORDS)), strict=False))

    said, asked = runs(text), runs(prompt)
    return len(said & asked) > _MOSTLY * max(len(said), len(asked))


def _parts(deliverable: Deliverable) -> Iterator[str]:
    """The whole, each table and each section: a summary may name things in another order than the ranking does."""
    yield deliverable.text
    sections: dict[str, list[str]] = {}
    for block in deliverable.outline.blocks:
        if isinstance(block, OutlineTable):
            yield "\n".join(" | ".join(row) for row in block.rows)
        else:
            sections.setdefault(block.under.partition("\n")[0], []).append(block.text)
    yield from map("\n".join, sections.values())


def _in_order(text: str, groups: Groups) -> bool:
    """By first mention, so that repeating a list does not give every order."""
    firsts = [min(spans(text, group), default=None) for group in groups]
    return None not in firsts and firsts == sorted(filter(None, firsts))


@cache
def check_function(target: str) -> Callable[..., Any]:
    """The function that a check's `python` names."""
    place, _, name = target.rpartition(":")
    function: Callable[..., Any] = getattr(_module(place), name)
    return function


@cache
def _module(place: str) -> Any:
    if not place.endswith(".py"):
        return import_module(place)
    spec = spec_from_file_location(f"_checks_{abs(hash(place))}", place)
    assert spec
    assert spec.loader
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
