"""Writes a run as a bundle, with no key, no path of this machine, and nothing of GTA's own tasks."""

import json
import os
import re
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version
from pathlib import Path

import yaml

from evaluation.records.events import EVENTS, Event, ModelEvent, read_events
from evaluation.records.folder import MANIFEST, TRIALS, read_manifest, read_trials, trial_folder
from evaluation.records.manifest import FORMAT, SOURCES, HarnessEntry, Manifest
from evaluation.records.recording import recording_of
from evaluation.records.requests import TRIAL_FOLDER, message_text
from evaluation.records.trial import TrialRecord
from evaluation.summary.build import summarize
from harnesses.gateway.secrets import HIDDEN
from harnesses.storage.bundle import (
    ABOUT,
    MOST_BYTES,
    RECORDING_LINE,
    RECORDINGS,
    STUDY,
    Verdict,
    shared_results,
)
from harnesses.storage.run_folder import sources_dir
from harnesses.storage.sources import without_keys
from tasks.errors import InputError, note
from tasks.load import bundled_suites, load_tasks, own_task_file, task_hash
from tasks.server_files import server_files
from tasks.spec import Spec
from tasks.task import Task

_SCRATCH = "/gta-harness-00000000/0"


def write_bundle(folder: Path, out: Path, tasks: str | None = None) -> None:
    """`tasks` names the run's tasks, where they are no longer at the place that it has on record."""
    manifest, records = read_manifest(folder), read_trials(folder)
    if not (source := tasks or manifest.suite):
        raise InputError(f"{folder} has no record of its sources. Repeat its `compare` command once, which adds that.")
    name, files = _tasks(source, _same_tasks(source, manifest, folder))
    if name.startswith("gta-"):
        manifest = manifest.model_copy(
            update={"tasks": {key: entry.model_copy(update={"prompt": ""}) for key, entry in manifest.tasks.items()}}
        )
    sources = (file for label in manifest.harnesses for file in (folder / sources_dir(label)).rglob("*"))
    files |= {
        file.relative_to(folder).as_posix(): file for file in (*sources, *shared_results(folder)) if file.is_file()
    }
    verdicts = [[getattr(each, name) for name in Verdict._fields] for each in summarize(records, manifest).comparisons]
    texts = {
        ABOUT: json.dumps({"format": FORMAT, "made_by": version("gta-harness"), "verdicts": verdicts}),
        STUDY: yaml.safe_dump(_study(manifest, name), sort_keys=False, allow_unicode=True),
        MANIFEST: manifest.model_copy(update={"flags": {}, "suite": name}).model_dump_json(indent=2),
        TRIALS: "".join(f"{record.model_dump_json()}\n" for record in records),
    }
    private = _private_folders(folder, Path(source))
    made = {path: _cleaned(text, private) for path, text in texts.items()}
    made[RECORDINGS] = b"\n".join(_recording_line(folder, record, private) for record in records)
    if sum(file.stat().st_size for file in files.values()) + sum(map(len, made.values())) > MOST_BYTES:
        raise InputError(f"The bundle would pass its limit of {MOST_BYTES >> 20:,} MB: the tasks' files are too large.")
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent) as scratch:
        with zipfile.ZipFile(
            part := Path(scratch, "part"), "w", zipfile.ZIP_DEFLATED, strict_timestamps=False
        ) as archive:
            for path, content in made.items():
                archive.writestr(path, content)
            for path, file in files.items():
                archive.write(file, path)
        part.replace(out)


def _same_tasks(source: str, manifest: Manifest, folder: Path) -> list[Task]:
    """The run's tasks, which must be in `source` as they were run."""
    suite = [task for task in load_tasks(source) if task.id in manifest.tasks]
    hashes = {task.id: task_hash(task) for task in suite}
    for name, entry in manifest.tasks.items():
        if hashes.get(name) != entry.hash:
            raise InputError(
                f"Task {name} of {source} is not the one that {folder} ran. Name the run's tasks with --tasks."
            )
    return suite


def _tasks(source: str, suite: Sequence[Task]) -> tuple[str, dict[str, Path]]:
    """What the bundle's `tasks` setting is, and the files to add for it."""
    if source.partition(",")[0] in bundled_suites():
        return source, {}
    if not (task_file := own_task_file(source)):
        return "gta-workflow" if any(task.checkpoints for task in suite) else "gta-atomic", {}
    files = {task_file, *(file for task in load_tasks(source) for file in _files_of(task))}
    root, text = Path(os.path.commonpath([file.parent for file in files])), task_file.read_bytes()
    if any(os.fsencode(f"{file.parent}/") in text for file in files if file.parent.name):
        raise InputError(
            f"{task_file} names a file by its absolute path, which no other machine has: make it relative."
        )
    placed = {f"tasks/{file.relative_to(root).as_posix()}": file for file in files}
    return f"tasks/{task_file.relative_to(root).as_posix()}", placed


def _files_of(task: Task) -> Iterator[Path]:
    yield from (file.source for file in task.files)
    yield from (file for file in (task.corpus.rglob("*") if task.corpus else ()) if file.is_file())
    if environment := task.environment:
        yield from (*server_files(environment), *filter(None, [environment.state]), *environment.state_entries())
    checks = (leaf.check.python.rpartition(":")[0] for leaf in task.leaves() if leaf.check and leaf.check.python)
    yield from (Path(place) for place in checks if place.endswith(".py"))


def _study(manifest: Manifest, tasks: str) -> dict[str, object]:
    """A config file for the run. It names no model: replay takes the recording's, and `--model` gives a live one."""
    stored = {**dict(manifest.conditions.flag_values()), **dict(manifest.analysis.flag_values()), "fork_at": None}
    grid = {"tasks": tasks, "only": list(manifest.tasks), "repeats": manifest.repeats}
    grid |= {name: value for name, value in stored.items() if value is not None}
    if manifest.mode == "step":
        return grid
    harnesses = []
    for label, entry in manifest.harnesses.items():
        if not entry.spec:
            raise InputError(
                f"{label} cannot be bundled, since the run has no file of it. Put it in a file, and name that."
            )
        spec = Spec.parse(entry.spec.replace(SOURCES, sources_dir(label)))
        if not any(label in parts.values() for parts in manifest.analysis.ablations.values()):
            harnesses.append(str(Spec(spec.name, {**spec.options, **_own_limits(entry, manifest), "as": label})))
    return {
        **grid,
        "harness": harnesses,
        "ablate": list(manifest.analysis.ablations),
        # A machine with more backends would offer more tools, and then no request would be a recorded one.
        "without_tool": sorted(manifest.missing_tools.keys() - manifest.tools.keys()),
    }


def _own_limits(entry: HarnessEntry, manifest: Manifest) -> dict[str, str]:
    usual = dict(manifest.conditions.budget)
    return {name: str(value) for name, value in entry.budget or () if value not in (None, usual[name])}


def _recording_line(folder: Path, record: TrialRecord, private: Sequence[str]) -> bytes:
    trace = trial_folder(folder, record.dir)
    events = read_events(trace)
    if record.model_calls and not events:
        raise InputError(f"{trace / EVENTS} is missing, and holds replies that the bundle needs: copy the whole run.")
    line = RECORDING_LINE.dump_json((record.key, recording_of(events))).decode()
    # A reply that is changed no longer matches the next request, so a path that the model made up must stay.
    told = [name for name in private if f"{name}/" in repr(record.key) or not _model_wrote_first(f"{name}/", events)]
    cleaned = _cleaned(line, told)
    if cleaned.count(HIDDEN.encode()) > line.count(HIDDEN):
        note(
            f"A reply to {record.harness} on task {record.task} held text like a key. It is hidden, and may not replay."
        )
    return cleaned


def _model_wrote_first(text: str, events: Iterable[Event]) -> bool:
    """Whether the text stands in a reply of the trace before it stands in anything that the model was sent."""
    for event in events:
        if isinstance(event, ModelEvent):
            if text in repr(event.tools) or any(text in message_text(message) for message in event.new):
                return False
            if event.reply and text in message_text(event.reply):
                return True
    return False


def _private_folders(*places: Path) -> list[str]:
    """The folders of this machine that errors and outside agents' replies may name, the longest first."""
    folders = {Path.cwd(), Path.home(), *(place.resolve().parent for place in places if place.exists())}
    return sorted(set(map(str, folders)) - {"/"}, key=len, reverse=True)


def _cleaned(text: str, private: Sequence[str]) -> bytes:
    text = TRIAL_FOLDER.sub(_SCRATCH, text)
    for folder in private:
        text = re.sub(rf"(?<![\w/]){re.escape(folder)}/", "", text)
    return without_keys(text.encode())
