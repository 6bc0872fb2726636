"""The files that Inspect AI writes: reading one in either format, and which of several count."""

import json
import re
import sys
import zlib
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from evaluation.importers.inspect_samples import Json, digest
from tasks.data_files import read_text
from tasks.errors import InputError
from tasks.text_files import MAX_BYTES

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

SHARDS = ".shards"
MALFORMED = (KeyError, TypeError, AttributeError)
_UNREADABLE = (OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, ZstdError)


def read_log(path: Path) -> Json | None:
    """The log, with a digest of each sample. None for a JSON file that is something else."""
    try:
        if path.suffix.lower() == ".eval":
            return _read_archive(path)
        log = json.loads(read_text(path))
        if not (isinstance(log, dict) and isinstance(log.get("eval"), dict)):
            return None
        return log | {"samples": [digest(sample, log["eval"]) for sample in log.get("samples") or ()]}
    except MALFORMED as error:
        raise malformed(path, error) from None
    except _UNREADABLE as error:
        raise InputError(f"{path} cannot be read as a log of Inspect: {error}") from None


def malformed(path: Path, error: Exception) -> InputError:
    return InputError(f"{path} is not laid out as Inspect writes a log ({error!r}).")


def _read_archive(path: Path) -> Json:
    with zipfile.ZipFile(path) as archive:
        names = dict.fromkeys(archive.namelist())

        def entry(name: str) -> Any:
            if archive.getinfo(name).file_size > MAX_BYTES:
                raise ValueError(f"its {name} is larger than the limit of {MAX_BYTES // 2**20} MB.")
            return json.loads(archive.read(name))

        # A run that has not ended has only its journal.
        log: Json = entry("header.json" if "header.json" in names else "_journal/start.json")
        journal = [name for name in names if name.startswith("_journal/summaries/")]
        samples = []
        for part in ["summaries.json"] if "summaries.json" in names else journal:
            for summary in entry(part):
                # A summary cuts a long input, and shows neither an invalidation nor what a grader spent.
                whole = f"samples/{summary['id']}_epoch_{summary['epoch']}.json"
                is_readable = whole in names and archive.getinfo(whole).file_size <= MAX_BYTES
                samples.append(digest(summary | entry(whole) if is_readable else summary, log["eval"]))
        return log | {"samples": samples, "reductions": entry("reductions.json") if "reductions.json" in names else []}


def current_logs(logs: Mapping[Path, Json]) -> dict[Path, Json]:
    """The logs that no other replaces, so that each run of a sample counts once."""
    latest: dict[object, Path] = {}
    for path in sorted(logs, key=lambda path: _age(path, logs[path])):
        # A retry, a recovery and a new scoring all keep the task's id. A shard is whatever was last run in its folder.
        folder = path.absolute().parent
        latest[folder if folder.parent.suffix == SHARDS else str(logs[path]["eval"].get("task_id") or path)] = path
    current = {path: logs[path] for path in latest.values()}
    for path, merged in list(current.items()):
        try:
            if merged["eval"].get("shards"):
                _settle_shards(path, current)
        except MALFORMED as error:
            raise malformed(path, error) from None
    return current


def _age(path: Path, log: Json) -> tuple[object, ...]:
    """Inspect goes by the time of writing. Copying a folder loses that, so what the logs themselves say comes first."""
    created = str(log["eval"].get("created"))
    try:
        began = datetime.fromisoformat(created).timestamp()
    except ValueError:
        began = 0
    edits = [int(number or 0) for number in re.findall(r"-(?:scored|recovered)(?:-(\d+))?", path.stem)]
    status = log.get("status", "started")
    return began, created, status != "started", status == "success", edits, path.stat().st_mtime, path.name


def _settle_shards(path: Path, logs: dict[Path, Json]) -> None:
    """A merged log stands for the shards that it read. One that was written since stands for its own samples."""
    merged = logs[path]
    read = {(entry["log"], entry["size"]) for entry in merged["eval"]["shards"]["ledger"]}
    for other, shard in list(logs.items()):
        home = other.absolute().parent.parent
        if (other.name, other.stat().st_size) in read:
            del logs[other]
        elif home.suffix == SHARDS and home.parent == path.absolute().parent and path.name.startswith(home.stem):
            merged["replaced"] = merged.get("replaced", set()) | {sample.task for sample in shard["samples"]}
