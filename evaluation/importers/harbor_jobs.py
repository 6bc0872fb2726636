"""Job folders of Harbor. An agent is a harness, and the attempts at a task are its repeats."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from evaluation.importers.attempts import Attempt, Setup
from evaluation.records.counts import known_total
from evaluation.words import counted
from tasks.data_files import read_data
from tasks.errors import InputError

RESULT = "result.json"
AGENT_SETTINGS = ("import_path", "skills", "mcp_servers", "override_timeout_sec")
TRIAL_SETTINGS = ("timeout_multiplier", "agent_timeout_multiplier", "extra_instructions")


def harbor_attempts(folder: Path, notes: list[str]) -> list[Attempt]:
    """The attempts in a trial's folder, a job's folder or a folder of jobs. Empty for any other folder."""
    result = read_data(folder / RESULT) if (folder / RESULT).is_file() else None
    if isinstance(result, dict) and "agent_info" in result:
        return [_checked(folder / RESULT, result)]
    inside = sorted({path.parent for path in folder.glob(f"*/{RESULT}") if not path.parent.is_symlink()})
    attempts = [attempt for each in inside for attempt in harbor_attempts(each, notes)]
    job = result if isinstance(result, dict) else {}
    # A job's own file may list its trials, which serves when their folders were not kept.
    attempts = attempts or [_checked(folder / RESULT, each) for each in job.get("trial_results") or ()]
    planned = job.get("n_total_trials")
    if isinstance(planned, int) and planned > len(attempts):
        notes.append(f"The job {folder.name} has no result for {counted(planned - len(attempts), 'trial')}.")
    return attempts


def _checked(path: Path, result: Any) -> Attempt:
    try:
        return _attempt(path, result)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{path} is not laid out as Harbor writes a trial ({error!r}).") from None


def _attempt(path: Path, result: dict[str, Any]) -> Attempt:
    agent, config = result["agent_info"], result.get("config") or {}
    settings = config.get("agent") or {}
    options = {"version": agent.get("version"), **(settings.get("kwargs") or {})}
    options |= {name: settings.get(name) or None for name in AGENT_SETTINGS}
    options |= {name: config.get(name) or None for name in TRIAL_SETTINGS}
    model = agent.get("model_info") or {}
    # Harbor itself says when a reward is void, as after a provider's outage.
    rewards = (result.get("verifier_result") or {}).get("rewards") if result.get("reward_valid", True) else None
    steps = [result] if result.get("agent_result") else result.get("step_results") or []
    used = [step["agent_result"] for step in steps if step.get("agent_result")]
    return Attempt(
        source=path,
        suite=result.get("source") or "tasks",
        task=result["task_name"],
        harness=Setup(agent["name"], options),
        model=Setup("/".join(filter(None, [model.get("provider"), model.get("name")])) or "no model", {}),
        scores=dict(sorted((rewards or {}).items(), key=lambda item: item[0] != "reward")),
        spend={
            "tokens": known_total(each.get(name) for each in used for name in ("n_input_tokens", "n_output_tokens")),
            "cost_usd": known_total(each.get("cost_usd") for each in used),
            "seconds": _seconds([step.get("agent_execution") or {} for step in steps or [result]]),
        },
    )


def _seconds(timings: Sequence[dict[str, Any]]) -> float | None:
    spans = [(timing.get("started_at"), timing.get("finished_at")) for timing in timings]
    return known_total(
        (datetime.fromisoformat(end) - datetime.fromisoformat(start)).total_seconds() if start and end else None
        for start, end in spans
    )
