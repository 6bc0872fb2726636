"""Finds the folders that harnesses write to, such as one for logs. A change in those is no edit of the harness."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from harnesses.loading.named_paths import stamp
from harnesses.storage.run_folder import RunFolder

_REST = 20
"""Looking takes at most one part in this many of the run's time."""


class WrittenFolders:
    """A folder that changes while trials run is taken to be written by them."""

    def __init__(self, named: Mapping[tuple[str, str], Sequence[Path]], folder: RunFolder) -> None:
        """`named` has the paths of each harness's label and option."""
        self._folder = folder
        self._watched = {
            key: (paths, stamp(paths)) for key, paths in named.items() if not all(map(Path.is_file, paths))
        }
        self._next_look = 0.0

    def look(self, *, now: bool = False) -> None:
        if not self._watched or ((began := time.monotonic()) < self._next_look and not now):
            return
        for (label, option), (paths, before) in list(self._watched.items()):
            if stamp(paths) != before:
                harnesses = self._folder.manifest.harnesses
                entry = harnesses[label].model_copy(
                    update={"writes_to": tuple(sorted({*harnesses[label].writes_to, option}))}
                )
                with suppress(OSError):  # A full disk stops the run when the trial is written.
                    self._folder.amend(harnesses=harnesses | {label: entry})
                    del self._watched[label, option]
        took = time.monotonic() - began
        self._next_look = began + _REST * took if took > 0.005 else 0
