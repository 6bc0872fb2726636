"""Whether a disk is full."""

import errno
import shutil
import tempfile
from pathlib import Path

LEAST_FREE_BYTES = 2**20


class FolderFailed(OSError):
    """The disk stopped the run. The message says how to go on."""


def is_full(folder: Path) -> bool:
    disk = shutil.disk_usage(folder)
    return bool(disk.total) and disk.free < LEAST_FREE_BYTES


def lacks_room(folder: Path) -> bool:
    """Also tries a write, since neither a quota nor a lack of inodes shows in the free space."""
    try:
        with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
            probe.write(b"x")
        return is_full(folder)
    except OSError as error:
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
