"""Copies of the traces of the trials that are running, which a run keeps in its folder while somebody watches.

A watcher asks for them by making the folder. Each file is a trial's key, then its events so far.
"""

import asyncio
import json
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from evaluation.records.events import EVENTS
from evaluation.records.trial import TrialKey
from mcp_tools.core.hashes import hash_of

IN_FLIGHT = "in-flight"
PAUSE = 1.0


@contextmanager
def copied_while_watched(run: Path, running: Callable[[], Mapping[Path, TrialKey]]) -> Iterator[None]:
    """Needs a running event loop. `running` gives the trials by the folders in which they work."""
    copies = run / IN_FLIGHT

    async def keep_up() -> None:
        while True:
            if copies.is_dir():
                _copy(running(), copies)
            await asyncio.sleep(PAUSE)

    copying = asyncio.create_task(keep_up())
    try:
        yield
    finally:
        copying.cancel()
        shutil.rmtree(copies, ignore_errors=True)


def _copy(trials: Mapping[Path, TrialKey], copies: Path) -> None:
    names = {f"{hash_of(str(folder))[:20]}.jsonl": folder for folder in trials}
    for name, folder in names.items():
        head = json.dumps(trials[folder]).encode() + b"\n"
        # A trial that is only starting, or that runs on another machine, has no trace here.
        with suppress(OSError), (copies / name).open("ab") as copy:
            if not copy.tell():
                copy.write(head)
            with (folder / EVENTS).open("rb") as trace:
                trace.seek(copy.tell() - len(head))
                shutil.copyfileobj(trace, copy)
    with suppress(OSError):
        for ended in [path for path in copies.iterdir() if path.name not in names]:
            ended.unlink()


def read_in_flight(run: Path) -> dict[Path, tuple[TrialKey, int]]:
    """Each copy, with its trial and its size."""
    found = {}
    for path in (run / IN_FLIGHT).glob("*.jsonl"):
        with suppress(OSError, ValueError, TypeError), path.open("rb") as copy:
            found[path] = TrialKey(*json.loads(copy.readline())), path.stat().st_size
    return found
