"""A supervisor process that runs an outside agent or a renderer for a worker, and ends all of its processes.

It has a session of its own, so it survives a worker that is killed. It ends them when the program exits or the worker's
end of the socket closes.
"""

import asyncio
import os
import pickle
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import Context
from dataclasses import dataclass, field
from pathlib import Path

from mcp_tools.core.load import SAMPLE_SECONDS, TreeWait
from mcp_tools.core.text import to_utf8
from mcp_tools.core.writing import write_whole
from mcp_tools.sandbox.confinement import Confinement, python_command
from mcp_tools.sandbox.process_tree import ProcessTree

KEPT_BYTES = 1 << 20
"""How much of the end of each output stream is kept."""

_SIZE_BYTES = 4
_PARTING_SECONDS = 1.5
"""How long a cancelled caller waits, which is less than a cancelled harness has. The supervisor finishes regardless."""


@dataclass(frozen=True)
class Launch:
    command: tuple[str, ...]
    environment: dict[str, str]
    scratch: Path
    """Made for the program, with the folders `home` and `tmp`, and removed afterwards."""
    cwd: Path
    confinement: Confinement | None
    stdin: str = ""
    files: dict[Path, str] = field(default_factory=dict)
    links: dict[Path, Path] = field(default_factory=dict)


@dataclass(frozen=True)
class Exit:
    status: int
    """Minus the signal, if one ended it."""
    stdout: str
    stderr: str


@dataclass(frozen=True)
class ProgramProgress:
    """Sent when the program has started, again and again while it runs, and when it has ended."""

    running: bool
    waited: float = 0
    """Seconds that its processes have lost to others since the last one."""


class NotStarted(Exception):
    """The fault is this machine's, and not the program's."""


async def supervised(
    launch: Launch, keep: Callable[[Exit], None] | None = None, follow: Callable[[ProgramProgress], None] | None = None
) -> Exit:
    """Run a program to its end, or until cancelled. Either way its processes are gone and `keep` has been called."""
    ours, theirs = socket.socketpair()
    with theirs:
        reader, writer = await asyncio.open_connection(sock=ours)
        try:
            supervisor = await asyncio.create_subprocess_exec(
                *python_command(__name__, "_supervise", str(theirs.fileno())),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                cwd="/",
                start_new_session=True,
            )
        except BaseException:
            writer.close()
            raise

    async def outcome() -> Exit | NotStarted:
        try:
            while isinstance(result := await _receive(reader), ProgramProgress):
                if follow:
                    follow(result)
        except (EOFError, pickle.UnpicklingError, ConnectionError):
            result = NotStarted("its supervising process was killed")
        writer.close()
        if keep and isinstance(result, Exit):
            await asyncio.to_thread(keep, result)
        await supervisor.wait()
        return result

    writer.write(pickle.dumps(launch))
    # Outside the caller's context, where a worker would credit this task's waits although the program runs on.
    waiting = asyncio.create_task(outcome(), context=Context())
    try:
        result = await asyncio.shield(waiting)
    except asyncio.CancelledError:
        follow = None
        with suppress(OSError):
            writer.write_eof()
        await asyncio.wait([waiting], timeout=_PARTING_SECONDS)
        raise
    if isinstance(result, NotStarted):
        raise result
    return result


def run_within(seconds: float, launch: Launch) -> tuple[Exit | None, bool]:
    """How the program ended, and whether that was at the time limit. It blocks, on a thread with no event loop."""

    async def run() -> tuple[Exit | None, bool]:
        kept: list[Exit] = []
        try:
            return await asyncio.wait_for(supervised(launch, kept.append), seconds), False
        except TimeoutError:
            # On a busy machine the supervisor may still be ending the program's processes.
            await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})
            return next(iter(kept), None), True

    return asyncio.run(run())


async def _receive(reader: asyncio.StreamReader) -> ProgramProgress | Exit | NotStarted:
    size = int.from_bytes(await reader.readexactly(_SIZE_BYTES))
    message: ProgramProgress | Exit | NotStarted = pickle.loads(await reader.readexactly(size))
    return message


def _send(worker: socket.socket, message: ProgramProgress | Exit | NotStarted) -> None:
    packed = pickle.dumps(message)
    worker.sendall(len(packed).to_bytes(_SIZE_BYTES) + packed)


def _supervise(descriptor: str) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    with suppress(EOFError, ConnectionError), socket.socket(fileno=int(descriptor)) as worker:
        with worker.makefile("rb") as stream:
            launch: Launch = pickle.load(stream)
        try:
            try:
                result: Exit | NotStarted = _run(launch, worker)
            except (OSError, subprocess.SubprocessError) as error:
                result = NotStarted(str(error))
            _send(worker, result)
            worker.close()  # The output is kept first, in case a large home takes long to remove.
        finally:
            shutil.rmtree(launch.scratch, ignore_errors=True)


def _run(launch: Launch, worker: socket.socket) -> Exit:
    launch.scratch.mkdir(mode=0o700)
    for name in ("home", "tmp"):
        (launch.scratch / name).mkdir()
    for path, text in launch.files.items():
        write_whole(path, text)
    for link, target in launch.links.items():
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(target)
    wait, tree, stdout, stderr = TreeWait(os.getpid(), with_root=False), ProcessTree(), _Tail(), _Tail()
    # A file and not a pipe, so that a program which never reads its input holds nothing up.
    with tempfile.TemporaryFile(dir=launch.scratch) as stdin:
        stdin.write(to_utf8(launch.stdin))
        stdin.seek(0)
        streams = {"stdin": stdin, "stdout": tree.pipe_to(stdout.add), "stderr": tree.pipe_to(stderr.add)}
        with tree.spawn(launch.command, launch.confinement, cwd=launch.cwd, env=launch.environment, **streams):
            due = 0.0
            for _ in tree.watch(SAMPLE_SECONDS, worker.fileno()):
                if time.monotonic() >= due:
                    _send(worker, ProgramProgress(True, wait.sample()))
                    due = time.monotonic() + SAMPLE_SECONDS
            _send(worker, ProgramProgress(False, wait.sample()))
    return Exit(tree.status or 0, stdout.text(), stderr.text())


class _Tail:
    def __init__(self) -> None:
        self._kept = bytearray()
        self._size = 0

    def add(self, chunk: bytes) -> None:
        self._size += len(chunk)
        self._kept += chunk
        del self._kept[:-KEPT_BYTES]

    def text(self) -> str:
        cut = self._size - len(self._kept)
        return (f"[The first {cut:,} bytes are left out.]\n" if cut else "") + self._kept.decode(errors="replace")
