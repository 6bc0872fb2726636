"""The settings that a run stores. Each is declared here once, with its flag, its bounds and its default."""

from collections.abc import Collection
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator

from evaluation.records.faults import KINDS, in_one_spelling
from evaluation.records.trial import Record
from mcp_tools.core.flags import Settings, flag
from tasks.answers import AnswerRule
from tasks.errors import InputError, suggest

Mode = Literal["end-to-end", "step"]

FEEDBACK_AND_USERS = "feedback, simulated users and step mode"
REPLAY = "replay and debugging"
VARIANTS = "variants of a harness"


class ModelEntry(Record):
    name: str
    settings: dict[str, Any] = {}
    """Sampling, limits and prices: whatever changes a result. Never a key, a port or a path."""


class UserEntry(Record):
    """The simulated user."""

    model: ModelEntry
    prompt_hash: str


class Budget(Settings, title="the budget of each trial (one harness on one task)"):
    """The limits of one trial. None is no limit."""

    max_model_calls: int = flag(50, "default: 50, or fewer with neither --tasks nor --model", "N", ge=1)
    max_tool_calls: int = flag(100, "calls to tools, failed ones included", "N", ge=0)
    max_total_tokens: int | None = flag(None, "input, cached included, plus output (default: no limit)", "N", ge=1)
    max_cost: float | None = flag(None, "default: no limit", "USD", gt=0)
    timeout: float = flag(1800, "seconds, not counting waits for the framework", "S", gt=0)


class ScoringEntry(Settings, title="scoring"):
    judge: ModelEntry | None = None
    reviewer: ModelEntry | None = None
    """The model behind reviews during a trial, where it is not the judge."""
    judge_prompt_hash: str | None = None
    judge_samples: int = flag(1, "ask the judge N times and take the median", "N", ge=1)
    judge_pictures: int | None = flag(None, "show the judge at most N pictures; 0 if it cannot see", "N", ge=0)
    empty_work: Literal["zero", "judged"] = flag("zero", "what work with no answer and no content gets from a judge")
    threshold: float = flag(7, "a checkpoint passes above this, out of 10", "SCORE", ge=0, lt=10)
    answer_rule: AnswerRule = flag(
        "given", "given grades the answer that a reply commits to; corrected and strict look for the key in it"
    )
    renderer: dict[str, str] = {}
    """The version of each program that draws pages for the judge."""


class Conditions(Settings, title=FEEDBACK_AND_USERS):
    """What trials depend on, beside their task, harness and model. It travels whole, to each job and to `run.json`.

    A field that is added here has its flag, is guarded on resume, and is kept by `score`, replay and bundles.
    A stored run that lacks the field reads as its default: if such runs did otherwise, `upgrade` must say so.
    """

    budget: Budget = Budget()
    """The run's. A harness may have its own, which its jobs have in this place."""
    scoring: ScoringEntry = ScoringEntry()
    mode: Mode = flag("end-to-end", "step is GTA's step-by-step mode, which has no harness")
    user: UserEntry | None = None
    user_turns: int = flag(20, "how many messages the simulated user answers in a trial", "N", ge=1)
    quote_rubric: bool = flag(False, "let reviews quote requirements and reasons whole, expected values included")
    fork_at: int | None = flag(
        None, "make model call N, counted from 1, and all after it live", "N", group=REPLAY, ge=1
    )
    mcp_server_per_trial: bool = flag(
        True, "start the servers of --mcp-server afresh for each trial (default: on)", group="tools"
    )
    server_instructions: bool = flag(
        True, "give the model what MCP servers say about the use of their tools (default: on)", group="tools"
    )
    faults: Annotated[str | None, AfterValidator(in_one_spelling)] = flag(
        None,
        f"also run each harness with this share of its tool calls failing: {', '.join(KINDS)}",
        "KIND=RATE,...",
        group=VARIANTS,
        exclude_if=lambda faults: faults is None,  # So a clean run may gain faulted arms, and keeps its first rounds.
    )
    """The run's. The jobs of a clean arm have None in this place."""


class Reporting(Settings, title="verdicts"):
    """The choices that can be made about any run, after it has ended."""

    baseline: str | None = flag(None, "compare each harness with this one, and not with every other", "LABEL")
    count_similarity: bool = flag(False, "also count the tasks that are scored by likeness")


class StopTaken(Record):
    model: str
    a: str
    b: str
    clusters: int


class Analysis(Reporting):
    """Choices that change the summary and no trial, so a resumed run may change them."""

    stop_early: bool = flag(False, "end a comparison once its outcome is safe")
    seed: int = flag(0, "sets the order of the tasks under --stop-early", "N", ge=0)
    margin: float | None = flag(
        None, "call two harnesses equal when they are shown to be this close", "POINTS", gt=0, lt=100
    )
    fail_if_worse: float | None = flag(
        None, "exit 3 when a harness loses to the baseline by more than this", "POINTS", ge=0, lt=100
    )
    ablations: dict[str, dict[str, str]] = {}
    """For a whole harness's label, each of its parts and the label of the arm that lacks it."""
    stops: tuple[StopTaken, ...] = ()
    """Where comparisons stopped, when that was decided by other scores than these."""

    @property
    def score_margin(self) -> float | None:
        """`margin` on the scale of scores, from 0 to 1."""
        return self.margin / 100 if self.margin else None

    def among(self, labels: Collection[str]) -> Self:
        """For a run that may lack the baseline."""
        return self if self.baseline in labels else self.model_copy(update={"baseline": None, "fail_if_worse": None})

    def check_baseline(self, labels: Collection[str]) -> None:
        if self.baseline is not None and self.baseline not in labels:
            raise InputError(
                f"--baseline {self.baseline} is not the label of a harness. {suggest(self.baseline, labels)}"
            )
        if self.baseline is None and self.fail_if_worse is not None:
            raise InputError(
                "--fail-if-worse needs --baseline LABEL: the harness that the others must not fall behind."
            )
