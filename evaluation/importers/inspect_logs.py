"""Logs of Inspect AI as attempts. A solver is a harness, a sample a task, and an epoch a repeat."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from evaluation.importers.attempts import Attempt, Setup
from evaluation.importers.inspect_files import MALFORMED, current_logs, malformed
from evaluation.importers.inspect_samples import GRADER, Json, Sample
from evaluation.importers.inspect_scores import scoring_of
from evaluation.words import counted

Questions = dict[str, tuple[bytes, bytes]]

LIMITS = ("message_limit", "token_limit", "token_limit_type", "time_limit", "working_limit", "cost_limit", "turn_limit")
TRANSPORT = (
    *("max_connections", "adaptive_connections", "max_retries", "batch", "cache", "cache_prompt"),
    *("timeout", "attempt_timeout", "stream_idle_timeout"),
)
"""Settings that change how a model is reached, and not what it says."""


def inspect_attempts(logs: Mapping[Path, Json], scorer: str | None, notes: list[str]) -> list[Attempt]:
    attempts: list[Attempt] = []
    suites: dict[str, Questions] = {}
    logs = current_logs(logs)
    versions = {(str(log["eval"].get("task")), str(log["eval"].get("task_version", 0))) for log in logs.values()}
    for path, log in logs.items():
        if not log["samples"]:
            notes.append(f"{path.name} holds no samples, and is passed over.")
            continue
        try:
            # The versions of two tasks that share their questions are numbered apart, and say nothing of each other.
            is_revised = sum(task == log["eval"]["task"] for task, _ in versions) > 1
            version = log["eval"].get("task_version", 0) if is_revised else None
            attempts += _attempts(path, log, _suite(log, suites), version, scorer, notes)
        except MALFORMED as error:
            raise malformed(path, error) from None
    return attempts


def _suite(log: Json, suites: dict[str, Questions]) -> str:
    """The name of the log's suite. Logs share a suite when equal sample ids hold the same questions."""
    questions = {sample.task: sample.question for sample in log["samples"]}
    name: str = log["eval"]["task"]
    for other, known in suites.items():
        shared = known.keys() & questions.keys()
        same_inputs, same_targets = (all(known[key][part] == questions[key][part] for key in shared) for part in (0, 1))
        # An argument of a task may reword its questions, or choose other ones.
        reworded = same_targets and len({known[key][1] for key in shared}) > 1
        if (same_inputs or reworded) if other.partition("#")[0] == name else (same_inputs and shared):
            known.update(questions)
            return other
    name = f"{name}#{len(suites) + 1}" if name in suites else name
    suites[name] = questions
    return name


def _attempts(
    path: Path, log: Json, suite: str, version: object, scorer: str | None, notes: list[str]
) -> Iterator[Attempt]:
    spec, plan = log["eval"], log.get("plan") or {}
    config, steps = spec.get("config") or {}, plan.get("steps") or []
    samples = _samples(log)
    scoring = scoring_of(path, log, samples, scorer, notes)
    if invalidated := sum(sample.invalidated for sample in samples):
        notes.append(
            f"{path.name}: {counted(invalidated, 'sample')} invalidated. `inspect eval-retry` runs them again."
        )
    options = {"task": spec["task"]}
    for number, step in enumerate(steps, 1):
        options |= {f"{number}.{key}" if len(steps) > 1 else key: value for key, value in step["params"].items()}
    harness = Setup("+".join(step["solver"] for step in steps) or spec.get("solver") or "generate", options)
    sampling = (spec.get("model_generate_config") or {}) | (plan.get("config") or {})
    model = Setup(spec["model"], (spec.get("model_args") or {}) | _without_transport(sampling))
    roles = {role: _role(given) for role, given in (spec.get("model_roles") or {}).items()}
    edition = {"task_version": version, GRADER: roles.pop(GRADER, None)}
    if scoring.name:
        edition |= {"scorer": scoring.name, "scorer_args": scoring.options or None}
    conditions = (spec.get("task_args") or {}) | roles | {name: config.get(name) for name in LIMITS}
    if scoring.reducer:
        conditions |= {"reducer": scoring.reducer, "epochs": config.get("epochs")}
    for sample in scoring.samples:
        yield Attempt(
            source=path,
            run=path,
            suite=suite,
            task=sample.task,
            edition=edition,
            harness=harness,
            model=model,
            conditions=conditions,
            score=None if sample.invalidated else sample.scores.get(scoring.name or ""),
            spend=sample.spend,
            cause=sample.cause,
        )


def _samples(log: Json) -> list[Sample]:
    """With an unscored one for each that a run which was cut short never reached."""
    spec = log["eval"]
    is_whole = log.get("status") == "success" and (log.get("results") or {}).get("logged_samples") is None
    planned = () if is_whole else (spec.get("dataset") or {}).get("sample_ids") or ()
    epochs = range(1, ((spec.get("config") or {}).get("epochs") or 1) + 1)
    samples = {(str(task), epoch): Sample(str(task), epoch) for task in planned for epoch in epochs}
    samples |= {(sample.task, sample.epoch): sample for sample in log["samples"]}
    return [samples[key] for key in sorted(samples) if key[0] not in log.get("replaced", ())]


def _role(given: Any) -> Any:
    """A role's model by its name, with its settings if it has any."""
    if isinstance(given, list):
        return [_role(each) for each in given]
    settings = (given.get("args") or {}) | _without_transport(given.get("config") or {})
    return [given["model"], settings] if settings else given["model"]


def _without_transport(config: Json) -> Json:
    return {key: value for key, value in config.items() if key not in TRANSPORT and value is not None}
