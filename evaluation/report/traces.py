"""Trials' traces, in packs that the page loads when a task is opened."""

import json
import re
from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import TypedDict

from isal import isal_zlib
from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from evaluation.diff import lined_up
from evaluation.patterns import REVISION, Shown, patterns_in
from evaluation.patterns.calls import unread_inputs
from evaluation.patterns.reading import trace_of
from evaluation.records.events import EVENTS, Event, parse_event
from evaluation.records.folder import CHECKPOINTS, ROUNDS, WORKSPACE, read_start, trial_folder
from evaluation.records.manifest import Manifest
from evaluation.records.reveal import revealed
from evaluation.records.trial import TrialKey, TrialRecord
from evaluation.report.packs import FOLDER, keep_only, read_pack, write_pack
from evaluation.report.previews import input_files, previews
from mcp_tools.core.hashes import hash_of
from mcp_tools.core.writing import write_whole

VERSION = b"6"
"""Raise it when a pack's content changes, since a pack that exists is not written again."""
PACK_SIZE = 32
INLINE_BYTES = 3 * 2**20
EVENT_BYTES = 64 * 2**20
WITH_IMAGES_BYTES = 2 * 2**20

_SHOWN = TypeAdapter(list[Shown])
_IMAGE_DATA = re.compile(rb'\{"data":"[\w=+/-]+"(?=,"media_type":)')


class Traces(TypedDict):
    size: int
    packs: list[str]
    """Trial n is in pack n // size. Each is a path, relative to the run folder."""
    inline: list[list[str]]
    """The packs themselves when they are small, so that the page can be sent on by itself."""


def pack_traces(
    folder: Path, manifest: Manifest, trials: Sequence[TrialRecord]
) -> tuple[Traces, dict[TrialKey, Shown]]:
    """Writes the packs that are not there yet, and removes those that are out of date.

    The trials' patterns are found meanwhile and kept beside each pack, so that a trace is parsed once.
    """
    paths, shown = _write_packs(folder, manifest, trials)
    keep_only(folder / FOLDER, [*paths, *map(_patterns_file, paths)])
    small = sum(path.stat().st_size for path in paths) <= INLINE_BYTES
    packed = Traces(
        size=PACK_SIZE,
        packs=[f"{FOLDER}/{path.name}" for path in paths],
        inline=[read_pack(path) for path in paths] if small else [],
    )
    return packed, shown


@contextmanager
def packing_ahead(
    folder: Path, manifest: Manifest, report: Callable[[TrialRecord], None]
) -> Iterator[Callable[[TrialRecord], None]]:
    """Yields a `report` that also writes the packs of a new run's trials, so that its end need not wait for them.

    A pack that fails or is not reached is left to `pack_traces`.
    """
    thread, batch = ThreadPoolExecutor(1), list[TrialRecord]()

    def add(record: TrialRecord) -> None:
        report(record)
        batch.append(record)
        if len(batch) == PACK_SIZE:
            thread.submit(_write_packs, folder, manifest, batch.copy())
            batch.clear()

    try:
        yield add
    finally:
        thread.shutdown(cancel_futures=True)


def _write_packs(
    folder: Path, manifest: Manifest, trials: Sequence[TrialRecord]
) -> tuple[list[Path], dict[TrialKey, Shown]]:
    (folder / FOLDER).mkdir(exist_ok=True)
    paths, shown = [], dict[TrialKey, Shown]()
    for path, batch, records in _packs(folder, trials):
        if path.exists():
            found = _shown(folder, manifest, path, batch)
        else:
            traces = [_trace(folder, manifest, *each) for each in zip(batch, records, strict=True)]
            write_pack(path, [packed for packed, _ in traces])
            found = [patterns for _, patterns in traces]
        if not _patterns_file(path).exists():
            write_whole(_patterns_file(path), to_json(found))
        shown.update(zip((trial.key for trial in batch), found, strict=True))
        paths.append(path)
    return paths, shown


def shown_patterns(folder: Path, manifest: Manifest, trials: Sequence[TrialRecord]) -> dict[TrialKey, Shown]:
    """The built-in patterns of each trial. Nothing is written."""
    return {
        trial.key: found
        for path, batch, _ in _packs(folder, trials)
        for trial, found in zip(batch, _shown(folder, manifest, path, batch), strict=True)
    }


def _shown(folder: Path, manifest: Manifest, pack: Path, batch: Sequence[TrialRecord]) -> list[Shown]:
    with suppress(OSError, ValidationError):
        if len(kept := _SHOWN.validate_json(_patterns_file(pack).read_bytes())) == len(batch):
            return kept
    events = (_readable(read_start(trial_folder(folder, trial.dir) / EVENTS, EVENT_BYTES))[1] for trial in batch)
    return [patterns_in(trace_of(folder, manifest, *each)) for each in zip(batch, events, strict=True)]


def _patterns_file(pack: Path) -> Path:
    return pack.with_suffix(f".patterns-{REVISION}.json")


def lacks_traces(folder: Path, trials: Sequence[TrialRecord]) -> bool:
    """Whether a trace is neither in its trial's folder, since people prune those, nor in a pack that is up to date."""
    made_calls = (trial for trial in trials if trial.model_calls or trial.tool_calls)
    gone = {trial.key for trial in made_calls if not (trial_folder(folder, trial.dir) / EVENTS).exists()}
    return bool(gone) and any(
        trial.key in gone for path, batch, _ in _packs(folder, trials) if not path.exists() for trial in batch
    )


def _packs(folder: Path, trials: Sequence[TrialRecord]) -> Iterator[tuple[Path, Sequence[TrialRecord], list[bytes]]]:
    for start in range(0, len(trials), PACK_SIZE):
        batch = trials[start : start + PACK_SIZE]
        records = [trial.model_dump_json().encode() for trial in batch]
        yield folder / FOLDER / f"{hash_of(VERSION + b''.join(records))[:20]}.js", batch, records


def _trace(folder: Path, manifest: Manifest, trial: TrialRecord, record: bytes) -> tuple[str, Shown]:
    """Compressed lines of JSON (the record, what lies beside it, the steps, then the events), and the patterns."""
    own = trial_folder(folder, trial.dir)
    events = read_start(own / EVENTS, EVENT_BYTES)
    leaves = trial.grade.leaves if trial.grade else {}
    beside = {
        "prompt": manifest.tasks[trial.task].prompt if trial.task in manifest.tasks else "",
        "checkpoints": read_start(own / CHECKPOINTS, EVENT_BYTES).decode(errors="replace"),
        "files": previews(own / WORKSPACE, trial.deliverables),
        "inputs": previews(own / WORKSPACE, input_files(own / WORKSPACE, trial.deliverables), brief=True),
        "workspace": f"{trial.dir}/{WORKSPACE}",
        # The last round is the trial's own result.
        "rounds": [
            {"workspace": f"{trial.dir}/{ROUNDS}/{n}", "files": previews(own / ROUNDS / str(n), each.deliverables)}
            for n, each in enumerate(trial.rounds[:-1], 1)
        ],
        "hidden": sorted(leaves.keys() - revealed(trial.task, leaves, trial.reveal or 1)),
        "cut": len(events) == EVENT_BYTES,
    }
    lines, parsed = _readable(events)
    shown = patterns_in(trace := trace_of(folder, manifest, trial, parsed))
    beside["unread"] = sorted(islice(unread_inputs(trace), 20)) if "input_unread" in shown else []
    return _packed(record, json.dumps(beside).encode(), to_json(lined_up(parsed)), *lines), shown


def packed_trace(folder: Path, manifest: Manifest, trial: TrialRecord) -> str:
    return _trace(folder, manifest, trial, trial.model_dump_json().encode())[0]


def packed_events(events: bytes) -> str:
    """The steps and the events of a trial that has no record yet."""
    lines, parsed = _readable(events)
    return _packed(to_json(lined_up(parsed)), *lines)


def _packed(*lines: bytes) -> str:
    return b64encode(isal_zlib.compress(b"\n".join(lines), 1)).decode()


def _readable(events: bytes) -> tuple[list[bytes], list[Event]]:
    """A line that is torn or damaged costs the report only that event."""
    if len(events) > WITH_IMAGES_BYTES:
        events = _IMAGE_DATA.sub(b'{"data":""', events)
    lines, parsed = [], []
    for line in filter(None, events.split(b"\n")):
        with suppress(ValidationError):
            parsed.append(parse_event(line))
            lines.append(line)
    return lines, parsed
