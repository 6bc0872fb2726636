"""Whether new trials are comparable with those that a run folder already holds."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from evaluation.records import counts, upgrade
from evaluation.records.conditions import Conditions
from evaluation.records.folder import MANIFEST, iter_lines, read_held, read_manifest
from evaluation.records.manifest import HarnessEntry, Manifest
from evaluation.records.trial import TrialKey, TrialRecord
from evaluation.scoring.revision import SCORER_REVISION
from evaluation.summary.spoilage import Spoilage
from mcp_tools.core.secrets import hide_passwords
from mcp_tools.server.catalog import on_request
from tasks.errors import InputError

Entry = TypeVar("Entry")

_JUDGING = ("judge", "reviewer", "judge_prompt_hash", "judge_samples", "judge_pictures", "empty_work", "renderer")
_CONTENT = "the content "
"""Starts the name of a digest, whose values would tell the reader nothing."""


class Incomparable(InputError):
    def __init__(self, folder: Path, difference: str, way_out: str) -> None:
        super().__init__(
            f"{folder} holds trials that new ones could not be compared with. {difference}. "
            f"Undo that, {way_out}or choose another --out."
        )
        self.difference = difference


def stored_manifest(folder: Path | None) -> Manifest | None:
    """That of a run folder which holds a trial."""
    has_trials = folder and (folder / MANIFEST).exists() and (any(iter_lines(folder)) or any(read_held(folder)))
    return read_manifest(folder) if folder and has_trials else None


def conditions_in_force(run: Manifest) -> dict[str, Any]:
    """The conditions, less the budget, which is each harness's, and those that have nothing to act on in this run."""
    idle = {"budget"}
    if not run.conditions.user:
        idle |= {"user", "user_turns"}
    if not run.server_sources:
        idle.add("mcp_server_per_trial")
    if not any(entry.sees_rubric for entry in run.harnesses.values()):
        idle.add("quote_rubric")
    return run.conditions.model_dump(exclude=idle)


@dataclass
class ExistingRun:
    """What a run folder holds so far."""

    manifest: Manifest | None = None
    scored: set[TrialKey] = field(default_factory=set)
    unscored: dict[TrialKey, TrialRecord] = field(default_factory=dict)
    """Trials whose agent has finished, and which only need scoring."""
    outdated: dict[TrialKey, TrialRecord] = field(default_factory=dict)
    """Trials that an older scorer scored, where a newer one may differ."""
    failed: set[TrialKey] = field(default_factory=set)
    """Trials that have ended without a valid score at some time."""
    spoilage: Spoilage = field(default_factory=Spoilage)
    judged: bool = False
    cost_usd: float = 0
    """What the scored trials cost."""

    @classmethod
    def of(cls, folder: Path) -> "ExistingRun":
        if not (folder / MANIFEST).exists():
            return cls()
        existing = cls(read_manifest(folder))
        costs: dict[TrialKey, float] = {}
        for record in iter_lines(folder):
            existing.add(record)
            existing.spoilage.add(record)
            costs[record.key] = counts.dollars(record) if record.score is not None else 0
        for record in existing.spoilage.unscored():
            existing.add(record)
        existing.cost_usd = sum(costs.values())
        for record in read_held(folder):
            if record.key not in existing.scored:
                existing.unscored.setdefault(record.key, record)
        return existing

    def add(self, record: TrialRecord) -> None:
        self.scored.discard(record.key)
        self.unscored.pop(record.key, None)
        self.outdated.pop(record.key, None)
        if record.score is not None:
            self.scored.add(record.key)
            self.judged |= record.judge_usage is not None
            can_differ = record.kind != "similarity" and record.grade and not record.grade.steps
            if can_differ and record.scorer_revision < SCORER_REVISION:
                self.outdated[record.key] = record
        else:
            self.failed.add(record.key)
            if record.agent_status:
                self.unscored[record.key] = record

    def extended(self, new: Manifest, folder: Path) -> Manifest:
        """The manifest of the old trials and the new together. Settings that no finished trial rests on may change."""
        kept = self.scored | self.unscored.keys()
        if not self.manifest or not kept:
            return new
        old = self.manifest
        tasks = _only(old.tasks, (key.task for key in kept))
        harnesses = _only(old.harnesses, (key.harness for key in kept))
        models = _only(old.models, (key.model for key in kept))

        def refuse(subject: str, *before_and_after: Mapping[str, Any], way_out: str = "") -> None:
            if changes := list(changes_in(*before_and_after)):
                raise Incomparable(folder, f"{subject}: {'; '.join(changes[:4])}", way_out)

        conditions = self._continued_conditions(old.conditions, new.conditions)
        before, after = conditions_in_force(old), conditions_in_force(new.model_copy(update={"conditions": conditions}))
        free = set() if self.judged else set(_JUDGING)
        if not any(tasks[key.task].kind == "checkpoints" for key in self.scored if key.task in tasks):
            free.add("threshold")
        rules = before["scoring"].keys() - free
        scorings = (_only(each.pop("scoring"), rules) for each in (before, after))
        refuse("Scoring", *scorings, way_out="score it again with `score --from`, ")
        shared = before.keys() & after.keys()
        if not any(entry.has_user for entry in tasks.values()):
            shared -= {"user", "user_turns"}
        elif "user" in shared:
            refuse("The simulated user", before["user"], after["user"])
        refuse("The run", _only(before, shared), _only(after, shared))
        relabel = "give it a new label with as=NAME, "
        going_on = {
            label: _continued(harnesses[label], new.harnesses[label])
            for label in harnesses.keys() & new.harnesses.keys()
        }
        for label, entries in going_on.items():
            refuse(f"Harness {label}", *map(_comparable, entries), way_out=relabel)
        for label in models.keys() & new.models.keys():
            refuse(f"Model {label}", models[label].model_dump(), new.models[label].model_dump(), way_out=relabel)
            for what, names in (("the name in its replies", "served_as"), ("the hash of its weights", "weights")):
                if all(seen := [getattr(run, names).get(label) for run in (old, new)]):
                    refuse(f"Model {label}", *({what: each} for each in seen))
        for name in tasks.keys() & new.tasks.keys():
            hashes = (
                {f"{_CONTENT}of its text, files, state, servers or scoring": each[name].hash}
                for each in (tasks, new.tasks)
            )
            refuse(f"Task {name}", *hashes, way_out="give it a new id, ")
            if tasks[name].servers and new.tasks[name].servers:
                refuse(f"Task {name}", *({"its server": ", ".join(each[name].servers)} for each in (tasks, new.tasks)))
        old_tools = {name for entry in tasks.values() for name in (old.tools if entry.tools is None else entry.tools)}
        shared_tools = old_tools & old.tools.keys() & new.tools.keys()
        refuse("The tools", _only(old.tools, shared_tools), _only(new.tools, shared_tools))
        for name in sorted(shared_tools & old.server_sources.keys() & new.server_sources.keys()):
            refuse(f"The server of {name}", *({"its source": each.server_sources[name]} for each in (old, new)))
        if all(any(entry.tools is None for entry in entries.values()) for entries in (tasks, new.tasks)):
            refuse("The tools", _availability(old, new), _availability(new, old))
        all_tasks = _merged(old.tasks, tasks, new.tasks)
        return new.model_copy(
            update={
                "created": old.created,
                "repeats": max(new.repeats, *(key.repeat + 1 for key in kept)),
                "versions": old.versions
                | {name: _seen(old.versions.get(name), now) for name, now in new.versions.items()},
                "tasks": all_tasks,
                "left_out": {name: why for name, why in (old.left_out | new.left_out).items() if name not in all_tasks},
                "harnesses": _merged(old.harnesses, harnesses, new.harnesses)
                | {label: after for label, (_, after) in going_on.items()},
                "models": _merged(old.models, models, new.models),
                "tools": _only(old.tools, old_tools) | new.tools,
                "server_sources": old.server_sources | new.server_sources,
                "missing_tools": new.missing_tools or old.missing_tools,
                "conditions": conditions,
                "analysis": new.analysis.model_copy(
                    update={"ablations": old.analysis.ablations | new.analysis.ablations}
                ),
                "concurrency": old.concurrency,
                "weights": new.weights | _only(old.weights, models),
                "served_as": new.served_as | _without(old.served_as, old.models.keys() - models.keys()),
                "trained_windows": old.trained_windows,
                "dialects": old.dialects,
            }
        )

    def _continued_conditions(self, old: Conditions, new: Conditions) -> Conditions:
        """A command that needs no judge or user keeps the run's. A judge keeps the renderers that it began with."""
        kept: tuple[str, ...] = () if new.scoring.judge or not self.judged else _JUDGING
        kept += ("renderer",) * bool(old.scoring.judge)
        scoring = new.scoring.model_copy(update={name: getattr(old.scoring, name) for name in kept})
        return new.model_copy(update={"scoring": scoring, "user": new.user or old.user})


def _continued(old: HarnessEntry, new: HarnessEntry) -> tuple[HarnessEntry, HarnessEntry]:
    """The two entries, made comparable. Folders that the harness writes to keep their old digests."""
    written = {option: digest for option, digest in old.inputs.items() if option in old.writes_to}
    new = new.model_copy(update={"inputs": new.inputs | written, "writes_to": old.writes_to})
    return upgrade.completed(old, new), new


def _comparable(entry: HarnessEntry) -> dict[str, Any]:
    contents = {f"{_CONTENT}that {option}= names": digest for option, digest in entry.inputs.items()}
    sources = {
        name if source.startswith("revision") else f"{_CONTENT}of {name}": source
        for name, source in entry.sources.items()
    }
    contents |= {f"{_CONTENT}of {name}": digest for name, digest in entry.used_files.items()}
    told = entry.model_dump(exclude={"inputs", "used_files", "sources", "source_hash", "uses_model", "spec", "context"})
    return told | {"options": hide_passwords(entry.options)} | contents | sources


def _only(entries: Mapping[str, Entry], names: Iterable[str]) -> dict[str, Entry]:
    wanted = set(names)
    return {name: entry for name, entry in entries.items() if name in wanted}


def _without(entries: Mapping[str, Entry], names: Iterable[str]) -> dict[str, Entry]:
    return _only(entries, entries.keys() - set(names))


def _merged(old: Mapping[str, Entry], kept: Mapping[str, Entry], new: Mapping[str, Entry]) -> dict[str, Entry]:
    """In the order in which they were first given."""
    return _only({**old, **new}, [*kept, *new])


def _availability(manifest: Manifest, other: Manifest) -> dict[str, str]:
    """Which tools a task without a list of tools is offered. One that needs a task's own corpus is not offered."""
    offered = manifest.tools.keys() - manifest.missing_tools.keys()
    names = (manifest.tools.keys() | other.tools.keys()).difference(on_request())
    return {name: "offered" if name in offered else "not offered" for name in names}


def changes_in(before: Mapping[str, Any], after: Mapping[str, Any]) -> Iterator[str]:
    for key in sorted(before.keys() | after.keys()):
        old, new = before.get(key), after.get(key)
        if isinstance(old, dict) and isinstance(new, dict):
            yield from changes_in(old, new)
        elif old != new:
            yield (
                f"{key} was edited" if key.startswith(_CONTENT) else f"{key} was {_shown(old)} and is now {_shown(new)}"
            )


def _shown(value: object) -> object:
    return "not set" if value is None else value


def _seen(before: str | None, now: str) -> str:
    """Adds `now` to the comma-separated versions that the run has used."""
    return ", ".join(dict.fromkeys([*(before.split(", ") if before else ()), now]))
