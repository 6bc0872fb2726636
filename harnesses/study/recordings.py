"""What `--replay` names: a run folder or a bundle, and which of its trials each new trial follows."""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from evaluation.records.conditions import ModelEntry
from evaluation.records.events import Event, read_events
from evaluation.records.folder import read_held, read_manifest, read_trials, trial_folder
from evaluation.records.manifest import Manifest
from evaluation.records.recording import Recording, recording_of
from evaluation.records.requests import request_text, requests_of
from evaluation.records.trial import TrialKey
from evaluation.words import listed
from harnesses.storage.bundle import Bundle, is_unzipped_bundle
from tasks.errors import InputError, suggest
from tasks.spec import Spec

_CONTEXT = 40
"""Characters of a line that are shown before the place where it differs."""


@dataclass
class Recordings:
    folder: Path
    manifest: Manifest
    traces: dict[TrialKey, str]
    """The folder of each recorded trial."""
    bundle: Bundle | None
    named: str | None
    """The label given as `harness=`."""
    labels: dict[str, str] = field(default_factory=dict)
    """For each of the run's harnesses, the recorded one that it follows."""
    forking: bool = False

    @classmethod
    def open(cls, text: str) -> "Recordings":
        """From `PATH[,harness=LABEL]`."""
        spec = Spec(text) if Path(text).exists() else Spec.parse(text)
        for key in spec.options.keys() - {"harness"}:
            raise InputError(f"--replay {spec}: there is no option {key}. Write PATH or PATH,harness=LABEL.")
        if not (path := Path(spec.name).expanduser()).exists():
            raise InputError(f"--replay: there is no run folder or bundle {path}.")
        bundle = Bundle(path) if path.is_file() or is_unzipped_bundle(path) else None
        folder = bundle.folder if bundle else path
        manifest, named = read_manifest(folder), spec.options.get("harness")
        if named and named not in manifest.harnesses:
            raise InputError(f"--replay: {path} has no harness {named}. {suggest(named, manifest.harnesses)}")
        traces = {record.key: record.dir for record in (*read_held(folder), *read_trials(folder))}
        return cls(folder, manifest, traces, bundle, named)

    @property
    def settings(self) -> Manifest:
        """Those that a replay starts from. Where the recorded run was forked is no setting of the replay."""
        conditions = self.manifest.conditions.model_copy(update={"fork_at": None})
        return self.manifest.model_copy(update={"conditions": conditions})

    def match(self, run: Manifest, *, only: bool) -> None:
        """Choose the recorded harness for each of the run's, and refuse recordings of another model."""
        if only and (hosted := [label for label, entry in run.harnesses.items() if not entry.controlled]):
            raise InputError(f"{hosted[0]} runs on its own model, which cannot be replayed: leave it out.")
        self.forking = run.conditions.fork_at is not None
        recorded = [label for label, entry in self.manifest.harnesses.items() if entry.uses_model]
        asking = [label for label, entry in run.harnesses.items() if entry.uses_model]
        strangers = [label for label in asking if label not in recorded and label not in run.followers]
        stand_in = self.named or (recorded[0] if len(recorded) == 1 else None)
        if strangers and not stand_in:
            raise InputError(
                f"--replay has no trials of {strangers[0]}. Say whose it should follow with PATH,harness=LABEL: "
                f"there are {listed(recorded) or 'none'}."
            )
        self.labels = {label: label for label in asking if label in recorded}
        if stand_in:
            # If every harness has a recording of its own, `harness=` applies to all of them.
            self.labels |= dict.fromkeys(strangers or (self.labels if self.named else ()), stand_in)
        if asking and not (shared := run.models.keys() & self.manifest.models.keys()):
            raise InputError(
                f"--replay has no replies of {listed(run.models)}, only of {listed(self.manifest.models)}."
            )
        for label in shared if asking else ():
            if _sampling(run.models[label]) != _sampling(self.manifest.models[label]):
                raise InputError(
                    f"--replay: the model {label} was {_sampling(self.manifest.models[label])} there, and is "
                    f"{_sampling(run.models[label])} here. Give it the same settings."
                )

    def of(self, key: TrialKey) -> Recording:
        followed = self.followed(key)
        return self.bundle.recording(followed) if self.bundle else recording_of(self._events(followed))

    def difference(self, key: TrialKey, events: Sequence[Event]) -> str:
        """Where the first request that the recording lacks differs from the recorded one of its number."""
        followed = self.followed(key)
        if followed not in self.traces:
            return "The recording does not have this trial."
        if self.bundle:
            return "A bundle holds no requests to compare it with."
        ours, request = next(pair for pair in requests_of(events) if pair[0].failure == "unrecorded")
        for place, (event, recorded) in enumerate(requests_of(self._events(followed)), 1):
            if (event.number or place) == ours.number:
                return _first_change(request_text(recorded), request_text(request))
        return "The recorded trial had ended by then."

    def followed(self, key: TrialKey) -> TrialKey:
        """The recorded trial to follow. When `forking`, a repeat that was not recorded follows the first."""
        followed = key._replace(harness=self.labels.get(key.harness, ""))
        return followed._replace(repeat=0) if self.forking and followed not in self.traces else followed

    def _events(self, key: TrialKey) -> list[Event]:
        return read_events(trial_folder(self.folder, self.traces[key])) if key in self.traces else []


def _sampling(model: ModelEntry) -> Mapping[str, object]:
    return {"name": model.name} | {name: value for name, value in model.settings.items() if name != "price"}


def _first_change(recorded: str, now: str) -> str:
    old, new = recorded.splitlines(), now.splitlines()
    for kind, start, end, new_start, new_end in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if kind != "equal":
            before, after = "\n".join(old[start:end]), "\n".join(new[new_start:new_end])
            alike = next(
                (at for at, pair in enumerate(zip(before, after, strict=False)) if len(set(pair)) > 1),
                min(len(before), len(after)),
            )
            skipped = max(0, alike - _CONTEXT)
            shown = (repr(text[skipped : skipped + 4 * _CONTEXT]) if text else "nothing" for text in (before, after))
            return "Where the recording has {}, it has {}.".format(*shown)
    return "The recorded call got no reply."
