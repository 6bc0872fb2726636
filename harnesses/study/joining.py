"""Several run folders as one run, where their trials can be compared."""

import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from evaluation.records.conditions import Analysis
from evaluation.records.faults import clean_label
from evaluation.records.folder import MANIFEST, TRIALS, read_manifest, read_trials, trial_folder
from evaluation.records.manifest import Manifest
from evaluation.records.trial import TrialRecord
from evaluation.words import counted
from harnesses.storage.run_folder import is_being_written, trial_dir
from harnesses.storage.workspace import clone
from harnesses.study.resume import ExistingRun, Incomparable, changes_in
from mcp_tools.core.writing import replacing_folder, write_whole
from tasks.errors import InputError, note


class StoredRun(NamedTuple):
    folder: Path
    manifest: Manifest
    trials: list[TrialRecord]


class JoinedRuns(NamedTuple):
    manifest: Manifest
    trials: list[TrialRecord]
    origins: list[Path]
    """The folder of each trial, in the run that it comes from."""

    def write(self, out: Path) -> None:
        if out.exists() and (not out.is_dir() or any(out.iterdir())):
            raise InputError(f"--out {out} is not empty: choose a new folder.")
        with replacing_folder(out) as draft:
            write_whole(draft / MANIFEST, self.manifest.model_dump_json(indent=2).encode() + b"\n")
            write_whole(draft / TRIALS, "".join(f"{trial.model_dump_json()}\n" for trial in self.trials).encode())
            for trial, origin in zip(self.trials, self.origins, strict=True):
                if origin.is_dir():
                    shutil.copytree(origin, draft / trial.dir, symlinks=True, copy_function=_clone)


def _clone(source: str, target: str) -> None:
    clone(Path(source), Path(target))


def join_runs(folders: Sequence[Path]) -> JoinedRuns:
    """The tasks and the repeats that all of them have. Raises InputError where anything but harnesses differs."""
    if len({folder.resolve() for folder in folders}) < len(folders):
        raise InputError("A run folder is named twice, and its trials would count twice.")
    runs = list(_labelled_apart([_read(folder) for folder in folders]))
    for number, run in enumerate(runs):
        for earlier in runs[:number]:
            _check_agreement(earlier, run)
    manifests = [run.manifest for run in runs]
    tasks = {name: task for name, task in manifests[0].tasks.items() if all(name in each.tasks for each in manifests)}
    if not tasks:
        raise InputError("These runs have no task in common.")
    repeats = min(each.repeats for each in manifests)
    kept = [(run, each) for run in runs for each in run.trials if each.task in tasks and each.repeat < repeats]
    if left_out := sum(len(run.trials) for run in runs) - len(kept):
        shared = f"{counted(len(tasks), 'task')} and {counted(repeats, 'repeat')}"
        note(f"Only the {shared} that every run has are compared, which leaves out {counted(left_out, 'trial')}.")
    united = {
        field: {name: value for each in manifests for name, value in getattr(each, field).items()}
        for field in ("harnesses", "models", "weights", "served_as", "tools", "server_sources")
    }
    manifest = manifests[0].model_copy(
        update={**united, "tasks": tasks, "repeats": repeats, "flags": {}, "analysis": Analysis()}
    )
    trials = [trial.model_copy(update={"dir": trial_dir(trial.key)}) for _, trial in kept]
    return JoinedRuns(manifest, trials, [trial_folder(run.folder, trial.dir) for run, trial in kept])


def _read(folder: Path) -> StoredRun:
    manifest = read_manifest(folder)
    if is_being_written(folder):
        raise InputError(f"{folder} is still running: wait for it, or follow it with `report {folder} --watch`.")
    if manifest.analysis.stop_early:
        raise InputError(
            f"{folder} ran with --stop-early, so its scores chose which tasks it has. "
            "Add the other harnesses to that run with `compare`, or run it again without the flag."
        )
    if not (trials := read_trials(folder)):
        raise InputError(f"{folder} has no trials.")
    return StoredRun(folder, manifest, trials)


def _labelled_apart(runs: Sequence[StoredRun]) -> Iterator[StoredRun]:
    """A label that several runs have becomes LABEL@FOLDER in each."""
    uses = Counter(label for run in runs for label in run.manifest.harnesses)
    names = [run.folder.resolve().name for run in runs]
    for run, name in zip(runs, names, strict=True):
        name = name if names.count(name) == 1 else str(run.folder)
        labels = {
            label: label.replace(clean, f"{clean}@{name}", 1) if uses[clean := clean_label(label)] > 1 else label
            for label in run.manifest.harnesses
        }
        harnesses = {labels[label]: entry for label, entry in run.manifest.harnesses.items()}
        trials = [each.model_copy(update={"harness": labels.get(each.harness, each.harness)}) for each in run.trials]
        yield StoredRun(run.folder, run.manifest.model_copy(update={"harnesses": harnesses}), trials)


def _check_agreement(first: StoredRun, second: StoredRun) -> None:
    """As for adding the second's trials to the first's folder, with the budget and the models' identity as well."""
    ours, theirs, existing = first.manifest, second.manifest, ExistingRun(first.manifest)
    for trial in first.trials:
        existing.add(trial)
    models = ours.models.keys() & theirs.models.keys()

    def refusal(difference: str) -> InputError:
        return InputError(f"{first.folder} and {second.folder} cannot be compared. {difference}.")

    if not models:
        raise refusal(
            f"They share no model: one has {', '.join(ours.models)}, and the other {', '.join(theirs.models)}"
        )
    if changes := list(changes_in(ours.conditions.budget.model_dump(), theirs.conditions.budget.model_dump())):
        raise refusal(f"The budget: {'; '.join(changes)}")
    for what, a, b in (("weights", ours.weights, theirs.weights), ("names", ours.served_as, theirs.served_as)):
        if changed := [model for model in sorted(models & a.keys() & b.keys()) if a[model] != b[model]]:
            raise refusal(f"Model {changed[0]} was served with different {what}: {a[changed[0]]} and {b[changed[0]]}")
    try:
        existing.extended(theirs, first.folder)
    except Incomparable as error:
        raise refusal(error.difference) from None
