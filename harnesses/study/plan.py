"""The trials that a comparison will run, and all that they need."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from evaluation.records.conditions import Conditions
from evaluation.records.faults import is_faulted
from evaluation.records.manifest import Manifest
from evaluation.records.trial import TrialKey
from harnesses.execution.job import Job
from harnesses.gateway.settings import ModelSettings
from harnesses.study.arms import Arm
from harnesses.study.config import DEFAULT_CONCURRENCY, StudyConfig
from harnesses.study.environments import Served
from harnesses.study.models import RunModels
from harnesses.study.recordings import Recordings
from harnesses.traits import Traits
from mcp_tools.core.settings import ToolSettings
from tasks.task import Task


@dataclass(frozen=True, repr=False)  # `asyncio.run` takes the repr of what it returns, which for many tasks is slow.
class Plan:
    config: StudyConfig
    """As the user gave it. The settings that hold are the manifest's."""
    manifest: Manifest
    suite: Sequence[Task]
    tasks: dict[str, Task]
    """Those of the suite that are selected and can run."""
    offered: dict[str, tuple[str, ...]]
    """The tools that each task offers."""
    served: Mapping[str, Served]
    tools: ToolSettings
    arms: Mapping[str, Arm]
    """By label. Step mode has none."""
    models: RunModels
    recordings: Recordings | None
    exactly: frozenset[TrialKey] | None = None
    """When set, these trials run and no others, whatever `--stop-early` would choose."""

    @property
    def size(self) -> int:
        return sum(1 for _ in self.keys())

    @property
    def stops_early(self) -> bool:
        return self.manifest.analysis.stop_early and self.exactly is None

    @property
    def uses_models(self) -> bool:
        return not self.config.replay_only and any(entry.uses_model for entry in self.manifest.harnesses.values())

    @property
    def called_models(self) -> list[ModelSettings]:
        """The judge, the reviewer and the user included."""
        compared = self.models.compared if self.uses_models else ()
        return [] if self.config.replay_only else [*compared, *self.models.assisting]

    @property
    def concurrency(self) -> int:
        return self.concurrency_on(self.models)

    @property
    def most_at_once(self) -> int:
        """The concurrency if a local model turns out to take many calls at once."""
        return self.concurrency_on(self.models.each(lambda model: replace(model, calls_at_once=DEFAULT_CONCURRENCY)))

    def concurrency_on(self, models: RunModels) -> int:
        """A local model says how many, once it is served. Several would only take each other's cores."""
        usual, compared = DEFAULT_CONCURRENCY, models.compared
        if self.uses_models and all(model.concurrency for model in compared):
            usual = compared[0].calls_at_once if len(compared) == 1 else 1
        return 1 if self.config.debug else self.config.concurrency or usual

    def keys(self) -> Iterator[TrialKey]:
        """Task by task, so that a run cut short has whole pairs. The harnesses take turns at going first."""
        followers = self.manifest.followers
        labels = [label for label in self.manifest.harnesses if label not in followers]
        for repeat in range(self.manifest.repeats):
            for number, task in enumerate(self.tasks):
                first = (number + repeat) % len(labels)
                for model in self.manifest.models:
                    for harness in [*labels[first:], *labels[:first], *followers]:
                        key = TrialKey(task, harness, model, repeat)
                        if self.exactly is None or key in self.exactly:
                            yield key

    def keys_without(self, done: Container[TrialKey]) -> list[TrialKey]:
        return [key for key in self.keys() if key not in done]

    @cached_property
    def _conditions(self) -> dict[str, Conditions]:
        run, harnesses = self.manifest.conditions, self.manifest.harnesses
        return {
            label: run.model_copy(update={"budget": entry.budget, "faults": run.faults if is_faulted(label) else None})
            for label, entry in harnesses.items()
        }

    def repeat_of(self, key: TrialKey) -> int:
        """The repeat whose user and faults a trial meets. A fork must meet those of the trial that it follows."""
        return self.recordings.followed(key).repeat if self.recordings else key.repeat

    def job(self, key: TrialKey) -> Job:
        task, conditions = self.tasks[key.task], self._conditions[key.harness]
        arm = self.arms.get(key.harness)
        traits = arm.traits if arm else Traits()
        without_answers = {"answer": None, "references": ()}
        job = Job(
            key=key,
            prompt=task.request,
            files=task.files,
            tools=self.offered[task.id],
            corpus=task.corpus,
            conditions=conditions,
            like_repeat=self.repeat_of(key),
            origin=f"{self.manifest.tasks[task.id].hash} {self.manifest.models[key.model].model_dump_json()} "
            + " ".join(f"{name}={self.manifest.tools.get(name)}" for name in self.offered[task.id]),
            environment=task.environment,
            all_served=self.served[task.id].is_all_offered(task),
            has_user=bool(task.user),
            system=task.system,
            conversation=task.conversation and task.conversation.model_copy(update={"user_system": ""}),
            has_prompt=bool(task.prompt),
            has_private_server=conditions.mcp_server_per_trial
            and not self.manifest.server_sources.keys().isdisjoint(self.offered[task.id]),
            may_review=traits.reviews,
            reference=task.chain if traits.reference else (),
            step_task=task.model_copy(update=without_answers) if conditions.mode == "step" else None,
        )
        return arm.additions.applied(job, traits.native) if arm else job
