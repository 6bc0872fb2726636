"""Gathers what patterns look at from a run folder."""

import os
from collections.abc import Sequence
from pathlib import Path

from evaluation.patterns.trace import TrialTrace
from evaluation.records.events import Event
from evaluation.records.folder import WORKSPACE, read_start, trial_folder
from evaluation.records.manifest import Manifest
from evaluation.records.trial import TrialRecord

OPENING = 200


def trace_of(folder: Path, manifest: Manifest, trial: TrialRecord, events: Sequence[Event]) -> TrialTrace:
    task, harness = manifest.tasks.get(trial.task), manifest.harnesses.get(trial.harness)
    if manifest.mode == "step":  # There the model predicts single steps, and no tool runs.
        return TrialTrace(trial, (), task)
    tools = task.tools if task and task.tools is not None else tuple(manifest.tools)
    inputs = _inputs(trial_folder(folder, trial.dir) / WORKSPACE, trial) if events else {}
    return TrialTrace(trial, events, task, tools, inputs, harness.budget if harness else None)


def _inputs(workspace: Path, trial: TrialRecord) -> dict[str, str]:
    found, start = {}, len(str(workspace)) + 1
    for parent, _, names in os.walk(workspace):
        for file in (Path(parent, name) for name in names):
            if (path := str(file)[start:]) not in trial.deliverables and not file.is_symlink() and file.is_file():
                found[path] = read_start(file, OPENING).decode("utf-8-sig", "ignore").replace("\r\n", "\n").strip()
    return found
