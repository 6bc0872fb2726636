"""Logs of Inspect AI, in its two formats. A solver is a harness, a sample a task, and an epoch a repeat."""

import json
import sys
import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from evaluation.importers.attempts import Attempt, Setup
from evaluation.records.counts import known_total
from tasks.data_files import MAX_BYTES, read_text
from tasks.errors import InputError

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

Log = dict[str, Any]
Questions = dict[str, tuple[str, str]]
"""The input and the target of each sample."""

GRADES = {"C": True, "P": 0.5, "I": False, "N": False, "yes": True, "true": True, "no": False, "false": False}
LIMITS = ("message_limit", "token_limit", "time_limit", "working_limit", "cost_limit", "turn_limit")
TRANSPORT = ("max_connections", "adaptive_connections", "max_retries", "timeout", "attempt_timeout", "batch", "cache")
"""Settings that change how a model is reached, and not what it says."""
QUESTION_START = 200
"""A log's summaries hold only the start of a long input."""
_UNREADABLE = (
    OSError,
    ValueError,
    TypeError,
    KeyError,
    EOFError,
    RuntimeError,
    zipfile.BadZipFile,
    zlib.error,
    ZstdError,
)


def read_log(path: Path) -> Log | None:
    """None for a JSON file that is something else."""
    try:
        log = _read_archive(path) if path.suffix.lower() == ".eval" else json.loads(read_text(path))
    except _UNREADABLE as error:
        raise InputError(f"{path} cannot be read as a log of Inspect: {error}") from None
    return log if isinstance(log, dict) and isinstance(log.get("eval"), dict) else None


def _read_archive(path: Path) -> Log:
    with zipfile.ZipFile(path) as archive:

        def entry(name: str) -> Any:
            if archive.getinfo(name).file_size > MAX_BYTES:
                raise ValueError(f"its {name} is larger than the limit of {MAX_BYTES // 2**20} MB.")
            return json.loads(archive.read(name))

        # A run that has not ended has only its journal.
        names = archive.namelist()
        header = entry("header.json" if "header.json" in names else "_journal/start.json")
        journal = [name for name in names if name.startswith("_journal/summaries/")]
        parts = ["summaries.json"] if "summaries.json" in names else journal
        return {**header, "samples": [sample for name in parts for sample in entry(name)]}


def inspect_attempts(logs: Mapping[Path, Log], notes: list[str]) -> list[Attempt]:
    attempts: list[Attempt] = []
    suites: dict[str, Questions] = {}
    # A retry writes a new log under the same task id, and takes over the samples that had ended.
    ordered = sorted(logs, key=lambda path: (str(logs[path]["eval"].get("created")), path.name))
    for path in {str(logs[path]["eval"].get("task_id") or path): path for path in ordered}.values():
        log = logs[path]
        if not log.get("samples"):
            notes.append(f"{path.name} holds no samples, and is passed over.")
            continue
        try:
            attempts += _attempts(path, log, _suite(log, suites))
        except (KeyError, TypeError, AttributeError) as error:
            raise InputError(f"{path} is not laid out as Inspect writes a log ({error!r}).") from None
    return attempts


def _suite(log: Log, suites: dict[str, Questions]) -> str:
    """The name of the log's suite. Logs share a suite when equal sample ids hold the same questions."""
    questions = {
        str(sample["id"]): (_text(sample.get("input"))[:QUESTION_START], str(sample.get("target"))[:QUESTION_START])
        for sample in log["samples"]
    }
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


def _text(content: Any) -> str:
    """The text of a sample's input: a string, or a list of messages whose content is a string or a list of parts."""
    if isinstance(content, list):
        return " ".join(_text(part.get("content") or part.get("text")) for part in content)
    return " ".join(str(content or "").split())


def _attempts(path: Path, log: Log, suite: str) -> Iterator[Attempt]:
    spec, plan = log["eval"], log.get("plan") or {}
    config, steps = spec.get("config") or {}, plan.get("steps") or []
    options = {"task": spec["task"], **(spec.get("task_args") or {}), **{name: config.get(name) for name in LIMITS}}
    for number, step in enumerate(steps, 1):
        options |= {f"{number}.{key}" if len(steps) > 1 else key: value for key, value in step["params"].items()}
    harness = Setup("+".join(step["solver"] for step in steps) or spec.get("solver") or "generate", options)
    sampling = (plan.get("config") or {}) | (spec.get("model_generate_config") or {})
    model = Setup(spec["model"], {key: value for key, value in sampling.items() if key not in TRANSPORT})
    # A sample that was never reached is unscored.
    planned = (spec.get("dataset") or {}).get("sample_ids") or () if log.get("status") != "success" else ()
    samples: dict[tuple[str, int], Log] = {
        (str(task), epoch + 1): {} for task in planned for epoch in range(config.get("epochs") or 1)
    }
    samples |= {(str(sample["id"]), sample["epoch"]): sample for sample in log["samples"]}
    for (task, _), sample in sorted(samples.items()):
        yield Attempt(path, suite, task, harness, model, dict(_scores(sample)), _spend(sample))


def _scores(sample: Log) -> Iterator[tuple[str, Any]]:
    for scorer, score in (sample.get("scores") or {}).items():
        value = score.get("value")
        parts = {f"{scorer}.{key}": part for key, part in value.items()} if isinstance(value, dict) else {scorer: value}
        for name, part in parts.items():
            grade = GRADES.get(part, GRADES.get(part.lower(), part)) if isinstance(part, str) else part
            yield name, grade


def _spend(sample: Log) -> dict[str, float | None]:
    usages: Sequence[Log] = list((sample.get("model_usage") or {}).values())
    grader = (sample.get("role_usage") or {}).get("grader") or {}

    def of_agent(name: str) -> float | None:
        spent = known_total(usage.get(name) for usage in usages)
        return spent and spent - (grader.get(name) or 0)

    return {
        "tokens": of_agent("total_tokens"),
        "cost_usd": of_agent("total_cost"),
        "seconds": sample.get("working_time"),
    }
