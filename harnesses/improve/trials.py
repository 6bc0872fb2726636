"""Gets the candidates' scores from the runner, within the limits of the whole search."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean
from sys import maxsize
from typing import Any

from evaluation.records import counts
from evaluation.records.folder import read_trials
from evaluation.records.manifest import Manifest
from evaluation.records.trial import TrialKey, TrialRecord
from evaluation.words import counted, listed, shortened
from harnesses.improve.config import ImproveConfig
from harnesses.improve.ledger import LEDGER, SEARCH, Ledger
from harnesses.improve.racing import ORIGINAL, LimitReached, Sample, Scores
from harnesses.improve.tuning import Tunable, as_options, changed
from harnesses.progress.watcher import ConsoleWatcher
from harnesses.runner.comparison import ComparisonRun, run_comparison
from harnesses.runner.interruption import Interruption
from harnesses.runner.run import Finished, add_trials
from harnesses.storage.run_folder import RunFolder
from harnesses.study.config import StudyConfig
from harnesses.study.planning import make_plan
from harnesses.study.resume import ExistingRun
from harnesses.workers.machines import ThisMachine
from tasks.errors import InputError

CANDIDATES = "candidates"
SPARE = 1.25
"""The money that is kept for the sealed test is its estimate times this."""


class SearchWatcher(ConsoleWatcher):
    """Shows the progress of each run, and neither its plan nor its folder."""

    def planned(self, *_: Any, **__: Any) -> None:
        pass

    def stopped(self, folder: Path) -> None:
        """The search's own folder is the one to resume."""
        if (folder / LEDGER).exists():
            super().stopped(folder)


class _Heat(ComparisonRun):
    def manifest(self, existing: ExistingRun, folder: Path) -> Manifest:
        """Candidates replay their parents as the arms of an ablation do, and are not to be reported as such."""
        manifest = super().manifest(existing, folder)
        analysis = manifest.analysis.model_copy(update={"ablations": {}, "baseline": ORIGINAL})
        return manifest.model_copy(update={"analysis": analysis})


@dataclass
class SearchTrials:
    config: ImproveConfig
    folder: Path
    ledger: Ledger
    tuned: Mapping[str, Tunable]
    watcher: SearchWatcher
    interruption: Interruption
    machine: ThisMachine
    records: dict[TrialKey, TrialRecord] = field(init=False)
    _asked: set[TrialKey] = field(default_factory=set)
    """By this command. Counting these, and not the stored trials, lets a resumed search take the same course."""

    def __post_init__(self) -> None:
        self._read()
        self.tested = sum(len(read_trials(path)) for path in self.ledger.test_folders(self.folder))
        self.test_size = 2 * len(self.ledger.splits.test) * self.config.repeats
        self._most = (self.config.max_trials or maxsize) - self.tested - self.test_size

    def _read(self) -> None:
        self.records = {record.key: record for record in read_trials(self.folder / SEARCH)}

    def say(self, text: str) -> None:
        self.watcher.log.print(text, soft_wrap=True)

    def harness(self, label: str, name: str | None) -> Any:
        """The candidate as `compare` takes it, under this name."""
        options = as_options(self.ledger.candidates[label].options, self.tuned, self.folder / CANDIDATES / label)
        return changed(self.config.harness[0], {**options, "as": name})

    def spent(self) -> float:
        runs = (self.folder / SEARCH, *self.ledger.test_folders(self.folder))
        return self.ledger.proposer_usd + sum(RunFolder(path).spent() or 0 for path in runs)

    def dollars_left(self) -> float | None:
        """For the search, once the sealed test has its share."""
        limit = self.config.max_run_cost
        return limit and limit - self.spent() - SPARE * self.test_size * self._price()

    def _price(self) -> float:
        """Of a trial of the dearest candidate, with nothing replayed."""
        prices: dict[str, list[float]] = {}
        for record in self.records.values():
            if record.score is not None:
                price = counts.dollars(record.model_copy(update={"replayed_usage": None}))
                prices.setdefault(record.harness, []).append(price)
        return max(map(fmean, prices.values()), default=0)

    def room(self) -> int:
        room = self._most - len(self._asked)
        if (dollars := self.dollars_left()) is not None and (price := self._price()):
            room = min(room, int(dollars // price) + len(self.records.keys() - self._asked))
        return room

    def scores(self, labels: Sequence[str], samples: Sequence[Sample]) -> dict[str, Scores]:
        keys = [TrialKey(task, label, self.ledger.model, repeat) for label in labels for task, repeat in samples]
        if max(len(self._asked.union(keys)), len({*self.records, *keys})) > self._most:
            raise LimitReached
        if missing := self._unscored(key for key in keys if key not in self._asked):
            self._run(missing)
        self._asked.update(keys)
        return self.scores_of(labels, keys)

    def scores_of(self, labels: Iterable[str], keys: Iterable[TrialKey]) -> dict[str, Scores]:
        """Of those trials that have one."""
        scores: dict[str, dict[Sample, float]] = {label: {} for label in labels}
        for record in filter(None, map(self.records.get, keys)):
            if record.score is not None:
                scores[record.harness][record.task, record.repeat] = record.score
        return dict(scores)

    def _unscored(self, keys: Iterable[TrialKey]) -> list[TrialKey]:
        return [key for key in keys if key not in self.records or self.records[key].score is None]

    def _run(self, keys: Sequence[TrialKey]) -> None:
        if (dollars := self.dollars_left()) is not None and dollars <= 0:
            raise LimitReached
        racing, tasks = {key.harness for key in keys}, {key.task for key in keys}
        labels = [label for label in self.ledger.candidates if label in racing or label == ORIGINAL]
        self.say(f"Running {counted(len(keys), 'trial')} of {listed((each for each in labels if each in racing), 4)}.")
        plan = self.interruption.run(make_plan(self._study(labels, tasks, self.folder / SEARCH)))
        children: dict[str, dict[str, str]] = {}
        for label in labels[1:]:
            children.setdefault(self.ledger.candidates[label].parent or ORIGINAL, {})[label] = label
        analysis = plan.manifest.analysis.model_copy(update={"ablations": children})
        plan = replace(plan, manifest=plan.manifest.model_copy(update={"analysis": analysis}), exactly=frozenset(keys))
        with RunFolder.locked(self.folder / SEARCH) as run:
            limit = dollars and dollars + (run.spent() or 0)
            _, cost = add_trials(_Heat(plan, self.machine), run, self.watcher, self.interruption, limit)
        self._read()
        if (unscored := self._unscored(keys)) and cost.left <= 0:
            raise LimitReached
        if len(unscored) > len(keys) / 2:
            cause = next((self.records[key].error for key in unscored if key in self.records), None)
            raise InputError(
                f"{len(unscored):,} of {counted(len(keys), 'trial')} got no score: {shortened(cause or 'none ran')} "
                f"Once that is mended, repeat the command with --out {self.folder}."
            )

    def test(self, winner: str, out: Path, searched: Manifest) -> Finished:
        """Fresh trials, under the conditions of the search."""
        limit = self.config.max_run_cost
        limit = limit and limit - self.spent() + (RunFolder(out).spent() or 0)
        more = {"conditions": searched.conditions, "max_run_cost": limit}
        study = self._study([ORIGINAL, winner], self.ledger.splits.test, out, **more)
        return run_comparison(study, self.watcher, self.interruption, self.machine)

    def _study(self, labels: Sequence[str], tasks: Iterable[str], out: Path, **more: Any) -> StudyConfig:
        harnesses = tuple(self.harness(label, label) for label in labels)
        return self.config.study(harness=harnesses, only=tuple(sorted(tasks)), limit=None, out=out, **more)
