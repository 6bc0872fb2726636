"""Starts a trial's Python server as a fork of a warm process, since importing the MCP SDK is most of its start.

The warm process holds none of the user's code or state. It forks a keeper, which forks the server. The SDK's client can
only start a program, so it starts a stand-in, which gives the keeper its streams and lives as long as the keeper does.
"""

import asyncio
import marshal
import os
import pkgutil
import runpy
import signal
import socket
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import partial
from importlib import import_module
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any, TextIO

from mcp.client.stdio import get_default_environment

from mcp_tools.sandbox.keeper import keep
from mcp_tools.sandbox.process_tree import ProcessTree
from mcp_tools.sandbox.warm import WarmProcess, forks

_LIBRARIES = ("mcp.server", "anyio._backends._asyncio", "rich.logging")
_READ_AT_START = ("PYTHON", "LD_", "LANG", "LC_", "TZ", "HOME", "OPENSSL_", "OTEL_", "PYDANTIC_")
"""How the names begin of the variables that Python or those libraries read only once."""

_STAND_IN = """
import _signal, _socket, array, marshal, os, sys
keeper = _socket.socket(fileno=2)
keeper.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, array.array("i", [0, 1]))])
os.closerange(0, 2)
keeper.sendall(marshal.dumps((os.getcwd(), dict(os.environ), sys.argv[1:])))
pid = int(keeper.recv(20))
_signal.signal(_signal.SIGTERM, lambda number, _: os.kill(pid, number))
keeper.recv(1)
"""
_WARM_START = f"""
import sys
path = sys.path[1:]
sys.path[:] = [*path, {str(Path(__file__).parents[2])!r}]
from {__name__} import _serve
sys.path[:] = path
_serve(sys.argv[1])
"""
# With globals of its own, it leaves `__main__` empty for the server.
_warm = WarmProcess([sys.executable, "-c", f"exec({_WARM_START!r}, {{}})"], get_default_environment)


def forkable(program: Path, arguments: Sequence[str], cwd: Path, variables: Mapping[str, str]) -> list[str] | None:
    """The arguments for this Python, if the command runs a script or a module with it and a fork would do the same."""
    if sys.platform != "linux" or any(name.startswith(_READ_AT_START) for name in variables.keys() - {"PYTHONPATH"}):
        return None
    if _is_this_python(program):
        first = arguments[0] if arguments else ""
        is_plain = first == "-m" or (first.endswith(".py") and (cwd / first).is_file())
        return list(arguments) if is_plain else None
    if not os.access(program, os.R_OK):
        return None
    with program.open("rb") as file:
        line = os.fsdecode(file.readline(256))
    return [str(program), *arguments] if line.startswith("#!") and _is_this_python(Path(line[2:].strip())) else None


def _is_this_python(program: Path) -> bool:
    """A link to it from another folder is another environment."""
    python = Path(sys.executable)
    return program.parent == python.parent and program.resolve() == python.resolve()


@asynccontextmanager
async def stand_in(arguments: Sequence[str], pid_file: str, errors: TextIO) -> AsyncIterator[tuple[list[str], Any]]:
    """A command that acts as a quiet `kept_command` of Python with `arguments`, and its standard error."""

    def hand_over() -> None:
        with theirs:
            _warm.hand_over(theirs.fileno())

    ours, theirs = socket.socketpair()
    with ours:
        socket.send_fds(ours, [b"."], [errors.fileno()])
        await asyncio.shield(asyncio.to_thread(hand_over))
        yield [sys.executable, "-I", "-S", "-c", _STAND_IN, pid_file, *arguments], ours


def _serve(door: str) -> None:
    for library in _LIBRARIES:
        import_module(library)
    warm, caller = os.getpid(), forks(door)
    with socket.socket(fileno=os.dup(caller)) as link, link.makefile("rb") as stream:
        (errors,), streams = socket.recv_fds(link, 1, 1)[1], socket.recv_fds(link, 1, 2)[1]
        if not streams:  # The start was cancelled.
            os._exit(0)
        _use_streams({0: streams[0], 1: streams[1], 2: errors})
        cwd, variables, (pid_file, *arguments) = marshal.load(stream)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(variables)
    keep(warm, pid_file, partial(_start, arguments, caller), quiet=True, caller=caller)
    sys.stderr.flush()
    os._exit(0)


def _start(arguments: list[str], caller: int, tree: ProcessTree, pipes: dict[str, Any]) -> ProcessTree:
    """In the server's process it raises, so that Python ends as after any script: with threads, `atexit` and files."""
    os.write(caller, str(os.getpid()).encode())
    is_module, more = arguments[0] == "-m", os.environ.get("PYTHONPATH")
    folders = [os.path.realpath("." if is_module else Path(arguments[0]).resolve().parent)]
    folders += [os.path.normpath(Path(entry).absolute()) for entry in more.split(os.pathsep)] if more else []
    own_modules = {module.name for module in pkgutil.iter_modules(folders)} - {"__main__"}
    if not own_modules.isdisjoint([*sys.modules, "sitecustomize", "usercustomize"]):
        return tree.spawn([sys.executable, *arguments], None, **pipes)  # They must take the place of ours.
    if not tree.split():
        return tree
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    _use_streams({1: pipes["stdout"], 2: pipes["stderr"]})
    os.closerange(3, os.sysconf("SC_OPEN_MAX"))
    sys.path[:0] = folders
    if is_module:
        sys.argv[:] = ["-m", *arguments[2:]]
        runpy._run_module_as_main(arguments[1])  # type: ignore[attr-defined]  # What `-m` itself calls.
    else:
        sys.argv[:], script = arguments, Path(arguments[0]).absolute()
        main = vars(sys.modules["__main__"])
        main.update(__file__=str(script), __cached__=None, __loader__=SourceFileLoader("__main__", str(script)))
        exec(compile(script.read_bytes(), script, "exec"), main)
    sys.exit()


def _use_streams(descriptors: dict[int, int]) -> None:
    """With new file objects, since the old ones remember that they could seek."""
    for number, descriptor in descriptors.items():
        os.dup2(descriptor, number)
        os.close(descriptor)
        old = getattr(sys, name := ("stdin", "stdout", "stderr")[number])
        new = os.fdopen(number, old.mode, 1 if name == "stderr" else -1, old.encoding, old.errors, "\n", closefd=False)
        vars(sys).update({name: new, f"__{name}__": new})
