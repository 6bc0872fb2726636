"""The programs that draw documents: which are installed, and how they run confined."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from html import escape
from pathlib import Path

from mcp_tools.core.errors import BackendError, ToolError
from mcp_tools.documents.formats import Format, format_of
from mcp_tools.sandbox.confinement import Confinement
from mcp_tools.sandbox.programs import Launch, NotStarted, run_within
from mcp_tools.sandbox.system import system_files


class CannotDraw(ToolError):
    """This file cannot be drawn, though others can."""


class RendererMissing(BackendError):
    """The program is gone or does not start, which is no fault of the file."""


@dataclass(frozen=True)
class _Kind:
    title: str
    commands: tuple[str, ...]
    formats: tuple[Format, ...]
    draws: str
    packages: str
    parts: tuple[str, ...] = ()
    """Libraries that must lie beside the program, because distributions package them apart."""


_KINDS = {
    "libreoffice": _Kind(
        "LibreOffice",
        ("soffice", "libreoffice"),
        ("docx", "pptx", "xlsx"),
        "DOCX, PPTX and XLSX files",
        "libreoffice-writer libreoffice-impress libreoffice-calc",
        ("libswlo.so", "libsdlo.so", "libsclo.so"),
    ),
    "chromium": _Kind(
        "Chromium", ("chromium", "chromium-browser", "google-chrome"), ("html",), "web pages", "chromium"
    ),
}
_SETTINGS = (
    "/etc/chromium /etc/chromium.d /etc/libreoffice /var/cache/fontconfig /var/lib/libreoffice /var/spool/libreoffice"
)
_VERSION_SECONDS = 60
# A file's time limit starts with its turn, so that many callers at once do not make each other late.
_turns = ThreadPoolExecutor(max(1, (os.cpu_count() or 1) // 2), thread_name_prefix="render")


@dataclass(frozen=True)
class Renderer:
    name: str
    program: Path
    version: str

    def run(self, source: Path, folder: Path, out: Path, scratch: Path, seconds: float) -> None:
        """Draw `source` into `out`. Of the user's files it can read only those in `folder`."""
        from mcp_tools.media.fonts import wheel_fonts

        driver = Path(__file__).with_name(f"{self.name}.py")
        python = [Path(sys.executable), Path(sys.prefix, "pyvenv.cfg"), *Path(sys.base_prefix).glob("lib*")]
        fonts = sorted({font.parent for font in wheel_fonts()})
        font_settings = scratch / "fonts.conf"
        launch = Launch(
            (sys.executable, "-I", "-S", "-X", "utf8", *map(str, (driver, self.program, folder, source, out))),
            {
                **{name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ},
                "PATH": os.defpath,
                "HOME": str(scratch / "home"),
                "TMPDIR": "tmp",  # Relative, since Chromium puts a socket here, whose path may have only 107 bytes.
                "LANG": "C.UTF-8",
                "FONTCONFIG_FILE": str(font_settings),
            },
            scratch,
            scratch,
            _confinement(self.program, [driver, folder, *python, *fonts], [scratch, out]),
            files={font_settings: _font_settings(fonts)},
        )
        title = _KINDS[self.name].title
        try:
            ending, late = _turns.submit(run_within, seconds, launch).result()
        except NotStarted as error:
            raise RendererMissing(f"{title} did not start: {error}") from error
        if ending and ending.status == 0:
            return
        said = ending.stderr.strip().rpartition("\n")[2][:200] if ending else ""
        if not ending or "started" not in ending.stdout:
            raise RendererMissing(f"{title} did not start{f' in {seconds:g} seconds' if late else f': {said}'}")
        if late:
            raise CannotDraw(f"{title} did not finish drawing {source.name} in {seconds:g} seconds.")
        raise CannotDraw(f"{title} could not draw {source.name}: {said if ending.status > 0 else 'it crashed'}.")


def installed() -> dict[str, str]:
    """The version of each renderer that can run here, by its name: `libreoffice` or `chromium`."""
    return {name: found.version for name in _KINDS if (found := _find(name))}


def renderer_files() -> set[Path]:
    """What must be readable for the installed renderers to run."""
    programs = filter(None, (shutil.which(command) for kind in _KINDS.values() for command in kind.commands))
    return {path for program in programs for path in _confinement(Path(program).resolve()).read}


def advice(available: Collection[str]) -> list[str]:
    """A sentence for each renderer that is not among these: what the judge will miss, and how to get it."""
    reason = Confinement().unavailable()
    return [
        f"Without {kind.title} the judge reads {kind.draws} but does not see their layout; "
        + (
            f"it cannot be confined here, because {reason}."
            if reason
            else f"on Debian, install it with `apt install {kind.packages}`."
        )
        for name, kind in _KINDS.items()
        if name not in available
    ]


def renderer_for(path: Path) -> str | None:
    """The name of the program that draws this format, installed or not. Raises `ToolError` for a damaged file."""
    found = format_of(path)
    return next((name for name, kind in _KINDS.items() if found in kind.formats), None)


def require(name: str) -> Renderer:
    if not (found := _find(name)):
        kind = _KINDS[name]
        raise RendererMissing(f"{kind.title} is not installed. On Debian: apt install {kind.packages}")
    return found


def _find(name: str) -> Renderer | None:
    if Confinement().unavailable():
        return None
    kind = _KINDS[name]
    for found in filter(None, map(shutil.which, kind.commands)):
        program = Path(found).resolve()
        whole = all(program.with_name(part).exists() for part in kind.parts)
        if whole and (version := _version(program, program.stat().st_mtime_ns)):
            return Renderer(name, program, version)
    return None


@cache
def _version(program: Path, _modified: int) -> str | None:
    """Asked under confinement, so that a program which cannot run that way, as a snap cannot, counts as absent."""
    command = _confinement(program).command([str(program), "--version"])
    try:
        said = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, cwd="/", timeout=_VERSION_SECONDS)
    except subprocess.TimeoutExpired as error:
        raise RendererMissing(f"{program} did not give its version in {_VERSION_SECONDS} seconds.") from error
    number = re.search(rb"\d+(\.\d+)+", said.stdout)
    return number[0].decode() if number else None


def _confinement(program: Path, read: Sequence[Path] = (), write: Sequence[Path] = ()) -> Confinement:
    # A program under /opt has its libraries around it. Elsewhere, its folder may hold the user's own files.
    own = Path(*program.parts[:3]) if program.is_relative_to("/opt") else program
    system = (*system_files(), *map(Path, _SETTINGS.split()))
    return Confinement((*system, own, *read), tuple(write), programs=True, listens=True)


def _font_settings(folders: Sequence[Path]) -> str:
    """The system's fonts and those that come with this package, without which many scripts are drawn as boxes."""
    added = "".join(f"<dir>{escape(str(folder))}</dir>" for folder in folders)
    return f'<fontconfig><include ignore_missing="yes">/etc/fonts/fonts.conf</include>{added}</fontconfig>'
