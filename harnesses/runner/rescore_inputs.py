"""What `score --from` names, as trials that only need scoring."""

import shutil
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from evaluation.importers import Result, read_results
from evaluation.records.conditions import Mode, ModelEntry
from evaluation.records.events import EVENTS, ToolEvent, event_line, read_events
from evaluation.records.folder import (
    CHECKPOINTS,
    MANIFEST,
    ROUND_STATES,
    STATE,
    WORKSPACE,
    read_held,
    read_manifest,
    read_trials,
)
from evaluation.records.manifest import HarnessEntry, Manifest
from evaluation.records.trial import Conduct, TrialRecord
from harnesses.runner.newer_scorer import lost_work
from harnesses.storage import workspace
from harnesses.storage.bundle import Bundle, copy_shared_results, suite_on_record
from harnesses.storage.run_folder import sources_dir
from mcp_tools.core.hashes import file_hash, hash_of
from mcp_tools.core.paths import is_inside
from mcp_tools.core.text import well_formed
from tasks.errors import InputError, suggest
from tasks.load import task_hash, world_hash
from tasks.spec import Spec
from tasks.task import Step, Task

UNKNOWN_MODEL = "unknown"

_SCORING_FIELDS = {"score", "solved", "grade", "judge_usage", "rounds", "scorer_revision"}


@dataclass(frozen=True)
class Found:
    """A trial in a source."""

    record: TrialRecord
    fill: Callable[[Path], None]
    """Makes the trial's folder."""
    fingerprint: str
    """A hash of the work. It tells whether a trial that `--out` already holds is this one."""
    traced: bool
    """Whether its tool calls are known."""
    predicted: tuple[Step, ...] | None = None
    doubts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Source:
    path: Path
    layout: str
    mode: Mode
    harnesses: Mapping[str, HarnessEntry]
    models: Mapping[str, ModelEntry]
    trials: Sequence[Found]
    strangers: Sequence[str] = ()
    """Ids that it has results for, and that the suite does not have."""
    run: Manifest | None = None
    bundle: Bundle | None = None
    """Where the run came from, if `path` is only where that lies unpacked."""

    def keep_for_bundles(self, folder: Path) -> None:
        """Copy a run's harnesses and shared results, so that it can be bundled with its new scores."""
        if self.run:
            copy_shared_results(self.path, folder, verdicts=False)
            for before, label in zip(self.run.harnesses, self.harnesses, strict=True):
                if (files := self.path / sources_dir(before)).is_dir() and not (folder / sources_dir(label)).exists():
                    shutil.copytree(files, folder / sources_dir(label), symlinks=True)


def suite_of(texts: Sequence[str]) -> str:
    """The tasks that the sources have on record."""
    paths = [Path(_spec(text).name).expanduser() for text in texts]
    bundles = {path: Bundle(path) for path in paths if _is_bundle(path)}
    folders = [bundles[path].folder if path in bundles else path for path in paths]
    suites = {suite_on_record(path) if (path / MANIFEST).is_file() else None for path in folders}
    if len(suites) > 1 or not (suite := suites.pop()):
        raise InputError("--tasks: it must be given, since the sources are not all runs of one known suite.")
    return suite


def _is_bundle(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def _spec(text: str) -> Spec:
    return Spec(text) if Path(text).exists() else Spec.parse(text)


def read_sources(texts: Sequence[str], suite: Sequence[Task]) -> list[Source]:
    """From `PATH[,as=LABEL][,model=NAME]`. The label is the path's name, with its parent's if two share one."""
    specs = list(map(_spec, texts))
    paths = [Path(spec.name).expanduser().absolute() for spec in specs]
    names = Counter(path.name for path in paths)
    labels = [f"{path.parent.name}/{path.name}" if names[path.name] > 1 else path.name for path in paths]
    return [_source(spec, label.removesuffix(".json"), suite) for spec, label in zip(specs, labels, strict=True)]


def _source(spec: Spec, name: str, suite: Sequence[Task]) -> Source:
    path, tasks = Path(spec.name).expanduser(), {task.id: task for task in suite}
    for key in spec.options.keys() - {"as", "model"}:
        raise InputError(f"--from {spec}: there is no option {key}. {suggest(key, ['as', 'model'])}")
    if _is_bundle(path):
        bundle = Bundle(path)
        return replace(_run(bundle.folder, spec, tasks), layout="a bundle", bundle=bundle)
    if (path / MANIFEST).is_file():
        return _run(path, spec, tasks)
    results = read_results(path, suite)
    label = spec.options.get("as") or name
    model = spec.options.get("model") or UNKNOWN_MODEL
    trials = [
        _imported(tasks[name], result, label, model, results.mode)
        for name, result in results.by_task.items()
        if name in tasks
    ]
    harnesses = {label: HarnessEntry(name="imported", controlled=False)}
    strangers = [name for name in results.by_task if name not in tasks]
    return Source(path, results.layout, results.mode, harnesses, {model: ModelEntry(name=model)}, trials, strangers)


def _imported(task: Task, result: Result, label: str, model: str, mode: Mode) -> Found:
    calls = result.steps or () if mode == "end-to-end" else ()
    hashes = {name: file_hash(file) for name, file in sorted(result.files.items())}
    unchanged = {
        file.path for file in task.files if file.path in hashes and hashes[file.path] == file_hash(file.source)
    }
    record = TrialRecord(
        **_of_task(task),
        harness=label,
        model=model,
        status="completed",
        answer=well_formed(result.answer),
        score=None,
        tool_calls=len(calls),
        conduct=Conduct(tool_errors=sum(call.failed for call in calls)),
        deliverables=tuple(name for name in hashes if name not in unchanged),
        dir="",
    )
    content = [result.answer, result.steps, hashes]
    predicted = result.steps if mode == "step" else None
    fill = partial(_fill, task, result.files, calls)
    return Found(record, fill, _digest(content), result.steps is not None, predicted, result.doubts)


def _fill(task: Task, files: Mapping[str, Path], calls: Sequence[Step], folder: Path) -> None:
    # Only the checks and the judge look at files.
    workspace.fill(folder / WORKSPACE, task.files if task.checkpoints else ())
    for name, file in files.items():
        (folder / WORKSPACE / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, folder / WORKSPACE / name)
    events = [
        ToolEvent(
            at=0,
            seconds=0,
            name=call.tool or "",
            arguments=call.arguments,
            text=call.text,
            error="failed" if call.failed else None,
        )
        for call in calls
    ]
    (folder / EVENTS).write_bytes(b"".join(map(event_line, events)))


def _run(path: Path, spec: Spec, tasks: Mapping[str, Task]) -> Source:
    run = read_manifest(path)
    if "model" in spec.options or ("as" in spec.options and len(run.harnesses) > 1):
        raise InputError(f"{path} is a run, and keeps its labels: as= renames only a run of one harness.")
    labels = {label: spec.options.get("as") or label for label in run.harnesses}
    edited = {name for name, entry in run.tasks.items() if name in tasks and task_hash(tasks[name]) != entry.hash}
    trials = []
    records = {record.key: record for record in read_trials(path)}
    records |= {
        held.key: held for held in read_held(path) if held.key not in records or records[held.key].score is None
    }
    for record in records.values():
        if (task := tasks.get(record.task)) and record.harness in labels:
            # Step mode keeps no predictions to score again.
            if task.id in edited and (run.mode == "step" or not _asks_the_same(task, run, path / record.dir, record)):
                raise InputError(
                    f"Task {task.id} is not the one that {path} ran: pass the --tasks that it was run with."
                )
            renamed = record.model_copy(update={**_of_task(task), "harness": labels[record.harness]})
            trials.append(_rerun(path, run, task, renamed, run.harnesses[record.harness]))
    harnesses = {labels[label]: entry for label, entry in run.harnesses.items()}
    strangers = [name for name in run.tasks if name not in tasks]
    return Source(path, "a run", run.mode, harnesses, run.models, trials, strangers, run)


def _asks_the_same(task: Task, run: Manifest, folder: Path, record: TrialRecord) -> bool:
    """A task's scoring may have been mended since the run, but not its prompt, its files or its world."""
    copies = {file: folder / WORKSPACE / file.path for file in task.files if file.path not in record.deliverables}
    same_files = all(file_hash(copy) == file_hash(file.source) for file, copy in copies.items() if copy.is_file())
    entry = run.tasks[task.id]
    return same_files and (task.question, world_hash(task)) == (entry.prompt, entry.world_hash)


def _rerun(path: Path, run: Manifest, task: Task, record: TrialRecord, harness: HarnessEntry) -> Found:
    origin = path / record.dir
    if not is_inside(origin, path):
        raise InputError(f"{record.dir} lies outside {path}: copy the whole run folder.")
    # Work that was lost on the way would be scored as work that was never done.
    if lost := lost_work(record, task, origin):
        raise InputError(f"{lost} is missing, and a trial's score rests on it: copy the whole run folder.")
    traced = origin.is_dir() and bool(
        harness.controlled or (record.grade and record.grade.calls) or read_events(origin)
    )

    def fill(folder: Path) -> None:
        if origin.is_dir():
            shutil.copytree(origin, folder, symlinks=True, dirs_exist_ok=True)
        (folder / CHECKPOINTS).unlink(missing_ok=True)
        workspace.seal(folder / WORKSPACE)
        for state in filter(Path.exists, [folder / STATE, folder / ROUND_STATES]):
            workspace.seal(state)

    if run.mode != "step":
        kept = record.model_dump(exclude={*_SCORING_FIELDS, "agent_status", "agent_error"})
        ended = {"status": record.agent_status, "error": record.agent_error} if record.agent_status else {}
        record = TrialRecord.model_validate(kept | ended | {"score": None})
    return Found(record, fill, _digest([record.answer, record.deliverables, record.seconds]), traced)


def _of_task(task: Task) -> dict[str, Any]:
    return {"task": task.id, "cluster": task.cluster, "scenario": task.scenario, "kind": task.kind}


def _digest(content: object) -> str:
    return hash_of(ascii(content))
