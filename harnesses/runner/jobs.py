"""The messages between the run's main process and its workers. No expected answer is among them."""

from dataclasses import dataclass
from pathlib import Path

from evaluation.manifest import Budget
from evaluation.messages import Usage
from evaluation.records import Status, TrialKey
from harnesses.gateway.settings import ModelSettings
from harnesses.trial import Finding
from mcp_tools.settings import ToolSettings
from tasks.spec import Spec
from tasks.task import Step, Task, TaskFile


@dataclass(frozen=True)
class HarnessChoice:
    label: str
    spec: Spec
    """Without the options that are the framework's."""
    base: Path
    """The folder that its relative paths start from."""
    budget: Budget


@dataclass(frozen=True)
class Setup:
    """All that a worker loads before its first trial, so that no trial's clock pays for it."""

    harnesses: tuple[HarnessChoice, ...]
    models: tuple[ModelSettings, ...]
    uses_models: bool
    key_variables: tuple[str, ...]
    """The names of those that hold the keys of the run's models, judge and reviewer."""
    source_hashes: dict[str, str]
    tools: ToolSettings
    backends: dict[str, str]
    """Those that the run has on record, which a worker must have too."""
    alone: bool = False
    """Whether the worker is given one trial at a time."""


@dataclass(frozen=True)
class Job:
    key: TrialKey
    prompt: str
    files: tuple[TaskFile, ...]
    tools: tuple[str, ...]
    corpus: Path | None
    budget: Budget
    origin: str
    """Stands for the task, the model's settings and the tools, in the keys of what trials share."""
    may_review: bool = False
    reference: tuple[Step, ...] = ()
    """Only for a harness that declares that it replays it."""
    step_task: Task | None = None
    """In step mode, where there is no harness."""


@dataclass(frozen=True)
class Run:
    job: Job
    folder: Path


@dataclass(frozen=True)
class Ending:
    """How a trial ended. All else is read from its folder."""

    status: Status
    seconds: float
    answer: str = ""
    error: str | None = None
    predicted: tuple[Step, ...] = ()
    runaway: bool = False
    """The harness would not stop, so its worker must go."""
    crowded: bool = False
    """It ran out of time in a worker that other trials may have kept busy."""


@dataclass(frozen=True)
class AskReview:
    task: str
    answer: str
    folder: Path
    """Holds a sealed copy of the workspace."""
    reveal: float


@dataclass(frozen=True)
class Reviewed:
    failed: tuple[Finding, ...]
    usage: Usage | None = None
    error: str | None = None


@dataclass(frozen=True)
class Heartbeat:
    seconds_left: float
    """The least that any of the worker's trials has."""
    in_tool: bool = False
    """Told at once by a worker that has one trial, so that a tool's crash is not taken for the harness's."""


@dataclass(frozen=True)
class EnterGate:
    model: str


@dataclass(frozen=True)
class LeaveGate:
    model: str
    tokens: int
    throttled: bool


@dataclass(frozen=True)
class Spend:
    dollars: float


@dataclass(frozen=True)
class Claim:
    key: str


@dataclass(frozen=True)
class Settle:
    key: str
    value: bytes | None
