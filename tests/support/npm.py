"""Installs pinned npm packages outside the repository, for `real` tests.

bin_folder = npm_install("@modelcontextprotocol/inspector@2.12.0")
subprocess.run([bin_folder / "mcp-inspector", ...], env=npm_environment(bin_folder, home))
"""

import os
import re
import shutil
import subprocess

import pytest
from filelock import FileLock
from platformdirs import user_cache_path

NODE = "node@22.23.3"


def npm_install(*packages, node=NODE):
    """The folder of their programs, which also holds the pinned `node`. Installs once on a machine."""
    npm = shutil.which("npm")
    if not npm:
        pytest.skip("npm is not installed")
    folder = user_cache_path("gta-harness") / "npm" / re.sub(r"[^\w.]+", "-", " ".join([*packages, node])).strip("-")
    folder.mkdir(parents=True, exist_ok=True)
    bin_folder, done = folder / "node_modules" / ".bin", folder / "installed"
    with FileLock(folder / "lock"):
        if not done.exists():
            # Node first, so that the packages' install scripts run under the version that they will be used with.
            for wanted in ([node], packages):
                result = subprocess.run(
                    [npm, "install", "--prefix", folder, "--save-exact", "--no-audit", "--no-fund", *wanted],
                    env=os.environ | {"PATH": f"{bin_folder}{os.pathsep}{os.environ['PATH']}"},
                    capture_output=True,
                    text=True,
                )
                assert result.returncode == 0, result.stderr
            done.touch()
    return bin_folder


def npm_environment(bin_folder, home):
    """Enough to run them, and nothing of the user's."""
    return {"PATH": f"{bin_folder}{os.pathsep}{os.defpath}", "HOME": str(home), "DO_NOT_TRACK": "1"}
