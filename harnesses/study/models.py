"""The models of a run, by the part that each plays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from evaluation.records.conditions import ModelEntry, ScoringEntry
from evaluation.records.manifest import Manifest
from evaluation.scoring.judge import JUDGE_PROMPT_HASH
from harnesses.gateway.settings import ModelSettings
from harnesses.study.config import StudyConfig
from tasks.errors import InputError, suggest
from tasks.spec import Spec

EMBEDDED_MODEL = "local/HuggingFaceTB/SmolLM2-1.7B-Instruct"


@dataclass(frozen=True)
class RunModels:
    compared: Sequence[ModelSettings]
    judge: ModelSettings | None
    reviewer: ModelSettings | None
    user: ModelSettings | None

    @property
    def assisting(self) -> list[ModelSettings]:
        return [model for model in (self.judge, self.reviewer, self.user) if model]

    def each(self, change: Callable[[ModelSettings], ModelSettings]) -> "RunModels":
        others = (model and change(model) for model in (self.judge, self.reviewer, self.user))
        return RunModels(list(map(change, self.compared)), *others)


def named_models(config: StudyConfig, has_user: bool) -> RunModels:
    compared = [ModelSettings.parse(Spec.parse(name)) for name in config.model or [EMBEDDED_MODEL]]
    user = model_named(config.user)
    return RunModels(compared, model_named(config.judge), model_named(config.reviewer), user if has_user else None)


def recorded_models(recorded: Manifest, labels: Sequence[str]) -> RunModels:
    """Settings for models that are only replayed: just what a harness or the scorer can see of them."""

    def uncalled(entry: ModelEntry, label: str) -> ModelSettings:
        provider, _, name = entry.name.partition("/")
        if window := entry.settings.get("context_window"):
            window = min(window, recorded.trained_windows.get(entry.name, window))
        return ModelSettings(provider=provider, name=name, label=label, context_window=window)

    for label in labels:
        if label not in recorded.models:
            raise InputError(f"--replay has no replies of {label}. {suggest(label, recorded.models)}")
    scoring = recorded.conditions.scoring
    judge, reviewer = (uncalled(entry, entry.name) if entry else None for entry in (scoring.judge, scoring.reviewer))
    return RunModels([uncalled(recorded.models[label], label) for label in labels], judge, reviewer, None)


def model_named(text: str | None) -> ModelSettings | None:
    return ModelSettings.parse(Spec.parse(text)) if text else None


def judged_by(
    scoring: ScoringEntry, judge: ModelSettings | None, reviewer: ModelSettings | None = None
) -> ScoringEntry:
    found: dict[str, object] = {
        "judge": judge and judge.entry(),
        "reviewer": reviewer and reviewer.entry(),
        "judge_prompt_hash": judge and JUDGE_PROMPT_HASH,
        "renderer": {},
    }
    if sees_pictures(scoring.judge_pictures, judge or reviewer):
        from mcp_tools.documents.render import installed

        found["renderer"] = installed()
    return scoring.model_copy(update=found)


def sees_pictures(most: int | None, judge: ModelSettings | None) -> bool:
    return judge is not None and judge.provider != "local" and most != 0
