"""Whether a disk is full, or was."""

import errno
import os
import shutil
from pathlib import Path

LEAST_FREE_BYTES = 2**20


def is_full(folder: Path) -> bool:
    disk = shutil.disk_usage(folder)
    return bool(disk.total) and disk.free < LEAST_FREE_BYTES


def is_about_a_full_disk(error: str) -> bool:
    """Goes by the error's text, since the error may have come from another process."""
    return any(os.strerror(number).lower() in error.lower() for number in (errno.ENOSPC, errno.EDQUOT))
