"""`--stop-early` in a live run: the order of the trials, and which of them are still needed."""

from collections.abc import Iterable

from evaluation.records.manifest import Manifest
from evaluation.records.trial import TrialKey, TrialRecord
from evaluation.summary.sample import CellTrials, asked_of
from evaluation.summary.spoilage import spoiled
from evaluation.summary.stopping import StoppingHistory, TaskOrder
from harnesses.runner.scheduler import Decision


class StopRule:
    """No trial starts past a look that is still to be taken, so the same trials run at any concurrency.

    Call `order` once, then `decide` for each key in that order, and `add` for every trial that ends, scored or not.
    """

    def __init__(self, manifest: Manifest, records: Iterable[TrialRecord]) -> None:
        self._manifest = manifest
        self._order = TaskOrder(manifest.tasks, manifest.analysis)
        self._records = {record.key: record for record in records}
        self._pending: set[TrialKey] = set()
        self._courses: dict[str, StoppingHistory] = {}
        self._awaited: dict[str, set[TrialKey]] = {}
        """For each model, the pending trials that its next look needs."""

    def order(self, keys: Iterable[TrialKey]) -> list[TrialKey]:
        """`keys` are the trials without a score. Those of one cluster keep their order."""
        ordered = sorted(keys, key=lambda key: self._order.ranks[key.task])
        self._pending = set(ordered)
        self._records = {key: record for key, record in self._records.items() if key not in self._pending}
        return ordered

    def add(self, record: TrialRecord) -> None:
        self._records[record.key] = record
        self._pending.discard(record.key)
        if record.key in (awaited := self._awaited.get(record.model, set())):
            awaited.remove(record.key)
            if not awaited:
                del self._courses[record.model]

    def decide(self, key: TrialKey) -> Decision:
        """After `wait`, ask again when a trial has ended: one that is earlier in the order is still running."""
        course, place = self.course(key.model), self._order.places[key.task]
        if look := course.last_look(key.harness):
            return "run" if place < look.clusters else "spare"
        # If nothing is awaited, the next look needs trials that this command does not run, so waiting would not help.
        return "wait" if self._awaited[key.model] and place >= (course.next_size or 0) else "run"

    def course(self, model: str) -> StoppingHistory:
        if model not in self._courses:
            course = self._courses[model] = StoppingHistory(self._samples(model), self._manifest.analysis)
            going = {harness for pair in course.looks for harness in pair if not course.last_look(harness)}
            tasks = self._order.first(course.next_size or 0).intersection(self._order.counted)
            self._awaited[model] = {
                key for key in self._pending if key.model == model and key.harness in going and key.task in tasks
            }
        return self._courses[model]

    def _samples(self, model: str) -> list[CellTrials]:
        trials: dict[str, list[TrialRecord]] = {key.harness: [] for key in self._pending if key.model == model}
        for key, record in self._records.items():
            if key.model == model:
                trials.setdefault(key.harness, []).append(record)
        similarity, reasons = self._manifest.analysis.count_similarity, spoiled(self._records.values())
        return [
            CellTrials(harness, model, entry, trials[harness], similarity, asked_of(harness, self._manifest), reasons)
            for harness, entry in self._manifest.harnesses.items()
            if harness in trials
        ]


def why_not_extend(before: Manifest, after: Manifest, records: Iterable[TrialRecord]) -> str | None:
    """The reason to refuse the settings `after`, if they would give a comparison a second chance of a verdict.

    More harnesses or models, and another margin or baseline, leave the looks' tasks as they are, and are allowed.
    """
    old, new = before.analysis, after.analysis
    changes = {
        "leave out --stop-early": not new.stop_early,
        f"change --seed from {old.seed}": old.seed != new.seed,
        "change its tasks": _clusters(before) != _clusters(after),
        f"change --repeats from {before.repeats}": before.repeats != after.repeats,
        "change --count-similarity": old.count_similarity != new.count_similarity,
    }
    if not (old.stop_early and (change := next((words for words, made in changes.items() if made), None))):
        return None
    rule = StopRule(before, records)
    if not any(looks for model in before.models for looks in rule.course(model).looks.values()):
        return None
    return (
        f"This run stops early and has already looked at its scores, so to {change} would make false verdicts "
        "likelier than 5%. Give the same settings as before, or a new --out."
    )


def _clusters(manifest: Manifest) -> dict[str, str]:
    return {name: task.cluster for name, task in manifest.tasks.items()}
