"""`make studies`: replays each study's bundle, and fails if a score differs or the manual publishes another result.

`python -m tests.release.studies --draw` draws the page's pictures anew.
"""

import difflib
import os
import re
import shlex
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from mcp_tools.sandbox.confinement import Confinement
from tasks.archives import cached
from tests.support.manual import ROOT, blocks, commands, shows, text, visible

PAGE = "docs/studies.md"
BUNDLES = sorted(path.relative_to(ROOT).as_posix() for path in ROOT.glob("docs/studies/*.zip"))
NEEDS_DATA = {"docs/studies/atomic.zip": "gta-atomic"}
RACE = "search.zip"
"""In the bundle of a search: the run that is drawn."""


def run(*arguments):
    # The terminal's width and colours would change the text.
    plain = {name: os.environ[name] for name in ("PATH", "HOME", "XDG_CACHE_HOME") if name in os.environ}
    command = [sys.executable, "-X", "utf8", "-m", "harnesses", *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, env=plain, capture_output=True, encoding="utf-8", check=False)


def result_of(command, bundle):
    """What `analyze` prints, or the same part of what `score` prints, and the chart of those scores."""
    with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(ROOT / bundle) as archive:
        folder, paper = Path(scratch, "run"), Path(scratch, "paper")
        done = run(*(folder if word.startswith("runs/") else word for word in shlex.split(command)[1:]))
        if done.returncode:
            return done.stderr, ""
        if not folder.exists():
            is_search = RACE in archive.namelist()
            (zipfile.ZipFile(archive.open(RACE)) if is_search else archive).extractall(folder)
        run("export", folder, "--format", "paper", "--out", paper)
        return done.stdout.partition("\nGTA metrics")[0], (paper / "scores.svg").read_text(encoding="utf-8")


def labels(svg):
    return re.findall(r"<text [^>]*>(.*?)</text>", svg)


def section_faults(section, shown, chart, draw):
    """Its finding stands in bold, and may hold only numbers that its output shows."""
    finding, picture = re.search(r"(?s)\*\*(.*?)\*\*", section), re.search(r"!\[.*\]\((.*\.svg)\)", section)
    if not finding or not picture:
        return [f"This lacks a finding or a picture: {section.splitlines()[0]}"]
    path, number = ROOT / "docs" / picture[1], r"\d+(?:\.\d+)?"
    if draw:
        path.write_text(chart, encoding="utf-8")
    unknown = set(re.findall(number, finding[1])) - set(re.findall(number, shown))
    faults = [f"The output does not show {each}, which is in: {finding[1]}" for each in sorted(unknown)]
    return faults + [f"{picture[1]} is not the bundle's."] * (labels(path.read_text(encoding="utf-8")) != labels(chart))


def misprints(page=PAGE, readme="README.md", draw=False):
    """Where the manual shows something other than the bundles' scores."""
    published = {command: shown for command, shown in commands(page) if shown}
    with_scores = [command for command, shown in published.items() if " CI" in shown or "test stays sealed" in shown]
    faults = [f"{page} does not show {bundle}." for bundle in BUNDLES if not any(bundle in c for c in with_scores)]
    for command, shown in published.items():
        (bundle,) = (each for each in BUNDLES if each in command)
        printed, chart = result_of(command, bundle)
        print(f"$ {command}\n{printed}")
        if not shows(shown, printed):
            faults += difflib.unified_diff(visible(shown), visible(printed), str(page), command, lineterm="")
        (section,) = (each for each in text(page).split("\n## ") if f"$ {command}" in each)
        faults += section_faults(section, shown, chart, draw)
    known = {line.strip() for shown in published.values() for line in shown.splitlines()}
    quoted = (line.strip() for block in blocks(readme, "text") for line in block.splitlines() if line)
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
    draw = "--draw" in sys.argv
    faults = misprints(draw=draw) + [fault for bundle in BUNDLES if not draw for fault in replay_faults(bundle)]
    print("\n".join(faults) or f"These are the results that {PAGE} publishes.")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
