"""Writes a run as a bundle, with no key, no path of this machine, and nothing of GTA's tasks or of those not run."""

import json
import re
import zipfile
from collections.abc import Collection, Iterable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

import yaml

from evaluation.records.events import EVENTS, Event, ModelEvent, ToolEvent, TurnEvent, read_events
from evaluation.records.folder import MANIFEST, TRIALS, read_manifest, read_trials, trial_folder
from evaluation.records.manifest import FORMAT, SOURCES, HarnessEntry, Manifest
from evaluation.records.recording import recording_of
from evaluation.records.requests import TRIAL_FOLDER, message_text
from evaluation.records.trial import TrialRecord
from evaluation.summary.build import summarize
from harnesses.storage.bundle import (
    ABOUT,
    MOST_BYTES,
    RECORDING_LINE,
    RECORDINGS,
    STUDY,
    BundledVerdict,
    judge_verdicts,
    tool_results,
)
from harnesses.storage.bundled_files import harness_files, task_files
from harnesses.storage.run_folder import sources_dir
from harnesses.storage.sources import without_keys
from mcp_tools.core.hashes import hash_of
from mcp_tools.core.outcome import cut
from mcp_tools.core.secrets import HIDDEN
from tasks.errors import InputError, note
from tasks.load import bundled_suites, names_outside_suite, read_suite, task_hash
from tasks.source import TaskSource
from tasks.spec import Spec
from tasks.suite import Suite

_SCRATCH = "/gta-harness-00000000/0"
_LOCAL = {"harnesses": {"__all__": {"used_files"}}}
"""Paths of this machine, which only resuming needs."""


def write_bundle(folder: Path, out: Path, tasks: str | None = None) -> None:
    """`tasks` names the run's tasks, where they are no longer at the place that it has on record."""
    manifest, records = read_manifest(folder), read_trials(folder)
    if not (source := tasks or manifest.suite):
        raise InputError(f"{folder} has no record of its sources. Repeat its `compare` command once, which adds that.")
    suite = _same_tasks(source, manifest, folder)
    name, files = _tasks(source, suite, manifest)
    if name.startswith("gta-"):
        manifest = manifest.model_copy(
            update={"tasks": {key: entry.model_copy(update={"prompt": ""}) for key, entry in manifest.tasks.items()}}
        )
    files |= dict(harness_files(folder, manifest, suite))
    verdicts = [
        [getattr(each, name) for name in BundledVerdict._fields] for each in summarize(records, manifest).comparisons
    ]
    texts = {
        ABOUT: json.dumps({"format": FORMAT, "made_by": version("gta-harness"), "verdicts": verdicts}),
        STUDY: yaml.safe_dump(_study(manifest, name), sort_keys=False, allow_unicode=True),
        MANIFEST: manifest.model_copy(update={"flags": {}, "suite": name}).model_dump_json(indent=2, exclude=_LOCAL),
        TRIALS: "".join(f"{record.model_dump_json()}\n" for record in records),
    }
    private = _private_folders(folder, TaskSource.parse(source).path)
    files |= {path: _cleaned(text, private) for path, text in texts.items()}
    lines, returned = [], set()
    for record in records:
        events = _trace(folder, record)
        lines.append(_recording_line(record, events, private))
        returned |= {hash_of(event.text) for event in events if isinstance(event, ToolEvent)}
        returned |= {hash_of(event.user) for event in events if isinstance(event, TurnEvent) and event.user}
    files[RECORDINGS] = b"\n".join(lines)
    # A run that followed another, or scored a part of it, also holds what tools returned on that one's other tasks.
    results = (file for file in tool_results(folder) if _was_returned(file, returned))
    files |= {file.relative_to(folder).as_posix(): file for file in (*results, *judge_verdicts(folder))}
    _write_zip(out, files)


def _was_returned(result: Path, returned: Collection[str]) -> bool:
    text = json.loads(result.read_bytes())[0]
    return hash_of(text) in returned or hash_of(cut(text)) in returned


def _write_zip(out: Path, files: Mapping[str, Path | bytes]) -> None:
    if sum(len(each) if isinstance(each, bytes) else each.stat().st_size for each in files.values()) > MOST_BYTES:
        raise InputError(f"The bundle would pass its limit of {MOST_BYTES >> 20:,} MB: the tasks' files are too large.")
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path, content in files.items():
            if isinstance(content, Path):
                archive.write(content, path)
            else:
                member = zipfile.ZipInfo(path)
                member.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
                archive.writestr(member, content, zipfile.ZIP_DEFLATED)


def _same_tasks(source: str, manifest: Manifest, folder: Path) -> Suite:
    """The suite, in which the run's tasks must be as they were run."""
    suite = read_suite(source)
    hashes = {task.id: task_hash(task) for task in suite.tasks if task.id in manifest.tasks}
    for name, entry in manifest.tasks.items():
        if name not in hashes and suite.problems:
            raise InputError(suite.problems[0])
        if hashes.get(name) != entry.hash:
            raise InputError(
                f"Task {name} of {source} is not the one that {folder} ran. Name the run's tasks with --tasks."
            )
    return suite


def _tasks(source: str, suite: Suite, manifest: Manifest) -> tuple[str, dict[str, Path | bytes]]:
    """What the bundle's `tasks` setting is, and the files to add for it."""
    if source.partition(",")[0] in bundled_suites() or names_outside_suite(source):
        return source, {}
    if not suite.file:
        return "gta-workflow" if any(task.checkpoints for task in suite.tasks) else "gta-atomic", {}
    return task_files(suite, manifest.tasks)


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


def _trace(folder: Path, record: TrialRecord) -> list[Event]:
    trace = trial_folder(folder, record.dir)
    events = read_events(trace)
    if record.model_calls and not events:
        raise InputError(f"{trace / EVENTS} is missing, and holds replies that the bundle needs: copy the whole run.")
    return events


def _recording_line(record: TrialRecord, events: Sequence[Event], private: Sequence[str]) -> bytes:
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
