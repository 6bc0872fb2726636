"""Runs a job in the sandbox, starting from a warm process."""

import mimetypes
import os
import site
import sys
from dataclasses import replace
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path

from platformdirs import user_cache_path

from mcp_tools.core.answer_folders import answer_folders
from mcp_tools.core.clock import stop_if_abandoned, waiting, worked_elsewhere
from mcp_tools.core.errors import BackendError, ToolError, Unavailable
from mcp_tools.core.settings import ToolSettings
from mcp_tools.media.fonts import FONT_FOLDERS
from mcp_tools.sandbox.confinement import Confinement, can_have_own_mounts, python_command
from mcp_tools.sandbox.protocol import JobProgress, JobResult, Limits, SandboxJob
from mcp_tools.sandbox.system import system_files
from mcp_tools.sandbox.warm import WarmProcess

LIMITS = Limits()
COMMAND_LIMITS = Limits(threads=128, printed_mb=16)
_SILENT_SECONDS = 120
_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache")
_SYSTEM = (*_LIBRARIES, "/usr/share/zoneinfo", *mimetypes.knownfiles)


def sandbox_name(settings: ToolSettings) -> str:
    """For a backend's name. Raises `Unavailable` where code would run unconfined and the user has not said so."""
    if settings.sandbox == "none":
        return "no sandbox"
    if reason := Confinement().unavailable():
        raise Unavailable(f"{reason} to confine its code. Pass --sandbox none to run that code with your own access")
    return "sandboxed"


def run_job(name: str, workspace: Path, *, confined: bool, limits: Limits = LIMITS, **arguments: str) -> JobResult:
    """Run a module of `jobs`. Raises `ToolError` if the job fails."""
    return _run(name, SandboxJob(arguments, str(workspace), _python_in(workspace) if confined else None, limits))


def run_command(command: str, workspace: Path, *, confined: bool, limits: Limits = COMMAND_LIMITS) -> tuple[int, str]:
    """Its exit status, and what it printed. Raises `ToolError` if it is stopped at a limit."""
    confinement = _programs_in(workspace) if confined else None
    reply = _run("shell", SandboxJob({"command": command}, str(workspace), confinement, limits, programs=True))
    return int(reply.content), reply.printed


def _run(name: str, job: SandboxJob) -> JobResult:
    command = python_command("mcp_tools.sandbox.supervisor", "serve", name)
    ours, theirs = Pipe()
    with ours:
        try:
            with theirs, waiting():
                _warm.setdefault(name, WarmProcess(command, _environment)).hand_over(theirs.fileno())
            ours.send(job)
            with waiting():
                reply = _follow(ours)
        except (EOFError, OSError) as error:
            raise BackendError(f"The sandbox's own process failed: {error!r}") from error
    if reply.status == "done":
        return reply
    message = reply.content.decode(errors="replace")
    if reply.status == "broken":
        raise BackendError(f"The sandbox could not start the program: {message}")
    raise ToolError(f"{message}\nIt printed: {reply.printed[-1000:].strip()}" if reply.printed.strip() else message)


def _follow(supervisor: "Connection[SandboxJob, JobProgress | JobResult]") -> JobResult:
    while supervisor.poll(_SILENT_SECONDS):
        if isinstance(message := supervisor.recv(), JobResult):
            return message
        stop_if_abandoned()
        worked_elsewhere(message.seconds, asleep=message.asleep)
    raise TimeoutError(f"no word from it in {_SILENT_SECONDS} seconds")


def _python_in(workspace: Path) -> Confinement:
    """Not all of sys.path, which can hold the user's project with its data sets and runs."""
    packages = [*site.getsitepackages(), *(entry for entry in sys.path if entry.endswith("-packages"))]
    python = [Path(sys.base_prefix, folder) for folder in ("lib", "lib64")]
    read = dict.fromkeys(Path(path).expanduser() for path in (*python, *packages, *_SYSTEM, *FONT_FOLDERS))
    return Confinement(read=tuple(read), write=(workspace,), hide=answer_folders())


def _programs_in(workspace: Path) -> Confinement:
    """Without /proc, which shows the command lines of other processes."""
    python = _python_in(workspace)
    own = (Path(prefix, name) for prefix in (sys.prefix, sys.base_prefix) for name in ("bin", "pyvenv.cfg"))
    system = (path for path in system_files() if path != Path("/proc"))
    read = (*python.read, *own, *system, Path("/proc/cpuinfo"), Path("/proc/meminfo"))
    with waiting():
        return replace(python, read=read, programs=True, untrusted=True, own_mounts=can_have_own_mounts())


def _environment() -> dict[str, str]:
    return {
        **{name: os.environ[name] for name in ("LD_LIBRARY_PATH", "TMPDIR") if name in os.environ},
        "PATH": os.defpath,
        "PYTHONHASHSEED": "0",
        "MPLBACKEND": "agg",
        "MPLCONFIGDIR": str(user_cache_path("gta-harness") / "matplotlib"),
        # Threads do not survive a fork, and each would reserve memory that counts against the limit.
        "OPENBLAS_NUM_THREADS": "1",
        "OMP_NUM_THREADS": "1",
        "MALLOC_ARENA_MAX": "2",
    }


_warm: dict[str, WarmProcess] = {}
