"""A line of `trials.jsonl`: how one trial ended, what it took and what it earned."""

from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

from evaluation.messages import Usage
from evaluation.records.grade import Grade
from tasks.task import TaskKind

Status = Literal["completed", "budget", "harness_error", "infra_error"]

Cause = Literal[
    "answered",
    "never_started",  # It failed before it had called the model or a tool.
    "crashed",
    "overflow",
    "reply_cut",  # The model's output limit cut its last reply.
    "refused",  # The provider refused or filtered a request or a reply.
    "forced_answer",  # It answered on the last turn that its budget had room for.
    "turn_limit",  # It stopped at a limit of its own.
    "budget_model_calls",
    "budget_tool_calls",
    "budget_tokens",
    "budget_cost",
    "budget_time",
    "budget_user_turns",
    "outage",
]
"""Why the agent's work ended."""


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class TrialKey(NamedTuple):
    task: str
    harness: str
    model: str
    repeat: int


class Conduct(Record):
    """What the two doors saw of a harness, for the control check and the failure analysis."""

    tool_errors: int = 0
    """Tool calls that failed for any reason, the invalid ones included."""
    invalid_calls: int = 0
    """Calls to an unknown tool, or with arguments that do not fit."""
    repeated_calls: int = 0
    """Calls equal to an earlier one in the same round."""
    images_sent: int = 0
    """Distinct images that went straight to the model."""
    parsed_calls: int | None = None
    """Tool calls that the server gave as such, and not as text. None where that was not recorded."""
    own_tool_calls: int = 0
    """Calls that the model made to tools which the harness offered and the MCP door does not have."""
    own_tools_offered: tuple[str, ...] = ()
    """The names of such tools, called or not."""
    reviews: int = 0
    """Times the harness had its work reviewed against the rubric."""
    turn_limit: bool = False
    """Whether the harness stopped at a turn limit of its own, with budget left."""
    dropped: tuple[str, ...] = ()
    """What the gateway had to leave out of the harness's requests."""
    server_signs: tuple[str, ...] = ()
    """Signs that the model's server spoiled a call without reporting an error."""


class Round(Record):
    """The work as it stood when a round ended, scored afterwards. What it took is counted from the trial's start."""

    score: float
    solved: bool | None
    leaves: dict[str, float] = {}
    model_calls: int
    tokens: int
    cost_usd: float | None
    seconds: float
    deliverables: tuple[str, ...] = ()


class TrialRecord(Record):
    task: str
    cluster: str
    scenario: str | None = None
    harness: str
    model: str
    repeat: int = 0
    kind: TaskKind = "answer"
    status: Status
    cause: Cause | None = None
    """None where it was not recorded, as in results from elsewhere."""
    error: str | None = None
    """Why the status is not `completed`."""
    agent_status: Status | None = None
    """Set while only the scoring is missing: the status that the trial takes once it is scored."""
    agent_error: str | None = None
    answer: str = ""
    score: float | None
    solved: bool | None = None
    model_calls: int = 0
    replayed_calls: int = 0
    """How many of those were answered from a recording."""
    tool_calls: int = 0
    faults: int = 0
    """How many of those met an injected fault."""
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    unmetered_calls: int = 0
    cost_usd: float | None = None
    seconds: float = 0
    dir: str
    """The trial's folder, relative to the run folder."""
    deliverables: tuple[str, ...] = ()
    """New or changed files, relative to the `workspace` in the trial's folder."""
    conduct: Conduct = Conduct()
    uses: dict[str, int] = {}
    """How often it used each `skill NAME` and `tool NAME` that its arm adds."""
    grade: Grade | None = None
    replayed_usage: Usage | None = None
    """The part of the trial's calls, tokens and cost that a recording supplied, and that nobody paid for again."""
    judge_usage: Usage | None = None
    review_usage: Usage | None = None
    user_usage: Usage | None = None
    """The usage of the model that played the user. A reply from the run's cache costs nothing."""
    reveal: float | None = None
    """The largest share of the leaves that a review could speak of; see `evaluation.records.reveal`."""
    rounds: tuple[Round, ...] = ()
    """For a harness that works in rounds. The last one is the trial's result, also where it was cut short."""
    reader_revision: int = 1
    """The revision of the document readers that the agent's tools used."""
    scorer_revision: int = 1

    @property
    def key(self) -> TrialKey:
        return TrialKey(self.task, self.harness, self.model, self.repeat)
