"""A trial's folder as one archive. Unchanged task files are stored by name only, since both sides have them."""

import tarfile
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from evaluation.records.folder import WORKSPACE
from harnesses.storage import workspace
from tasks.task import TaskFile

_INPUT = "GTA.input"


def pack(trial: Path, files: Sequence[TaskFile], into: IO[bytes], *, only_workspace: bool = False) -> None:
    workspace.seal_trial(trial)
    inputs = workspace.unchanged_inputs(trial, files)

    def lightened(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
        # Otherwise tarfile could store a file as a hard link to an input, whose content is left out.
        vars(archive)["inodes"].clear()
        if file := inputs.get(member.name):
            member.size, member.pax_headers = 0, {_INPUT: file.path}
        return member if member.isfile() or member.isdir() else None

    with tarfile.open(fileobj=into, mode="w") as archive:
        for entry in [trial / WORKSPACE] if only_workspace else trial.iterdir():
            archive.add(entry, entry.name, filter=lightened)


def unpack(packed: IO[bytes], files: Sequence[TaskFile], trial: Path) -> None:
    sources = {file.path: file.source for file in files}
    with tarfile.open(fileobj=packed) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # New in Python 3.11.4.
        for member in archive:
            archive.extract(member, trial)
            if path := member.pax_headers.get(_INPUT):
                workspace.clone(sources[path], trial / member.name)
