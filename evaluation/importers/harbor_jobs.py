"""Job folders of Harbor. An agent is a harness, and the attempts at a task are its repeats."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from math import isclose
from pathlib import Path
from statistics import fmean
from typing import Any

from evaluation.importers.attempts import Attempt, Setup, check_scorer, note_other_scorers, without_credentials
from evaluation.records.counts import known_total
from evaluation.records.trial import Cause
from evaluation.words import counted, grouped
from tasks.data_files import read_data
from tasks.errors import InputError

Json = dict[str, Any]

RESULT = "result.json"
AGENT_SETTINGS = ("import_path", "base_url", "env", "skills", "mcp_servers", "resume_trajectory", "load_trajectory")
AGENT_CONDITIONS = ("override_timeout_sec", "max_timeout_sec", "extra_allowed_hosts")
TRIAL_CONDITIONS = (
    *("timeout_multiplier", "agent_timeout_multiplier"),
    *("extra_instructions", "extra_instruction_paths", "user_agent"),
)
ENVIRONMENT_CONDITIONS = (
    *("override_cpus", "override_memory_mb", "override_storage_mb", "override_gpus", "override_tpu"),
    *("type", "env", "mounts", "extra_docker_compose", "extra_allowed_hosts"),
)
VERIFIER_SETTINGS = ("import_path", "kwargs", "env")
CAUSES: dict[str, Cause] = {
    "AgentTimeoutError": "budget_time",
    "NonZeroAgentExitCodeError": "crashed",
    "ContextWindowExceededError": "overflow",
    "ContextLengthExceededError": "overflow",
    "OutputTokenExceededError": "reply_cut",
    "OutputLengthExceededError": "reply_cut",
    "AgentSafetyRefusalError": "refused",
    "ContentPolicyViolationError": "refused",
}
"""The errors that Harbor holds to be the agent's."""


@dataclass(frozen=True)
class HarborTrial:
    id: str
    regrades: str | None
    """The id of the trial whose work this one graded again."""
    finished: float
    rewards: Mapping[str, Any]
    """Empty if there is none, or if Harbor says that they are void, as after a provider's outage."""
    attempt: Attempt
    """As yet without its score."""


def read_harbor(folder: Path, notes: list[str]) -> list[HarborTrial]:
    """The trials in a trial's folder, a job's folder or a folder of jobs. Empty for any other folder."""
    path = folder / RESULT
    result = read_data(path) if path.is_file() else None
    if isinstance(result, dict) and "agent_info" in result:
        return [_checked(path, folder.resolve().parent, result)]
    inside = sorted({each.parent for each in folder.glob(f"*/{RESULT}") if not each.parent.is_symlink()})
    trials = [trial for each in inside for trial in read_harbor(each, notes)]
    job = result if isinstance(result, dict) else {}
    # A job's own file may list its trials, which serves when their folders were not kept.
    trials = trials or [
        _checked(path, folder.resolve(), each, n) for n, each in enumerate(job.get("trial_results") or ())
    ]
    planned = job.get("n_total_trials")
    if isinstance(planned, int) and planned > len(trials):
        notes.append(f"The job {folder.name} has no result for {counted(planned - len(trials), 'trial')}.")
    return trials


def harbor_attempts(trials: Sequence[HarborTrial], scorer: str | None, notes: list[str]) -> list[Attempt]:
    jobs = grouped(((trial.attempt.run, trial.attempt.suite), trial) for trial in _last_graded(trials))
    # One order for all jobs, so that two which have the same rewards are scored by the same one.
    order = dict.fromkeys(["reward", *(name for trial in trials for name in trial.rewards)])
    attempts = []
    for (job, _), own in jobs.items():
        given = {name for trial in own for name in trial.rewards}
        if names := [name for name in order if name in given]:
            check_scorer(job, scorer, names)
            note_other_scorers(names[0], () if scorer else names, notes)
        # As in Harbor's mean, a trial that has rewards and lacks this one earns 0.
        scored = [
            replace(each.attempt, score=each.rewards.get(scorer or names[0], 0)) if each.rewards else each.attempt
            for each in own
        ]
        notes += _uneven_means(job, scored)
        attempts += scored
    return attempts


def _last_graded(trials: Sequence[HarborTrial]) -> Iterator[HarborTrial]:
    """Each run of an agent once, with the rewards of its last regrade."""
    by_id = {trial.id: trial for trial in trials}
    latest: dict[str, tuple[tuple[float, int], HarborTrial]] = {}
    for trial in by_id.values():
        line = [trial.id]
        while line[-1] in by_id and (source := by_id[line[-1]].regrades) and source not in line:
            line.append(source)
        age = (trial.finished if trial.regrades else -1, len(line))
        if line[-1] not in latest or age > latest[line[-1]][0]:
            latest[line[-1]] = age, trial
    for first, (_, trial) in latest.items():
        # A regrade has the limits of the job that regraded, and no time of the agent's.
        ran = by_id.get(first, trial).attempt
        yield replace(trial, attempt=replace(trial.attempt, conditions=ran.conditions, spend=ran.spend))


def _uneven_means(job: Path, attempts: Sequence[Attempt]) -> Iterator[str]:
    """Harbor weighs a task by its scored attempts, which would let an outage choose the weights of a comparison."""
    scored = (each for each in attempts if isinstance(each.score, int | float))
    for name, own in grouped((f"{each.harness.name} on {each.model.name}", each) for each in scored).items():
        tasks = grouped((each.task, each.score) for each in own)
        theirs, ours = fmean(each.score for each in own), fmean(map(fmean, tasks.values()))
        if not isclose(theirs, ours):
            yield (
                f"In the job {job.name}, the tasks of {name} have unequal numbers of scored attempts. "
                f"Each task counts once here ({ours:.3g}); Harbor's mean, of attempts, is {theirs:.3g}."
            )


def _checked(path: Path, job: Path, result: Any, number: int = 0) -> HarborTrial:
    try:
        source = (result.get("config") or {}).get("source_trial") or {}
        rewards = (result.get("verifier_result") or {}).get("rewards") if result.get("reward_valid", True) else None
        return HarborTrial(
            id=result.get("id") or f"{path.resolve()}#{number}",
            regrades=source.get("trial_id") or (source.get("path") and _id_at(Path(source["path"]), job)),
            finished=datetime.fromisoformat(result["finished_at"]).timestamp() if result.get("finished_at") else 0,
            rewards=dict(rewards or {}),
            attempt=_attempt(path, job, result),
        )
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{path} is not laid out as Harbor writes a trial ({error!r}).") from None


def _id_at(folder: Path, job: Path) -> str:
    """Of a source that is named by its folder alone. The jobs may have been moved together since."""
    for path in (folder / RESULT, job.parent / folder.parent.name / folder.name / RESULT):
        if path.is_file():
            return str(read_data(path).get("id") or f"{path.resolve()}#0")
    return str(folder)


def _attempt(path: Path, job: Path, result: Json) -> Attempt:
    agent, config = result["agent_info"], result.get("config") or {}
    settings, model = config.get("agent") or {}, agent.get("model_info") or {}
    options = {"version": agent.get("version"), **(settings.get("kwargs") or {}), **_given(settings, AGENT_SETTINGS)}
    environment = _given(config.get("environment") or {}, ENVIRONMENT_CONDITIONS)
    conditions = _given(settings, AGENT_CONDITIONS) | _given(config, TRIAL_CONDITIONS)
    edition = {"verifier": _given(config.get("verifier") or {}, VERIFIER_SETTINGS) or None}
    all_steps = [result, *(result.get("step_results") or ())]
    errors = [step["exception_info"].get("exception_type") for step in all_steps if step.get("exception_info")]
    steps = [result] if result.get("agent_result") else all_steps[1:]
    used = [step["agent_result"] for step in steps if step.get("agent_result")]
    return Attempt(
        source=path,
        run=job,
        suite=result.get("source") or "tasks",
        task=result["task_name"],
        edition=edition | _given(result, ["task_checksum"]),
        harness=Setup(agent["name"], options),
        model=Setup("/".join(filter(None, [model.get("provider"), model.get("name")])) or "no model", {}),
        conditions=conditions | {f"environment.{name}": value for name, value in environment.items()},
        score=None,
        spend={
            "tokens": known_total(each.get(name) for each in used for name in ("n_input_tokens", "n_output_tokens")),
            "cost_usd": known_total(each.get("cost_usd") for each in used),
            "seconds": _seconds([step.get("agent_execution") or {} for step in steps or [result]]),
        },
        cause=next((CAUSES[error] for error in errors if error in CAUSES), None),
    )


def _given(settings: Json, names: Sequence[str]) -> Json:
    values = ((name, settings.get(name)) for name in names)
    plain = ((name, without_credentials(value) if isinstance(value, dict) else value) for name, value in values)
    return {name: value for name, value in plain if value}


def _seconds(timings: Sequence[Json]) -> float | None:
    spans = [(timing.get("started_at"), timing.get("finished_at")) for timing in timings]
    return known_total(
        (datetime.fromisoformat(end) - datetime.fromisoformat(start)).total_seconds() if start and end else None
        for start, end in spans
    )
