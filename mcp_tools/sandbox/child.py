"""The confined process of one job. Once the job has started, nothing that it writes is trusted."""

import os
import resource
import shutil
import sys
import tempfile
import traceback
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from types import ModuleType

from mcp_tools.core.errors import ToolError
from mcp_tools.core.text import to_utf8
from mcp_tools.sandbox.protocol import Limits, SandboxJob

STARTED, DONE, FAILED = b"\x01", b"\x02", b"\x03"
"""The result pipe carries STARTED, then DONE or FAILED, then the content."""

PROGRAM = "<program>"


def run_child(module: ModuleType, job: SandboxJob, scratch: str, printed_pipe: int, result_pipe: int) -> None:
    with open(result_pipe, "wb") as result:
        try:
            _enter(job, scratch, printed_pipe, result_pipe)
        except Exception as error:
            result.write(str(error).encode())
            return
        result.write(STARTED)
        result.flush()
        pid = os.getpid()
        content = _attempt(module, job)
        for stream in (sys.stdout, sys.stderr):
            with suppress(Exception):
                stream.flush()
        if os.getpid() == pid:  # Unconfined code can fork, and its copies return here too.
            result.write(content)


def _enter(job: SandboxJob, scratch: str, printed_pipe: int, result_pipe: int) -> None:
    tempfile.tempdir = scratch
    os.dup2(printed_pipe, 1)
    os.dup2(printed_pipe, 2)
    os.closerange(3, result_pipe)
    os.closerange(result_pipe + 1, 1024)
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    sys.dont_write_bytecode = True
    sys.argv[:] = [PROGRAM]
    os.chdir(job.workspace)
    for font_list in Path(os.environ["MPLCONFIGDIR"]).glob("fontlist*.json"):
        shutil.copy(font_list, scratch)  # Matplotlib takes seconds to make it again.
    os.environ.update(HOME=scratch, TMPDIR=scratch, MPLCONFIGDIR=scratch)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed()  # Every fork would otherwise draw the same numbers.
    _limit(job.limits, job.programs)
    if job.confinement:
        replace(job.confinement, write=(*job.confinement.write, Path(scratch))).apply()


def _limit(limits: Limits, programs: bool) -> None:
    for kind, most in (
        # Node and Java reserve far more address space than they use.
        (resource.RLIMIT_DATA if programs else resource.RLIMIT_AS, limits.memory_mb << 20),
        (resource.RLIMIT_FSIZE, limits.written_mb << 20),
        (resource.RLIMIT_CPU, int(limits.seconds * limits.threads) + 1),  # In case the supervisor is killed.
        (resource.RLIMIT_NOFILE, 256),
        (resource.RLIMIT_CORE, 0),
    ):
        with suppress(ValueError):  # It is lower already, or this system has no such limit.
            resource.setrlimit(kind, (most, most))


def _attempt(module: ModuleType, job: SandboxJob) -> bytes:
    try:
        return DONE + bytes(module.run(**job.arguments))
    except ToolError as error:
        message = str(error)
    except MemoryError:
        message = f"The program passed the memory limit of {job.limits.memory_mb} MB."
    except SystemExit as error:
        message = f"The program called sys.exit({error.code!r}) before it gave a result."
    except BaseException as error:
        message = _describe(error)
        if isinstance(error, PermissionError) and job.confinement:
            message += "\nThe sandbox allows no network, no other processes and no files outside the workspace."
    return FAILED + to_utf8(message)


def _describe(error: BaseException) -> str:
    """The error and the program's own last line. Frames in libraries would cost tokens and show local paths."""
    if isinstance(error, SyntaxError) and error.filename == PROGRAM:
        return f"{type(error).__name__}: {error.msg}\nLine {error.lineno}: {(error.text or '').strip()[:200]}"
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == PROGRAM]
    place = f"\nLine {frames[-1].lineno}: {(frames[-1].line or '')[:200]}" if frames else ""
    return f"{type(error).__name__}: {str(error)[:2000]}{place}"
