"""Runs `reproduce` in a confined process.

A bundle's harnesses, checks and servers are a stranger's code, and its settings may name any module or program. So
the whole command is confined, and not each of those.
"""

import os
import site
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from evaluation.records.folder import read_manifest, read_trials
from evaluation.records.manifest import HarnessEntry
from harnesses.external.installation import interpreter_files, program_files
from harnesses.loading.find import BUILT_IN
from harnesses.storage.bundle import Bundle
from mcp_tools.documents.render.renderers import renderer_files
from mcp_tools.sandbox.confinement import Confinement, can_have_own_network
from mcp_tools.sandbox.foreground import run_in_foreground
from mcp_tools.sandbox.system import system_files
from tasks.archives import RELEASES
from tasks.errors import InputError
from tasks.source import TaskSource
from tasks.spec import Spec

_WAY_OUT = "If you trust the bundle, add --sandbox none to run its code with your own access"
_KEPT_VARIABLES = ("PATH", "PYTHONPATH", "PYTHONUTF8", "LD_LIBRARY_PATH", "LANG", "LC_", "TERM", "COLUMNS", "NO_COLOR")
_DOWNLOADS = ("lagent", *(f"tasks/{name}" for name in RELEASES))
_DRAWN = (".html", ".htm", ".docx", ".pptx", ".xlsx")


def reproduce_confined(bundle: Bundle, out: Path, tasks: str | None, *, uses_servers: bool) -> int:
    """Returns the command's exit status. Of the user's folders it can write only `out`."""
    if uses_servers:
        raise InputError(f"Confined code cannot reach a server of --mcp-server. {_WAY_OUT}.")
    if reason := Confinement().unavailable():
        raise InputError(f"The bundle's code cannot be confined, because {reason}. {_WAY_OUT}.")
    loopback = _has_loopback(bundle)
    with tempfile.TemporaryDirectory(prefix="gta-", ignore_cleanup_errors=True) as scratch:
        downloads = _link_downloads(Path(scratch))
        confinement = Confinement(
            read=(*_installation(), *downloads, bundle.path, *_task_folder(tasks)),
            # The tools and renderers look through the last two, for what their own sandboxes must allow.
            listed=(*_import_folders(), Path(sys.base_prefix), Path("/etc")),
            write=(out, Path(scratch)),
            tcp_ports=None if loopback else (),
            own_network=loopback,
            listens=not loopback,
            programs=True,
        )
        environment = {name: value for name, value in os.environ.items() if name.startswith(_KEPT_VARIABLES)}
        environment |= {"HOME": scratch, "TMPDIR": scratch, "PYTHONUSERBASE": site.getuserbase()}
        flags = ["--sandbox=none", f"--out={out}", *([f"--tasks={tasks}"] if tasks else [])]
        command = [sys.executable, "-P", "-m", "harnesses", "reproduce", *flags, "--", str(bundle.path)]
        status = run_in_foreground(confinement.command(command), environment)
    if status in (1, 2):
        print(f"It ran without your files, your variables and the network. {_WAY_OUT}.", file=sys.stderr)
    return status


def _has_loopback(bundle: Bundle) -> bool:
    """Agents connect to a port, and renderers need Unix sockets. Allowing both would open the user's own sockets."""
    manifest = read_manifest(bundle.folder)
    files = (name.lower() for record in read_trials(bundle.folder) for name in record.deliverables)
    if manifest.scoring.renderer and any(name.endswith(_DRAWN) for name in files):
        obstacle = "its judge also needs pages drawn"
    elif not can_have_own_network():
        obstacle = "this system does not allow network namespaces"
    else:
        return True
    for label in (label for label, entry in manifest.harnesses.items() if _is_outside_agent(entry)):
        raise InputError(f"{label} needs a network of its own to be confined, and {obstacle}. {_WAY_OUT}.")
    return False


def _is_outside_agent(entry: HarnessEntry) -> bool:
    spec = Spec.parse(entry.spec or entry.name)
    return any(BUILT_IN.get(name, "").startswith("harnesses.external.") for name in (spec.name, *spec.options.values()))


def _link_downloads(home: Path) -> list[Path]:
    """Gives `home` a cache of its own, since what a bundle wrote into the user's would be used by later runs."""
    downloads = {name: path for name in _DOWNLOADS if (path := user_cache_path("gta-harness") / name).exists()}
    for name, path in downloads.items():
        (link := home / ".cache/gta-harness" / name).parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(path)
    return [*downloads.values(), *(file for path in downloads.values() for file in _python_of(path))]


def _python_of(folder: Path) -> Iterator[Path]:
    for python in folder.glob("bin/python"):
        yield from interpreter_files(python)


def _task_folder(tasks: str | None) -> Iterator[Path]:
    if tasks:
        path = TaskSource.parse(tasks).path
        yield path.parent if path.is_file() and path.suffix.lower() != ".zip" else path


def _installation() -> set[Path]:
    """The system, Python with what it can import, and the programs on PATH, but not what else lies beside them."""
    paths = {*system_files(), *renderer_files(), *interpreter_files(Path(sys.executable))}
    paths |= set(map(Path, (*site.getsitepackages(), site.getusersitepackages())))
    for folder in _import_folders():
        if not any(map(folder.is_relative_to, paths)):
            paths |= {*folder.glob("*.py"), *(init.parent for init in folder.glob("*/__init__.py"))}
    for folder in map(Path, os.get_exec_path()):
        if folder.is_absolute() and not any(map(folder.is_relative_to, system_files())):
            for program in folder.glob("*"):
                with suppress(InputError, OSError):  # It is no program.
                    paths |= set(program_files(program))
    return {path for path in paths if paths.isdisjoint(path.parents) or path.is_symlink()}


def _import_folders() -> set[Path]:
    """Without the folder that Python puts first for a script or for `-m`, which is the user's."""
    return {Path(__file__).parents[2], *map(Path, sys.path[0 if sys.flags.safe_path else 1 :])}
