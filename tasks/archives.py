"""GTA's archives: where they come from, and where they are unpacked."""

import lzma
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from platformdirs import user_cache_path

from mcp_tools.core.hashes import file_hash
from mcp_tools.core.writing import replacing_folder
from tasks.errors import InputError
from tasks.gta import DATA_FILES

MAX_UNPACKED_BYTES = 20 * 2**30
MAX_MEMBERS = 100_000
MAX_INFLATION = 200


class Release(NamedTuple):
    url: str
    file: str
    tasks: int


_RELEASES = "https://github.com/open-compass/GTA/releases/download"
RELEASES = {
    "gta-atomic": Release(f"{_RELEASES}/v0.1.0/gta_dataset.zip", "dataset.json", 229),
    "gta-workflow": Release(f"{_RELEASES}/v0.2.0/gta_workflow_dataset.zip", "end.json", 132),
}


def cached(name: str) -> Path:
    return user_cache_path("gta-harness") / "tasks" / name


def data_file(folder: Path) -> Path | None:
    """GTA's file of tasks, wherever it lies in the folder."""
    for depth in range(5):
        found = sorted(file for name in DATA_FILES for file in folder.glob("*/" * depth + name))
        if len(found) > 1:
            raise InputError(f"{folder} holds both {found[0]} and {found[1]}: name the one to use.")
        if found:
            return found[0]
    return None


def unpacked(archive: Path) -> Path:
    """The folder in the cache that holds this zip file's content."""
    folder = cached(f"zip-{file_hash(archive)[:16]}")
    if not folder.exists():
        unpack(archive, folder, str(archive))
    return folder


def unpack(
    archive: Path,
    folder: Path,
    origin: str,
    verify: Callable[[Path], None] = lambda _: None,
    *,
    max_bytes: int = MAX_UNPACKED_BYTES,
) -> None:
    """Make `folder` from a zip file, whole or not at all. What it held before stays unless `verify` passes."""
    try:
        with replacing_folder(folder) as content, zipfile.ZipFile(archive) as zipped:
            limit = min(max_bytes, max(2**26, MAX_INFLATION * archive.stat().st_size))
            _refuse_unsafe(zipped.infolist(), limit, origin)
            zipped.extractall(content, [name for name in zipped.namelist() if not name.startswith("__MACOSX/")])
            verify(content)
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError) as error:
        raise InputError(f"{origin} is not a readable zip file ({error}): download it again.") from None
    except OSError as error:
        raise InputError(f"{origin} could not be unpacked into {folder}: {error.strerror}.") from None


def _refuse_unsafe(members: list[zipfile.ZipInfo], limit: int, origin: str) -> None:
    if len(members) > MAX_MEMBERS or sum(member.file_size for member in members) > limit:
        raise InputError(f"{origin} unpacks to more than the limit of {limit // 2**20:,} MB or {MAX_MEMBERS:,} files.")
    for member in members:
        path = PureWindowsPath(member.filename)
        if path.anchor or ".." in path.parts:
            raise InputError(f"{origin} is unsafe: {member.filename} would lie outside its folder.")


def fetch(url: str, target: Path, progress: Callable[[int, int | None], None]) -> None:
    """Download to a file, telling `progress` the bytes so far and in all."""
    import httpx2

    remedy = "Try again, or get the file another way and pass its path to --tasks."
    try:
        with httpx2.stream("GET", url, follow_redirects=True, timeout=60) as response, target.open("wb") as file:
            if response.is_error:
                raise InputError(f"{url} answered {response.status_code} {response.reason_phrase}. {remedy}")
            total = int(response.headers.get("content-length", 0)) or None
            for chunk in response.iter_bytes():
                file.write(chunk)
                progress(response.num_bytes_downloaded, total)
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError) as error:
        raise InputError(f"{url} could not be downloaded ({error or type(error).__name__}). {remedy}") from None
