"""The work of `reproduce`: a bundle's harnesses, tools and scoring run again, and are held against its scores."""

import math
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from evaluation.records.folder import read_manifest, read_trials
from evaluation.records.trial import TrialRecord
from evaluation.summary.build import summarize
from harnesses.runner.comparison import run_comparison
from harnesses.runner.interruption import Interruption
from harnesses.runner.run import Finished, Watcher, resume_advice
from harnesses.storage.bundle import KEPT, STUDY, Bundle
from harnesses.storage.reproduction_folder import mark_finished
from harnesses.storage.room import FolderFailed
from harnesses.storage.run_folder import RunFolder
from harnesses.study.config import StudyConfig
from harnesses.workers.machines import ThisMachine


@dataclass(frozen=True)
class Reproduced:
    finished: Finished
    made_by: str
    trials: int
    verdicts: int
    difference: str | None
    """The first score or verdict that is not the bundle's."""


def reproduce(
    bundle: Bundle,
    out: Path,
    more: dict[str, object],
    watcher: Watcher,
    interruption: Interruption,
    machine: ThisMachine,
) -> Reproduced:
    """`out` must have been claimed. `more` are settings of `compare` that a bundle cannot hold."""
    manifest, records = read_manifest(bundle.folder), read_trials(bundle.folder)
    settings = {"config": bundle.folder / STUDY, "replay": bundle.folder, "replay_only": True, "out": out}
    # A run that was stopped, or put together from several commands, holds only a part of its grid.
    keys = frozenset(record.key for record in records)
    finished = run_comparison(StudyConfig.read(settings | more), watcher, interruption, machine, exactly=keys)
    try:
        _keep(bundle, out)
    except OSError as error:
        raise FolderFailed(f"The bundle cannot be copied into {out}. Make room, and {resume_advice(out)}") from error
    mark_finished(out)
    scored = [record for record in records if record.score is not None]

    def differences() -> Iterator[str]:
        again = {record.key: record for record in read_trials(out)}
        for old in scored:
            new = again.get(old.key)
            if not new or not _same(old.score, new.score):
                trial = f"{old.harness} on task {old.task} ({old.model}, repeat {old.repeat})"
                yield f"{trial} has {old.score:g} in the bundle, and here {_shown(new)}"
        # A trial that has no score in the bundle stays without one.
        same_trials = [again.get(old.key, old) if old.score is not None else old for old in records]
        now = {(each.model, each.a, each.b): each for each in summarize(same_trials, manifest).comparisons}
        for stated in bundle.verdicts:
            verdict = now.get((stated.model, stated.a, stated.b))
            if not verdict or verdict.winner != stated.winner or not _same(stated.diff, verdict.diff):
                yield f'The bundle says "{stated.verdict}", and here it is "{verdict.verdict if verdict else ""}"'

    return Reproduced(finished, bundle.made_by, len(scored), len(bundle.verdicts), next(differences(), None))


def _keep(bundle: Bundle, out: Path) -> None:
    """Later commands find the run's tasks in this copy, once the unpacked bundle is gone."""
    kept = out.resolve() / KEPT
    shutil.copytree(bundle.folder, kept, ignore=shutil.ignore_patterns("__pycache__"), dirs_exist_ok=True)
    shutil.rmtree(kept / "cache", ignore_errors=True)
    manifest, unpacked = read_manifest(out), bundle.folder.resolve()
    if manifest.suite and (suite := Path(manifest.suite)).is_relative_to(unpacked):
        with RunFolder.locked(out) as folder:
            folder.begin(manifest.model_copy(update={"suite": str(kept / suite.relative_to(unpacked))}))


def _shown(record: TrialRecord | None) -> str:
    if not record:
        return "no score (it did not run)"
    return f"no score ({record.error})" if record.score is None else f"{record.score:g}"


def _same(a: float | None, b: float | None) -> bool:
    return a is b if a is None or b is None else math.isclose(a, b, abs_tol=1e-6)
