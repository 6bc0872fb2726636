"""Whether a path is inside a folder. Links are followed, since an agent or a stranger's pack may have made them."""

import os
from pathlib import Path


def is_inside(path: Path, folder: Path) -> bool:
    """Whether `path` leads to `folder` or to a place in it. Nothing need be there."""
    # `Path.resolve` raises on a loop of links before Python 3.13.
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def is_file_inside(path: Path, folder: Path) -> bool:
    """Whether `path` leads to a regular file in `folder`. A name that is too long does not."""
    return os.path.isfile(path) and is_inside(path, folder)  # noqa: PTH113 - `Path.is_file` raises on such a name.


def files_inside(folder: Path) -> list[Path]:
    """The regular files at any depth, in order, without the links that lead out."""
    found = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    # The walk enters no linked folder, so only a file that is itself a link can lead out.
    return sorted(path for path in found if (is_file_inside(path, folder) if path.is_symlink() else path.is_file()))
