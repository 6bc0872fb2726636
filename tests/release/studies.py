"""`make studies`: prints each study's result from its bundle, and fails if the manual publishes another."""

import difflib
import os
import shlex
import subprocess
import sys

from tests.support.manual import ROOT, blocks, commands, visible

PAGE = "docs/studies.md"


def analyzed(command):
    arguments = [sys.executable, "-m", "harnesses", *shlex.split(command)[1:]]
    plain = {"PATH": os.environ["PATH"], "PYTHONUTF8": "1"}  # The terminal's width and colours would change the text.
    done = subprocess.run(arguments, cwd=ROOT, env=plain, capture_output=True, encoding="utf-8", check=False)
    return done.stdout + done.stderr


def main(page=PAGE, readme="README.md"):
    published = {command: shown for command, shown in commands(page) if command.startswith("gta-harness analyze")}
    bundles = sorted(path.relative_to(ROOT).as_posix() for path in ROOT.glob("docs/studies/*.zip"))
    faults = [f"{page} does not show {bundle}." for bundle in bundles if not any(bundle in each for each in published)]
    for command, shown in published.items():
        printed = analyzed(command)
        print(f"$ {command}\n{printed}")
        faults += difflib.unified_diff(visible(shown), visible(printed), str(page), command, lineterm="")
    known = {line.strip() for shown in published.values() for line in shown.splitlines()}
    quoted = (line.strip() for block in blocks(readme, "text") for line in block.splitlines())
    faults += [f"{readme} quotes a line that {page} does not show: {line}" for line in quoted if line not in known]
    print("\n".join(faults) or f"These are the results that {page} publishes.")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
