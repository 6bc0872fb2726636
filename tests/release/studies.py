"""`make studies`: replays each study's bundle, and fails if a score differs or the manual publishes another result."""

import difflib
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from mcp_tools.sandbox.confinement import Confinement
from tasks.archives import cached
from tests.support.manual import ROOT, blocks, commands, shows, visible

PAGE = "docs/studies.md"
BUNDLES = sorted(path.relative_to(ROOT).as_posix() for path in ROOT.glob("docs/studies/*.zip"))
NEEDS_DATA = {"docs/studies/atomic.zip": "gta-atomic"}


def run(*arguments):
    # The terminal's width and colours would change the text.
    plain = {name: os.environ[name] for name in ("PATH", "HOME", "XDG_CACHE_HOME") if name in os.environ}
    command = [sys.executable, "-X", "utf8", "-m", "harnesses", *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, env=plain, capture_output=True, encoding="utf-8", check=False)


def result_of(command):
    """What `analyze` prints, or the same part of what `score` prints."""
    with tempfile.TemporaryDirectory() as scratch:
        done = run(*(Path(scratch, word) if word.startswith("runs/") else word for word in shlex.split(command)[1:]))
    return done.stderr if done.returncode else done.stdout.partition("\nGTA metrics")[0]


def misprints(page=PAGE, readme="README.md"):
    """Where the manual shows something other than the bundles' scores."""
    published = {command: shown for command, shown in commands(page) if any(b in command for b in BUNDLES)}
    with_scores = [command for command, shown in published.items() if " CI" in shown]
    faults = [f"{page} does not show {bundle}." for bundle in BUNDLES if not any(bundle in c for c in with_scores)]
    for command, shown in published.items():
        printed = result_of(command)
        print(f"$ {command}\n{printed}")
        if not shows(shown, printed):
            faults += difflib.unified_diff(visible(shown), visible(printed), str(page), command, lineterm="")
    known = {line.strip() for shown in published.values() for line in shown.splitlines()}
    quoted = (line.strip() for block in blocks(readme, "text") for line in block.splitlines())
    return faults + [
        f"{readme} quotes a line that {page} does not show: {line}" for line in quoted if line not in known
    ]


def data_of(suite):
    places = [cached(suite), *([Path(os.environ["GTA_DATA"], suite)] if os.environ.get("GTA_DATA") else [])]
    return next((place.resolve() for place in places if place.is_dir()), None)


def replay_faults(bundle):
    flags = ["--sandbox", "none"] if Confinement().unavailable() else []  # These bundles are the project's own.
    if suite := NEEDS_DATA.get(bundle):
        if not (data := data_of(suite)):
            print(
                f"{bundle}: Not replayed: only its stored scores are checked. Run `gta-harness tasks download {suite}`."
            )
            return []
        flags += ["--tasks", data]
    with tempfile.TemporaryDirectory() as scratch:
        done = run("reproduce", bundle, "--out", Path(scratch, "run"), *flags)
    if done.returncode:
        return [f"{bundle} does not reproduce:\n{done.stderr}"]
    print(f"{bundle}: {done.stdout.splitlines()[-1]}", flush=True)
    return []


def main():
    faults = misprints() + [fault for bundle in BUNDLES for fault in replay_faults(bundle)]
    print("\n".join(faults) or f"These are the results that {PAGE} publishes.")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
