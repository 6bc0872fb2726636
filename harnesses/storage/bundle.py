"""A bundle: one zip file from which a run can be replayed, with no model. It is laid out like a run folder."""

import errno
import json
import shutil
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pydantic import ConfigDict, TypeAdapter, ValidationError

from evaluation.records.folder import MANIFEST, read_manifest
from evaluation.records.manifest import FORMAT
from evaluation.records.recording import Recording
from evaluation.records.trial import TrialKey
from evaluation.words import listed
from mcp_tools.core.cache import OFFERED
from mcp_tools.core.writing import write_whole
from tasks.errors import InputError
from tasks.load import load_tasks
from tasks.task import Task

MOST_BYTES = 2**30
MOST_FILES = 200_000
ABOUT = "bundle.json"
STUDY = "study.yaml"
RECORDINGS = "recordings.jsonl"
KEPT = "bundle"
"""In the folder that `reproduce` writes: its copy of the bundle."""
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

RECORDING_LINE: TypeAdapter[tuple[TrialKey, Recording]] = TypeAdapter(
    tuple[TrialKey, Recording], config=ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
)


class BundledVerdict(NamedTuple):
    """A comparison as it was computed when the bundle was made."""

    model: str
    a: str
    b: str
    diff: float | None
    winner: str | None
    verdict: str


class Bundle:
    """A zip file is unpacked into a temporary folder that lasts as long as this object. A folder is read in place."""

    def __init__(self, path: Path, *, or_search: bool = False) -> None:
        self.path = self.folder = path
        try:
            if not path.is_dir():
                self.folder = Path(tempfile.mkdtemp(prefix="gta-bundle-"))
                weakref.finalize(self, shutil.rmtree, self.folder, ignore_errors=True)
                with zipfile.ZipFile(path) as archive:
                    self._unpack(archive)
            about = json.loads((self.folder / ABOUT).read_bytes())
            self.made_by: str = about["made_by"]
            if about["format"] > FORMAT:
                raise InputError(f"{path} was made by gta-harness {self.made_by}, in a later format: upgrade.")
            self.verdicts = [BundledVerdict(*each) for each in about["verdicts"]]
        except FileNotFoundError:
            raise InputError(f"There is no bundle at {path}. Make one with `export DIR --format bundle`.") from None
        except (
            zipfile.BadZipFile,
            zlib.error,
            EOFError,
            OSError,
            ValueError,
            LookupError,
            TypeError,
            RuntimeError,
        ) as error:
            if isinstance(error, OSError) and error.errno in _NO_ROOM:
                raise InputError(
                    f"There is no room to unpack {path} in {tempfile.gettempdir()} ({error.strerror}). "
                    "Free some, or set TMPDIR to another folder."
                ) from None
            if isinstance(error, PermissionError):
                raise InputError(f"Cannot open {error.filename}: {error.strerror}.") from None
            raise InputError(f"{path} is damaged, or is no bundle ({error}). Fetch or export it again.") from None
        runs = listed(sorted(each.name for each in self.folder.glob("*.zip")))
        if runs and not (or_search or (self.folder / MANIFEST).exists()):
            raise InputError(f"{path} is the bundle of a search. Unzip it, and name one of its runs: {runs}.")

    def recording(self, key: TrialKey) -> Recording:
        return self._recordings.get(key, ())

    @cached_property
    def _recordings(self) -> dict[TrialKey, Recording]:
        try:
            return dict(map(RECORDING_LINE.validate_json, (self.folder / RECORDINGS).read_bytes().splitlines()))
        except (OSError, ValidationError):
            raise InputError(f"{self.path} is damaged: its {RECORDINGS} cannot be read.") from None

    def _unpack(self, archive: zipfile.ZipFile) -> None:
        members = archive.infolist()
        if len(members) > MOST_FILES or sum(member.file_size for member in members) > MOST_BYTES:
            raise InputError(
                f"{self.path} is over a bundle's limit of {MOST_BYTES >> 20:,} MB or {MOST_FILES:,} files."
            )
        for member in members:
            file = Path(archive.extract(member, self.folder))
            if member.external_attr >> 16 & 0o100:
                file.chmod(0o755)


def is_unzipped_bundle(folder: Path) -> bool:
    return (folder / ABOUT).is_file()


def suite_on_record(folder: Path) -> str | None:
    """What `--tasks` was for a run or an unpacked bundle. A bundle's code runs unconfined only if the user names it."""
    if not (suite := read_manifest(folder).suite):
        return None
    if is_unzipped_bundle(folder) and suite.startswith("tasks/"):
        raise InputError(f"The bundle has its own tasks. Unzip it, and name its file {suite} with --tasks.")
    if Path(suite).is_relative_to(folder.resolve() / KEPT) and any(map(_has_code, load_tasks(suite))):
        raise InputError(
            f"The tasks of {folder} come from a bundle, and their code would run with your access. "
            f"If you trust it, add --tasks {suite}."
        )
    return suite


def _has_code(task: Task) -> bool:
    return bool(task.environment or any(leaf.check and leaf.check.python for leaf in task.leaves()))


def judge_verdicts(run: Path) -> Iterator[Path]:
    return run.glob("cache/verdicts/*.json")


def tool_results(run: Path) -> Iterator[Path]:
    """The files of a run's cache that hold a tool's result or a user's reply, and not a first round."""
    for file in run.glob("cache/calls/[0-9a-f]*"):
        with file.open("rb") as content:
            # Both are JSON lists. A result's starts with its text, and a first round's with an object.
            if content.read(2) == b'["':
                yield file


def copy_shared_results(origin: Path, run: Path, *, verdicts: bool = True) -> None:
    """All are keyed by their input, so another run can use them. A verdict is that run's only once it is used."""
    places = {file: run / file.relative_to(origin) for file in tool_results(origin)}
    if verdicts:
        places |= {file: run / "cache/verdicts" / OFFERED / file.name for file in judge_verdicts(origin)}
    for file, place in places.items():
        if not place.exists():
            write_whole(place, file.read_bytes())
