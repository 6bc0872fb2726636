"""`why`, and what it returns."""

import subprocess
import sys
import tempfile
from collections.abc import Collection, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from evaluation.patterns import BUILT_IN, Pattern, Shown, TrialTrace, patterns_in
from evaluation.patterns.counts import PatternCount
from evaluation.patterns.reading import trace_of
from evaluation.records.events import read_events
from evaluation.records.folder import read_manifest, read_trials, trial_folder
from evaluation.records.forks import Decisive
from evaluation.report.traces import shown_patterns
from evaluation.summary.blocks import Block
from evaluation.summary.build import samples_by_cell
from evaluation.summary.losses import rank_patterns
from evaluation.summary.sections.forks import decisive_steps
from evaluation.summary.sections.why import in_full
from evaluation.words import shortened
from harnesses.api.results import Displayed
from harnesses.loading.find import import_place
from harnesses.runner.interruption import in_foreground
from harnesses.storage.bundle import Bundle
from harnesses.study.fork_config import ForkConfig
from harnesses.study.values import checked
from mcp_tools.core.flags import dashed
from mcp_tools.core.terminal import plain_console
from tasks.errors import InputError, suggest


class Reasons(Displayed):
    def __init__(self, _counts: Sequence[PatternCount], _searched: Sequence[Decisive] | None = None) -> None:
        self._counts = _counts
        self._searched = _searched

    @property
    def patterns(self) -> list[dict[str, Any]]:
        """The highest ranked first."""
        return [count.model_dump(mode="json") for count in self._counts]

    @property
    def decisive(self) -> list[dict[str, Any]]:
        """With `fork`, what the search found for each unsolved trial."""
        return [found.model_dump(mode="json") for found in self._searched or ()]

    @property
    def json(self) -> dict[str, Any]:
        """What `why --json` prints."""
        return {"patterns": self.patterns} | ({} if self._searched is None else {"decisive": self.decisive})

    def blocks(self) -> list[Block]:
        return list(in_full(self._counts) if self._searched is None else decisive_steps(self._searched))


def why(
    folder: str | PathLike[str],
    *,
    harness: str | None = None,
    against: str | None = None,
    model: str | None = None,
    pattern: Pattern | str | Sequence[Pattern | str] = (),
    fork: bool = False,
    quiet: bool = False,
    **settings: Any,
) -> Reasons:
    """The patterns that go with the tasks that each harness lost, in a run folder or a bundle. Raises InputError.

    `fork` also searches for decisive steps, with the flags of `--fork` as `settings`; `--with` is `with_`. Its cost
    and progress go to standard error, unless `quiet`.
    """
    path = Path(folder).expanduser()
    forks = checked(ForkConfig, {"with_" if name == "with" else name: value for name, value in settings.items()})
    if fork and not harness:
        raise InputError("--fork needs --harness LABEL: the harness whose unsolved trials are searched.")
    if not fork and forks.model_fields_set:
        raise InputError(f"--{dashed(min(forks.model_fields_set))} needs --fork.")
    own = list(map(_pattern, [pattern] if isinstance(pattern, str) or callable(pattern) else pattern))
    if path.is_file() and path.suffix == ".zip":
        if fork:
            raise InputError(f"--fork needs a run folder, and {path} is a bundle: `reproduce` makes one of it.")
        with tempfile.TemporaryDirectory(prefix="gta-why-") as scratch:
            run = _reproduced(path, Path(scratch, "run"))
            return why(run, harness=harness, against=against, model=model, pattern=own)
    manifest, trials = read_manifest(path), read_trials(path)
    grid = samples_by_cell(trials, manifest, manifest.analysis)
    _check("model", model, dict.fromkeys(each for _, each in grid))
    for label in (harness, against):
        _check("harness", label, dict.fromkeys(each for each, on in grid if model in (None, on)))
    if harness and harness == against:
        raise InputError(f"--harness and --against both name {harness}: name two harnesses.")
    shown = shown_patterns(path, manifest, trials)
    for trial in trials if own else ():
        events = read_events(trial_folder(path, trial.dir))
        shown[trial.key] |= _found_by(own, trace_of(path, manifest, trial, events))
    counts = rank_patterns(grid, shown, against, [*own, *BUILT_IN])
    chosen = [each for each in counts if harness in (None, each.harness) and model in (None, each.model)]
    if not (fork and harness):
        return Reasons(chosen)
    from harnesses.runner.bisection import find_decisive

    say = partial(plain_console(stderr=True, quiet=quiet, force_jupyter=False).print, soft_wrap=True)
    return Reasons(chosen, in_foreground(partial(find_decisive, path, harness, model, forks, say)))


def _check(kind: str, label: str | None, known: Collection[str]) -> None:
    if label is not None and label not in known:
        raise InputError(f"The run has no trial of the {kind} {label}. {suggest(label, known)}")


def _pattern(given: Pattern | str) -> Pattern:
    found: Any = given
    if isinstance(given, str):
        place, colon, name = given.rpartition(":")
        found = getattr(import_place(place, Path.cwd(), given), name, None) if colon else None
    if not (callable(found) and getattr(found, "__name__", "").isidentifier()):
        raise InputError(f"{given} is no pattern. Write `def name(trace)` in a file, and give it as FILE.py:name.")
    if any(found.__name__ == each.__name__ for each in BUILT_IN):
        raise InputError(f"{found.__name__} is the name of a built-in pattern: give yours another.")
    return found  # type: ignore[no-any-return]


def _found_by(own: Sequence[Pattern], trace: TrialTrace) -> Shown:
    shown: Shown = {}
    for pattern in own:
        try:
            shown |= patterns_in(trace, [pattern])
            if not isinstance(step := shown.get(pattern.__name__, 0), int):
                raise TypeError(f"it gave {step!r:.60}, and not a step, True, False or None")
        except Exception as error:
            cause = shortened(f"{type(error).__name__}: {error}")
            raise InputError(f"The pattern {pattern.__name__} failed on {trace.record.dir}: {cause}") from error
    return shown


def _reproduced(bundle: Path, out: Path) -> Path:
    """A bundle holds no traces, so its trials run again, confined and with no model."""
    Bundle(bundle)  # Refuses that of a search.
    command = [sys.executable, "-P", "-m", "harnesses", "reproduce", "--out", str(out), "--", str(bundle)]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        said = done.stderr.strip().rpartition("\n")[2].removeprefix("error: ")
        raise InputError(f"`reproduce` failed on {bundle}, which holds no traces of its own: {said}")
    return out
