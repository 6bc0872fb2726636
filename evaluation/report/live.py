"""The report's data for a run that is still going on. It writes no file, so it cannot disturb the run."""

import os
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import to_json

from evaluation.records.folder import TRIALS, read_manifest, read_start
from evaluation.records.in_flight import read_in_flight
from evaluation.records.manifest import Manifest
from evaluation.records.trial import TrialKey, TrialRecord
from evaluation.report import REPORT
from evaluation.report.page import data_in, page_data
from evaluation.report.traces import EVENT_BYTES, packed_events, packed_trace
from evaluation.summary.blocks import Block, Card, Sentence
from evaluation.summary.build import summarize
from evaluation.summary.schema import Summary
from evaluation.summary.sections import FULL, Section
from evaluation.summary.sections.findings import Findings
from mcp_tools.core.paths import is_file_inside

SHARE = 0.02
"""Of one core, the most that is spent on results. A larger run's are renewed less often."""
SO_FAR = ("verdicts", "scores", "stopping", "cost", "scenarios")
"""The sections that claim nothing beyond the comparisons that they are given."""


class LiveReport:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lines: list[TrialRecord] = []
        self._latest: dict[TrialKey, int] = {}
        """The number of each trial's last line."""
        self._read = 0
        self._costs = deque([0.0], maxlen=2)
        self._due = 0.0
        self._asked = 0
        self.version = ""
        self.data = b""

    def renew(self, *, running: bool) -> None:
        self._read_on()
        report, trials = self._folder / REPORT, self._folder / TRIALS
        ended = not running and report.is_file() and report.stat().st_mtime_ns >= trials.stat().st_mtime_ns
        version = f"report-{report.stat().st_mtime_ns}" if ended else f"lines-{len(self._lines)}"
        if version == self.version or (running and time.monotonic() < self._due):
            return
        began = time.thread_time()
        manifest = read_manifest(self._folder)
        self.data = data_in(report.read_bytes()) if ended else self._so_far(manifest)
        # The lesser of two, since the first also pays for imports.
        self._costs.append(time.thread_time() - began)
        self.version, self._due = version, time.monotonic() + min(self._costs) / SHARE
        self._asked = len(manifest.tasks) * len(manifest.harnesses) * len(manifest.models) * manifest.repeats

    def progress(self, *, running: bool) -> dict[str, object]:
        copies = read_in_flight(self._folder) if running else {}
        return {
            "stage": "running" if running else "ended" if self.version.startswith("report") else "stopped",
            "folder": str(self._folder.resolve()),
            "done": len(self._latest),
            "asked": self._asked,
            "inFlight": [{"id": path.stem, "size": size, **key._asdict()} for path, (key, size) in copies.items()],
        }

    def trace(self, line: int) -> list[str]:
        """A pack of one finished trial."""
        return [packed_trace(self._folder, read_manifest(self._folder), self._lines[line])]

    def trace_so_far(self, copy: Path) -> list[str]:
        content = read_start(copy, EVENT_BYTES) if is_file_inside(copy, self._folder) else b""
        return [packed_events(content.partition(b"\n")[2])]

    def _read_on(self) -> None:
        with (self._folder / TRIALS).open("rb") as lines:
            if lines.seek(0, os.SEEK_END) < self._read:
                # Lines were deleted. The earlier ones keep their numbers, by which a page asks for their traces.
                self._read, self._latest = 0, {}
            lines.seek(self._read)
            for line in lines:
                if not line.endswith(b"\n"):
                    break
                self._read += len(line)
                with suppress(ValidationError):  # The run itself names a damaged line.
                    self._lines.append(record := TrialRecord.model_validate_json(line))
                    self._latest[record.key] = len(self._lines) - 1

    def _so_far(self, manifest: Manifest) -> bytes:
        trials = [self._lines[line] for line in self._latest.values()]
        run = Findings(earned_so_far(summarize(trials, manifest), manifest), trials)
        beside = {
            "traces": {"size": 1, "packs": [f"live/trial/{line}" for line in self._latest.values()], "inline": []},
            "documents": {"packs": {}, "inline": {}},
            "decisive": {},
            "pictures": {"places": {}, "copies": []},
        }
        sections = list(_sections(run, manifest.analysis.stop_early))
        return to_json(page_data(self._folder.resolve().name, run, manifest, beside, sections), inf_nan_mode="null")


def earned_so_far(summary: Summary, manifest: Manifest) -> Summary:
    """Keeps only the comparisons that the stop rule has ended: a reader who looks again and again would find a
    winner among equals. Until every harness has a trial on a model, the rule would allow for too few comparisons.
    """
    begun = {(cell.harness, cell.model) for cell in summary.cells}
    stopped = tuple(
        each
        for each in summary.comparisons
        if each.stop and each.stop.outcome and not each.withheld
        if all((harness, each.model) in begun for harness in manifest.harnesses)
    )
    cells = tuple(cell.model_copy(update={"rank_group": None}) for cell in summary.cells)
    return Summary(baseline=summary.baseline, margin=summary.margin, cells=cells, comparisons=stopped)


def _sections(run: Findings, stops_early: bool) -> Iterator[tuple[Section, list[Block]]]:
    until = "the stop rule ends it" if stops_early else "the run ends"
    for section in (each for each in FULL if each.id in SO_FAR):
        blocks = [block for build in section.builders for block in build(run)] if run.summary.cells else []
        if section.id == "verdicts" and not run.summary.comparisons:
            blocks = [Card(f"No verdict yet. A comparison gets one when {until}.")]
        elif section.id == "scores" and blocks:
            blocks.insert(0, Sentence("So far. The harnesses may not have finished the same tasks.", "lead"))
        if blocks:
            yield section, blocks
