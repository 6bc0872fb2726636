"""A whole search as one bundle, which holds a bundle of each of its runs."""

import json
import tempfile
import zipfile
from importlib.metadata import version
from math import isclose
from pathlib import Path

from evaluation.records.folder import TRIALS, read_manifest, read_trials
from evaluation.records.manifest import FORMAT
from evaluation.summary.build import summarize
from harnesses.improve.ledger import LEDGER, SEARCH, TEST, Ledger
from harnesses.improve.result import IMPROVEMENT, read_result, with_test
from harnesses.storage.bundle import ABOUT
from harnesses.storage.bundling import write_bundle
from tasks.errors import InputError


def runs_of(folder: Path) -> list[str]:
    """The names of the run folders: the race, and each opening of the test."""
    ledger = Ledger.read(folder)
    openings = len(ledger.openings) if ledger else 0
    return [SEARCH, *(f"{TEST}-{number}" for number in range(1, openings)), *[TEST] * bool(openings)]


def write_search_bundle(folder: Path, out: Path, tasks: str | None = None) -> None:
    found = read_result(folder)
    with zipfile.ZipFile(out, "w") as archive, tempfile.TemporaryDirectory() as scratch:
        archive.writestr(ABOUT, json.dumps({"format": FORMAT, "made_by": version("gta-harness"), "verdicts": []}))
        archive.writestr(LEDGER, (folder / LEDGER).read_bytes())
        # The winner's spec names paths of this machine. The bundles of the runs have it without them.
        archive.writestr(IMPROVEMENT, found.model_copy(update={"harness": found.winner}).model_dump_json(indent=2))
        for run in (run for run in runs_of(folder) if (folder / run / TRIALS).exists()):
            write_bundle(folder / run, part := Path(scratch, f"{run}.zip"), tasks)
            archive.write(part, part.name)


def reproduced_verdict(unpacked: Path, out: Path) -> tuple[bool, str]:
    """Whether the test that was run again in `out` gives the bundle's verdict, and the verdict that it gives."""
    stated, tests = read_result(unpacked), runs_of(unpacked)[1:]
    if stated.test is None or stated.withheld:
        return not stated.improved, stated.verdict
    if stated.test not in tests or not (test := out / stated.test).exists():
        raise InputError(f"The bundle lacks the run of its sealed {TEST}. Fetch or export it again.")
    summary = summarize(read_trials(test), read_manifest(test))
    again = with_test(stated.model_copy(update={"improved": False}), test, summary, tests.index(stated.test) + 1)
    figures = ([each.diff or 0, *(each.ci or (0, 0))] for each in (stated, again))
    is_close = all(isclose(*pair, abs_tol=1e-6) for pair in zip(*figures, strict=True))
    return is_close and again.improved == stated.improved and not again.withheld, again.verdict
