"""`run.json`: the settings of a run, and all that must stay the same for its trials to be comparable."""

from typing import Any, Literal

from pydantic import model_validator

from evaluation.records.trial import Record
from tasks.task import TaskKind

FORMAT = 1
SOURCES = "{sources}"
"""In a harness's `spec`, stands for its folder under `sources/`."""

Mode = Literal["end-to-end", "step"]
AnswerRule = Literal["corrected", "strict"]


class Budget(Record):
    """The limits of one trial. None is no limit."""

    max_model_calls: int = 50
    max_tool_calls: int = 100
    max_total_tokens: int | None = None
    max_cost: float | None = None
    timeout: float = 1800


class TaskEntry(Record):
    hash: str
    prompt: str
    kind: TaskKind
    cluster: str
    scenario: str | None = None
    tools: tuple[str, ...] | None = None
    world_hash: str | None = None
    """A hash of the task's state, its servers' sources and its user's brief, where it has any."""
    servers: tuple[str, ...] = ()
    """The names and versions of the task's own servers."""
    has_user: bool = False
    metadata: dict[str, Any] = {}


class BetweenRounds(Record):
    """What a harness that works in rounds tells its agent between them."""

    tells: bool
    """False for a control, which only has the agent try again."""
    options: tuple[str, ...]
    """The options that decide what the agent is told. A harness's control has the same value for every other one."""


class HarnessEntry(Record):
    name: str
    options: dict[str, Any] = {}
    budget: Budget | None = None
    """None for results that were made elsewhere."""
    spec: str | None = None
    """A `--harness` value that runs it from the run's copy of its files. None for a harness that is in no file."""
    source_hash: str | None = None
    inputs: dict[str, str] = {}
    """For each option that names files or folders, a digest of their content."""
    writes_to: tuple[str, ...] = ()
    """Those of these options that name a folder which the harness was seen to write to."""
    version: str | None = None
    """The version of the outside program, where the harness wraps one."""
    controlled: bool = True
    """False when the model and the tools were not the framework's: hosted agents and imported results."""
    own_tools: bool = False
    uses_model: bool = True
    sees_rubric: bool = False
    """Whether it may have its work reviewed, or is handed the reference solution."""
    between_rounds: BetweenRounds | None = None
    context: str | None = None
    """How it keeps a long conversation within the model's window, where it says so."""

    @model_validator(mode="before")
    @classmethod
    def _from_first_release(cls, entry: Any) -> Any:
        """The first release had one harness that works in rounds, and did not record `between_rounds`."""
        if isinstance(entry, dict) and entry.get("name") == "feedback" and "between_rounds" not in entry:
            tells = entry.get("options", {}).get("mode") != "retry"
            return entry | {"between_rounds": {"tells": tells, "options": ("mode", "reveal", "reasons")}}
        return entry


class ModelEntry(Record):
    name: str
    settings: dict[str, Any] = {}
    """Sampling, limits and prices: whatever changes a result. Never a key, a port or a path."""


class UserEntry(Record):
    """The simulated user."""

    model: ModelEntry
    turns: int
    prompt_hash: str


class ScoringEntry(Record):
    judge: ModelEntry | None = None
    reviewer: ModelEntry | None = None
    """The model behind reviews during a trial, where it is not the judge."""
    judge_prompt_hash: str | None = None
    judge_samples: int = 1
    judge_pictures: int | None = None
    """The most pictures that the judge accepts in one request. None leaves that to its context window."""
    threshold: float = 7
    answer_rule: AnswerRule = "corrected"
    renderer: dict[str, str] = {}
    """The version of each program that draws pages for the judge."""


class Analysis(Record):
    """Choices that change the summary and no trial, so a resumed run may change them."""

    baseline: str | None = None
    count_similarity: bool = False
    stop_early: bool = False
    seed: int = 0
    """Seeds the order in which a run that stops early takes its clusters."""
    margin: float | None = None
    """In points out of 100, as is `fail_if_worse`."""
    fail_if_worse: float | None = None
    ablations: dict[str, dict[str, str]] = {}
    """For a whole harness's label, each of its parts and the label of the arm that lacks it."""

    @property
    def score_margin(self) -> float | None:
        """`margin` on the scale of scores, from 0 to 1."""
        return self.margin / 100 if self.margin else None


class Manifest(Record):
    format: int = FORMAT
    created: str
    mode: Mode = "end-to-end"
    repeats: int = 1
    command: str | None = None
    """The latest command, written as flags even if it came from a config file or from Python."""
    suite: str | None = None
    """What `--tasks` named: a suite, or the absolute path of a file or folder."""
    concurrency: int | None = None
    """The concurrency of the latest command that ran trials."""
    versions: dict[str, str] = {}
    tasks: dict[str, TaskEntry]
    left_out: dict[str, str] = {}
    """Why each task that was asked for could not run."""
    harnesses: dict[str, HarnessEntry]
    models: dict[str, ModelEntry]
    weights: dict[str, str] = {}
    """For each local model that has been loaded, the SHA-256 of its GGUF file."""
    trained_windows: dict[str, int] = {}
    """By a local model's name, the context window that it was trained for, where that is less than was asked."""
    dialects: dict[str, tuple[str, ...]] = {}
    """For each model, the changes of form that its server was found to need."""
    tools: dict[str, str] = {}
    """The backend of each tool that was offered."""
    server_sources: dict[str, str] = {}
    """For each tool of a user's server, the hashes of the scripts and programs that its command names."""
    server_per_trial: bool = False
    missing_tools: dict[str, str] = {}
    """Why each tool that was not offered was not."""
    user: UserEntry | None = None
    scoring: ScoringEntry = ScoringEntry()
    analysis: Analysis = Analysis()
