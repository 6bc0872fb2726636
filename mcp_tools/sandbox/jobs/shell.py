"""A command line. What it prints goes to the supervisor, and its exit status is the result."""

import os
import shutil
import subprocess
import sys
from pathlib import Path


def warm_up() -> None:
    os.environ.update(
        PATH=os.pathsep.join([str(Path(sys.executable).parent), "/usr/local/bin", os.defpath]),
        LANG="C.UTF-8",
        PYTHONDONTWRITEBYTECODE="1",  # Compiled files would count as deliverables.
        PYTHONUNBUFFERED="1",
        GIT_CONFIG_NOSYSTEM="1",  # Git gives up when it may not read that file.
    )


def run(command: str) -> bytes:
    shell = shutil.which("bash") or "/bin/sh"
    status = subprocess.run([Path(shell).name, "-c", command], executable=shell, check=False).returncode
    return b"%d" % (status if status >= 0 else 128 - status)
