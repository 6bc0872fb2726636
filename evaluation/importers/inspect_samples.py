"""What counts of one sample in a log of Inspect AI: its question, its scores, its ending and the agent's spend."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import sha256
from typing import Any

from evaluation.records.counts import known_total
from evaluation.records.trial import Cause

Json = dict[str, Any]

GRADES = {"C": True, "P": 0.5, "I": False, "N": False, "yes": True, "true": True, "no": False, "false": False}
GRADER = "grader"
"""The role that Inspect's scorers ask for."""
CAUSES: dict[str | None, Cause] = {
    "context": "overflow",
    "time": "budget_time",
    "working": "budget_time",
    "message": "budget_model_calls",
    "turn": "budget_model_calls",
    "token": "budget_tokens",
    "cost": "budget_cost",
}
USAGE = {"tokens": "total_tokens", "cost_usd": "total_cost"}


@dataclass(frozen=True)
class Sample:
    task: str
    epoch: int
    question: tuple[bytes, bytes] = (b"", b"")
    """Hashes of the input and of the target."""
    scores: Mapping[str, Any] = field(default_factory=dict)
    spend: Mapping[str, float | None] = field(default_factory=dict)
    cause: Cause | None = None
    invalidated: bool = False


def digest(sample: Json, spec: Json) -> Sample:
    asked, target = (sha256(_text(sample.get(part)).encode(errors="replace")).digest() for part in ("input", "target"))
    limit = sample.get("limit")
    cause = CAUSES.get(limit.get("type") if isinstance(limit, dict) else limit)
    scores = dict(
        part for scorer, score in (sample.get("scores") or {}).items() for part in values(scorer, score.get("value"))
    )
    return Sample(
        task=str(sample["id"]),
        epoch=sample["epoch"],
        question=(asked, target),
        scores=scores,
        spend=_agents_spend(sample, spec) | {"seconds": sample.get("working_time")},
        cause=cause or ("crashed" if sample.get("error") and scores else None),
        invalidated=bool(sample.get("invalidation")),
    )


def values(scorer: str, value: Any) -> Iterator[tuple[str, Any]]:
    """A score by its name. A scorer that gives several has them as `SCORER.KEY`."""
    parts = {f"{scorer}.{key}": part for key, part in value.items()} if isinstance(value, dict) else {scorer: value}
    for name, part in parts.items():
        yield name, GRADES.get(part, GRADES.get(part.lower(), part)) if isinstance(part, str) else part


def _text(content: Any) -> str:
    """The text of a string, of messages or of their parts. A picture is named as a summary names it."""
    if isinstance(content, list):
        return " ".join(map(_text, content))
    if isinstance(content, dict):
        return _text(content.get("content", content.get("text", f"({str(content.get('type')).capitalize()})")))
    return " ".join(str(content or "").split())


def _agents_spend(sample: Json, spec: Json) -> dict[str, float | None]:
    """A sample's usage has the grader's in it. Only the transcript tells them apart when one model is both."""
    usage: Json = sample.get("model_usage") or {}
    events = sample.get("events") or []
    start = next((at for at, event in enumerate(events) if _begins_scoring(event)), None)
    if start is None:
        named = {name for scorer in spec.get("scorers") or () for name in _models(scorer)} - {spec["model"]}
        by_role = [] if named else [(sample.get("role_usage") or {}).get(GRADER) or {}]
        return _less([used for model, used in usage.items() if model not in named], by_role)
    ended = sample.get("completed_at")
    if ended and datetime.fromisoformat(events[start]["timestamp"]) > datetime.fromisoformat(ended):
        # It was scored again. The first grader's usage stays in the total, though its calls leave the transcript.
        return _less([used for _, used in _calls(events[:start])], [])
    grading = _calls(events[start:])
    # A model that only graded is left out whole, so that it needs no price.
    own = {
        model
        for model, used in usage.items()
        if used["total_tokens"] > sum(call["total_tokens"] for name, call in grading if name == model)
    }
    return _less([usage[model] for model in own], [call for model, call in grading if model in own])


def _begins_scoring(event: Json) -> bool:
    return (event.get("event"), event.get("name")) == ("span_begin", "scorers")


def _models(scorer: Json) -> list[str]:
    given = (scorer.get("options") or {}).get("model")
    models = given if isinstance(given, list) else [given]
    return [str(model.get("model") if isinstance(model, dict) else model) for model in models if model]


def _calls(events: Sequence[Json]) -> list[tuple[str, Json]]:
    """The model and the usage of each call that was paid for."""
    paid = (event for event in events if event.get("event") == "model" and event.get("cache") != "read")
    return [(event["model"], used) for event in paid if (used := (event.get("output") or {}).get("usage"))]


def _less(usages: Sequence[Json], deducted: Sequence[Json]) -> dict[str, float | None]:
    def rest(key: str) -> float | None:
        spent = known_total(usage.get(key) for usage in usages)
        return spent and spent - sum(usage.get(key) or 0 for usage in deducted)

    return {name: rest(key) for name, key in USAGE.items()}
