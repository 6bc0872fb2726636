"""Turns format 1 into format 2 as it is read. No other module knows what format 1 looked like.

Format 1 gained fields over time, so an early folder lacks some. Where the lack does not read as a field's default,
it is filled in here.
"""

import json
import shlex
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from evaluation.messages import Asked
from evaluation.records.conditions import Budget
from evaluation.records.manifest import HarnessEntry
from mcp_tools.core.hashes import hash_of

_LATER_OPTIONS: dict[str, dict[str, Any]] = {
    "langgraph": dict.fromkeys(
        ("planning", "replanning", "repeat_guard", "review", "compaction", "argument_schemas"), True
    ),
    "command": {"args": []},
}
"""The options that early folders lack, with the values that those harnesses then had."""
_PDF_READER, _EARLIER_PDF_READER = "PDFium and RapidOCR", "PDFium, pdfplumber and RapidOCR"
"""Two names of one backend of ReadPDF."""


def manifest(data: dict[str, Any]) -> dict[str, Any]:
    """`run.json`, whose settings were partly its own fields and partly in a shell command."""
    if data.get("format", 1) != 1:
        return data
    flags, user = _flags(data.get("command") or ""), data.get("user")
    harnesses = {label: _harness(entry) for label, entry in data["harnesses"].items()}
    scoring = data.get("scoring", {})
    conditions = {
        "budget": _budget(flags, harnesses),
        "scoring": {"answer_rule": "corrected", "empty_work": "judged" if scoring.get("judge") else "zero"} | scoring,
        "mode": data.get("mode", "end-to-end"),
        "user": user,
        "user_turns": user["turns"] if user else 20,
        "quote_rubric": any(entry.get("sees_rubric") for entry in harnesses.values()),
        "fork_at": flags.get("fork-at", [None])[0],
        "mcp_server_per_trial": data.get("server_per_trial", False),
        "server_instructions": not _has_servers(data),
    }
    tools = {name: backend.replace(_EARLIER_PDF_READER, _PDF_READER) for name, backend in data.get("tools", {}).items()}
    return data | {"format": 2, "flags": flags, "conditions": conditions, "harnesses": harnesses, "tools": tools}


def _has_servers(data: dict[str, Any]) -> bool:
    backends, tasks = data.get("tools", {}).values(), data.get("tasks", {}).values()
    return any(each.startswith("MCP server") for each in backends) or any(task.get("servers") for task in tasks)


def _flags(command: str) -> dict[str, list[str]]:
    """A recorded command repeats a flag for each of its values."""
    flags: dict[str, list[str]] = {}
    with suppress(ValueError):
        for word in shlex.split(command):
            if word.startswith("--"):
                values = flags.setdefault(word[2:], [])
            elif flags:
                values.append(word)
    return flags


def _budget(flags: Mapping[str, list[str]], harnesses: Mapping[str, Any]) -> dict[str, Any]:
    """The run's own budget was not kept. It is that of its flags, or else that of most harnesses."""
    budgets = Counter(tuple(entry["budget"].items()) for entry in harnesses.values() if entry.get("budget"))
    given = {name: values[0] for name in Budget.model_fields if (values := flags.get(name.replace("_", "-")))}
    usual = dict(budgets.most_common(1)[0][0]) if budgets else {}
    if len(budgets) > 1 and flags:
        usual = {name: value for name, value in usual.items() if all((name, value) in each for each in budgets)}
    return usual | given


def _harness(entry: dict[str, Any]) -> dict[str, Any]:
    options = _with_later_options(entry["name"], entry.get("options", {}))
    if entry["name"] == "feedback" and "between_rounds" not in entry:
        entry["between_rounds"] = {"tells": options.get("mode") != "retry", "options": ("mode", "reveal", "reasons")}
    return entry | {"options": options}


def _with_later_options(name: str, options: Mapping[str, Any]) -> dict[str, Any]:
    lacking = {key: value for key, value in _LATER_OPTIONS.get(name, {}).items() if key not in options}
    return _nested(options, _with_later_options) | lacking


def _without_later_options(name: str, options: Mapping[str, Any]) -> dict[str, Any]:
    later = _LATER_OPTIONS.get(name, {}).items()
    return {key: value for key, value in _nested(options, _without_later_options).items() if (key, value) not in later}


def _nested(options: Mapping[str, Any], change: Callable[[str, Any], dict[str, Any]]) -> dict[str, Any]:
    """With `change` made to the options of each wrapped harness."""
    return {
        key: change(str(value.get("name")), value) if isinstance(value, dict) else value
        for key, value in options.items()
    }


def completed(stored: HarnessEntry, now: HarnessEntry) -> HarnessEntry:
    """Format 1 has one hash for all of a harness's sources, which can only be checked against today's."""
    if stored.sources or stored.source_hash != _source_hash(now.sources):
        return stored
    return stored.model_copy(update={"sources": now.sources, "inputs": now.inputs | stored.inputs})


def _source_hash(sources: Mapping[str, str]) -> str:
    """A built-in harness counted by the digests of the files that it first had."""
    digests: list[str] = []
    shared: set[str] = set()
    for name, source in sources.items():
        if source.startswith("revision"):
            shared.update(_built_in_digests().get(f"{name} {source}", [hash_of(source)]))
        else:
            digests += source.split()
    return hash_of(b"".join(sorted(map(bytes.fromhex, [*digests, *shared]))))


@cache
def _built_in_digests() -> dict[str, list[str]]:
    digests = json.loads(Path(__file__).with_name("format_1.json").read_bytes())
    return {f"{name} revision 1": each for name, each in digests.items()}


def cache_names(folder: Path) -> Callable[[str], str]:
    """Names the files of a run's cache. A first round is under its name in format 1, if that is there."""

    def name(key: str) -> str:
        is_clean_round = key.startswith('["first round"') and "faults" not in json.loads(key)[-1]
        if is_clean_round and (folder / (earlier := _first_round_name(key))).exists():
            return earlier
        return hash_of(key)

    return name


def _first_round_name(key: str) -> str:
    _, identity, *trial, conditions = json.loads(key.replace(_PDF_READER, _EARLIER_PDF_READER))
    (name, options, sources, *inputs), end = json.JSONDecoder().raw_decode(identity)
    harness = [name, _without_later_options(name, options), _source_hash(sources), *inputs]
    budget = conditions["budget"] | ({"timeout": 1800} if conditions["budget"]["timeout"] == 1800 else {})
    return hash_of(hash_of(json.dumps([json.dumps(harness, sort_keys=True) + identity[end:], *trial, budget])))


def first_round(ending: dict[str, Any]) -> dict[str, Any]:
    """How a cached first round ended. An early one has no cause."""
    return {
        "cause": {"completed": "answered", "budget": "budget_model_calls"}.get(ending["status"], "crashed")
    } | ending


def as_recorded(request: Asked) -> Iterator[Asked]:
    """The request, and then the same as an early trace has it: without its options."""
    yield request
    yield Asked(request.messages, request.tools)
