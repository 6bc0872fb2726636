"""Installs pinned Python packages in an environment of their own, outside the repository, for `real` tests."""

import re
import subprocess
import sys

from filelock import FileLock
from platformdirs import user_cache_path


def python_with(*packages):
    """The environment's interpreter. Installs once on a machine."""
    folder = user_cache_path("gta-harness") / "environments" / re.sub(r"[^\w.]+", "-", packages[0])
    folder.parent.mkdir(parents=True, exist_ok=True)
    python, installed, wanted = folder / "bin" / "python", folder / "installed", " ".join(packages)
    with FileLock(f"{folder}.lock"):
        if not installed.exists() or installed.read_text() != wanted:
            for arguments in (
                ["venv", "--clear", "--python", sys.executable, folder],
                ["pip", "install", "--compile-bytecode", "--python", python, *packages],
            ):
                done = subprocess.run([sys.executable, "-m", "uv", *arguments], capture_output=True, text=True)
                assert done.returncode == 0, done.stderr
            installed.write_text(wanted)
    return python
