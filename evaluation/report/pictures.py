"""Copies of the trials' image files that a small report carries, to show when it is sent on by itself."""

import mimetypes
from base64 import b64encode
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypedDict

from evaluation.records.folder import WORKSPACE, read_start, trial_folder
from evaluation.records.trial import TrialRecord
from evaluation.report.documents import as_address
from evaluation.report.previews import FILES, input_files, kind_of, size_within

ROOM = 3 * 2**20
AS_IT_IS_BYTES = 60_000
SIDE = 800
MOST_SCALED = 40
MOST_PIXELS = 30_000_000


class Pictures(TypedDict):
    places: dict[str, int]
    """For each file, by its path in the run folder, the number of its copy."""
    copies: list[str]


def carried_pictures(folder: Path, trials: Sequence[TrialRecord]) -> Pictures:
    carried, room, scaled = Pictures(places={}, copies=[]), ROOM, 0
    numbers: dict[tuple[int, bytes], int] = {}
    for place, size in _images(folder, trials):
        key = size, read_start(folder / place, AS_IT_IS_BYTES)
        if key not in numbers:
            scaled += (is_large := size > AS_IT_IS_BYTES)
            if room <= 0 or (is_large and scaled > MOST_SCALED):
                continue
            copy = _scaled(folder / place) if is_large else _as_it_is(place, key[1])
            numbers[key], room = len(carried["copies"]), room - len(copy)
            carried["copies"].append(copy)
        carried["places"][place] = numbers[key]
    return carried


def _images(folder: Path, trials: Sequence[TrialRecord]) -> Iterator[tuple[str, int]]:
    for trial in trials:
        workspace = trial_folder(folder, trial.dir) / WORKSPACE
        for path in (*trial.deliverables[:FILES], *input_files(workspace, trial.deliverables)):
            if kind_of(path) == "image" and (size := size_within(workspace, path)):
                yield f"{trial.dir}/{WORKSPACE}/{path}", size


def _as_it_is(name: str, data: bytes) -> str:
    return f"data:{mimetypes.guess_type(name)[0] or 'image/png'};base64,{b64encode(data).decode()}"


def _scaled(path: Path) -> str:
    """A smaller copy as a data: URL. Empty when the file cannot be read."""
    from PIL import Image, ImageOps

    try:
        with Image.open(path, formats=("PNG", "JPEG", "GIF", "BMP", "WEBP")) as picture:
            if picture.width * picture.height > MOST_PIXELS:
                return ""
            picture.thumbnail((SIDE, SIDE))
            return as_address(ImageOps.exif_transpose(picture).convert("RGBA"))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return ""
