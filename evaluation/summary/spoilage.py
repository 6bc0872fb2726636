"""Trials that ended with a score although the model's server or the set-up spoiled them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import gcd

from evaluation.records.server_signs import CALLS_IN_TEXT, PROMPT_CUT
from evaluation.records.trial import TrialKey, TrialRecord
from evaluation.words import shortened

NO_PARSER = (
    "The server left the model's tool calls in the text, so no tool ran. Give it the tool parser for this model "
    "(vLLM: --tool-call-parser; llama.cpp: --jinja), or use react,protocol=text."
)
SMALL_WINDOW = (
    "The token counts show that the server cut the prompt to fit its window. Raise the server's window "
    "(Ollama: OLLAMA_CONTEXT_LENGTH), or begin a new run that tells harnesses of it with context_window=."
)
LEAST_WINDOW = 2000
"""A smaller count that never varies is made up. A larger one may be a window that every prompt fills."""

_FAILED_IMPORT = re.compile("ModuleNotFoundError|ImportError")
_FAILED_LAUNCH = re.compile(
    r"The program ended with exit status (12[67]\b|.*(ModuleNotFoundError|ImportError|Cannot find (module|package)|"
    r"loading shared libraries|Permission denied|No such file or directory))"
)


@dataclass
class _Server:
    """What the trials so far show of one model's server."""

    parses_calls: bool = False
    ran_tools: set[str] = field(default_factory=set)
    """The harnesses that ran a tool, in records that do not say whether the server parsed the call."""
    counted_trials: int = 0
    common_count: int = 0
    """The greatest common divisor of the trials' input tokens."""
    cut_did_harm: bool = False


class Spoilage:
    """One trial seldom shows whose fault a sign is, so `add` all that have ended before asking for a `reason`."""

    def __init__(self, trials: Iterable[TrialRecord] = ()) -> None:
        self._servers: defaultdict[str, _Server] = defaultdict(_Server)
        self._suspects: dict[TrialKey, TrialRecord] = {}
        for trial in trials:
            self.add(trial)

    def add(self, trial: TrialRecord) -> None:
        server, conduct = self._servers[trial.model], trial.conduct
        server.parses_calls |= bool(conduct.parsed_calls)
        if conduct.parsed_calls is None and trial.tool_calls:
            server.ran_tools.add(trial.harness)
        if trial.input_tokens:
            server.counted_trials += 1
            server.common_count = gcd(server.common_count, trial.input_tokens)
        server.cut_did_harm |= PROMPT_CUT in conduct.server_signs and trial.score != 1
        if trial.score is not None and (conduct.server_signs or trial.status == "harness_error"):
            self._suspects[trial.key] = trial
        elif self._suspects:
            self._suspects.pop(trial.key, None)

    def unscored(self) -> list[TrialRecord]:
        """Each spoiled trial that has a score, as it should stand: with none, and with the reason as its error."""
        cleared = {"status": "infra_error", "cause": "outage", "score": None, "solved": None, "grade": None}
        return [
            trial.model_copy(update={**cleared, "rounds": (), "error": reason})
            for trial in self._suspects.values()
            if (reason := self.reason(trial))
        ]

    def reason(self, trial: TrialRecord) -> str | None:
        """What spoiled the trial, and the remedy. A crash, a hang or an overflow is the harness's own."""
        server, signs = self._servers[trial.model], trial.conduct.server_signs
        if CALLS_IN_TEXT in signs and not (
            server.parses_calls or trial.tool_calls or trial.harness in server.ran_tools
        ):
            return NO_PARSER
        if PROMPT_CUT in signs and server.cut_did_harm and not _has_made_up_count(trial, server):
            return SMALL_WINDOW
        return _failed_setup(trial) if trial.status == "harness_error" else None


def spoiled(trials: Iterable[TrialRecord]) -> dict[TrialKey, str]:
    """The reason for each spoiled trial that has a score."""
    return {trial.key: trial.error or "" for trial in Spoilage(trials).unscored()}


def _has_made_up_count(trial: TrialRecord, server: _Server) -> bool:
    """Some servers report one count for every call. A trial of several calls has the sign only if its counts vary."""
    one_call = trial.model_calls - trial.unmetered_calls == 1
    return one_call and server.counted_trials > 1 and server.common_count == trial.input_tokens < LEAST_WINDOW


def _failed_setup(trial: TrialRecord) -> str | None:
    error = trial.error or ""
    if _FAILED_IMPORT.match(error):
        remedy = "Install what it imports where gta-harness runs."
    elif not (trial.model_calls or trial.tool_calls) and _FAILED_LAUNCH.search(error):
        remedy = "A program runs confined: name the files and packages that it reads with allow=PATH."
    else:
        return None
    return f"The harness is not set up. {shortened(error)} {remedy}"
