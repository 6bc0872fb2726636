"""`diff`: where two trials of a task part."""

import re
import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from evaluation.diff import Aspect, Pair, align
from evaluation.records.events import EVENTS, Event, read_events
from evaluation.records.folder import read_manifest, read_trials, trial_folder
from evaluation.records.trial import TrialRecord
from evaluation.words import listed
from mcp_tools.core.terminal import plain_console
from tasks.errors import InputError

BRIEF = 60
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]")


def run(arguments: Namespace) -> int:
    folder, task = arguments.folder, arguments.task
    read_manifest(folder)
    trials = _having(read_trials(folder), "task", task, str(folder))
    sides = [_having(trials, "harness", label, f"Task {task}") for label in arguments.labels]
    sides = _narrowed(_narrowed(sides, "model", arguments.model), "repeat", arguments.repeat)
    _print_diff(folder, sides[0][0], sides[1][0])
    return 0


def _having(trials: Sequence[TrialRecord], field: str, value: object, whose: str) -> list[TrialRecord]:
    if found := [trial for trial in trials if getattr(trial, field) == value]:
        return found
    there = listed(dict.fromkeys(str(getattr(trial, field)) for trial in trials)) or "none"
    raise InputError(f"{whose} has no trial with {field} {value}: it has {there}.")


def _narrowed(sides: list[list[TrialRecord]], field: str, given: Sequence[Any] | None) -> list[list[TrialRecord]]:
    if not given:
        ours, theirs = ({getattr(trial, field) for trial in side} for side in sides)
        if not (given := sorted(ours & theirs)[:1]):
            raise InputError(f"The two harnesses have no {field} in common on this task: give --{field} for each.")
        if len(ours & theirs) > 1:
            print(f"note: showing {field} {given[0]} of {len(ours & theirs)}; --{field} chooses.", file=sys.stderr)
    if len(given) > 2:
        raise InputError(f"--{field} is given {len(given)} times: give it once, or once for each trial.")
    values = given[0], given[-1]
    return [_having(side, field, value, side[0].harness) for side, value in zip(sides, values, strict=True)]


def _print_diff(folder: Path, a: TrialRecord, b: TrialRecord) -> None:
    """Two harnesses mostly differ in their first request, so it goes on to the first reply or call that differs."""
    console = plain_console(soft_wrap=True)

    def say(line: str = "", style: str | None = None) -> None:
        console.print(_CONTROL.sub(lambda found: repr(found[0])[1:-1], line), style=style)

    def show(pair: Pair, aspect: Aspect, opening: str) -> None:
        alone = "" if pair.a and pair.b else f"only {names[pair.a is None]} makes it"
        say()
        say(f"{opening} at {_place(pair)}: {alone or f'the {aspect} differs'}.", "bold")
        for line in pair.diff(aspect, names):
            say(line, {"-": "red", "+": "green", "@": "dim"}.get(line[0]))

    pairs = align(_events(folder, a), _events(folder, b))
    names = _name(a, b), _name(b, a)
    say(f"Task {a.task}", "bold")
    for sign, trial in zip("-+", (a, b), strict=True):
        score = "no score" if trial.score is None else f"score {100 * trial.score:.0f}"
        say(f"{sign} {trial.harness} on {trial.model}, repeat {trial.repeat}: {trial.status}, {score}")
    parted = False
    for pair in pairs:
        differences = pair.differences()
        acts = [aspect for aspect in differences if aspect != "request"]
        if "request" in differences and pair.a and pair.b and not parted:
            show(pair, "request", "They part")
            parted = True
        if acts:
            show(pair, acts[0], "They first act differently" if parted else "They part")
            return
        say(f"{'~' if differences else '='} {_place(pair)}: {_brief(pair)}")
    say()
    say("Every reply and tool call is the same." if parted else "Every call is the same.", "bold")
    if a.answer != b.answer:
        say("Their answers differ.", "bold")
        say(f"-{a.answer}", "red")
        say(f"+{b.answer}", "green")


def _events(folder: Path, trial: TrialRecord) -> list[Event]:
    own = trial_folder(folder, trial.dir)
    if not (own / EVENTS).exists():
        raise InputError(f"The trial of {trial.harness} has no trace: {own / EVENTS} is not there.")
    try:
        return read_events(own)
    except (OSError, ValueError):
        raise InputError(f"{own / EVENTS} is damaged, or cannot be read.") from None


def _name(trial: TrialRecord, other: TrialRecord) -> str:
    model = f" on {trial.model}" if trial.model != other.model else ""
    return f"{trial.harness}{model}{f', repeat {trial.repeat}' if trial.repeat != other.repeat else ''}"


def _place(pair: Pair) -> str:
    return f"{'tool' if 'call' in pair.step.spans else 'model'} call {pair.step.name}"


def _brief(pair: Pair) -> str:
    acts = (pair.texts(aspect)[0] for aspect in pair.step.spans if aspect != "request")
    return "  ".join(_shortened(text.removeprefix("[assistant]")) for text in acts)


def _shortened(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= BRIEF else f"{line[: BRIEF - 3]}..."
