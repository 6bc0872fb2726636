"""`run.json`: the settings of a run, and all that must stay the same for its trials to be comparable."""

import shlex
from typing import Any, Self

from pydantic import computed_field

from evaluation.records.conditions import Analysis, Budget, Conditions, Mode, ModelEntry, ScoringEntry
from evaluation.records.faults import FAULTED
from evaluation.records.trial import Record
from mcp_tools.core.secrets import hide_passwords
from tasks.task import TaskKind

FORMAT = 2
SOURCES = "{sources}"
"""In a harness's `spec`, stands for its folder under `sources/`."""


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
    sources: dict[str, str] = {}
    """The digest of each file of its code, by the file's name, and the revision of each built-in harness in it."""
    source_hash: str | None = None
    inputs: dict[str, str] = {}
    """For each option that names files or folders, a digest of their content."""
    writes_to: tuple[str, ...] = ()
    """Those of these options that name a folder which the harness was seen to write to."""
    used_files: dict[str, str] = {}
    """The digest of each file that it was seen to read, or "written", by its path from the harness's own folder."""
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
    skills: tuple[str, ...] = ()
    added_tools: dict[str, str] = {}
    """The backend of each tool of `with.tools` and `with.mcp`."""


class Manifest(Record):
    format: int = FORMAT
    created: str
    conditions: Conditions = Conditions()
    analysis: Analysis = Analysis()
    repeats: int = 1
    flags: dict[str, tuple[str, ...]] = {}
    """What the latest command was given, even if from a config file or from Python. A switch has no value."""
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
    served_as: dict[str, str] = {}
    """For each model behind a server, the name in its replies."""
    trained_windows: dict[str, int] = {}
    """By a local model's name, the context window that it was trained for, where that is less than was asked."""
    dialects: dict[str, tuple[str, ...]] = {}
    """For each model, the changes of form that its server was found to need."""
    tools: dict[str, str] = {}
    """The backend of each tool that was offered."""
    server_sources: dict[str, str] = {}
    """For each tool of a user's server, the hashes of the scripts and programs that its command names."""
    missing_tools: dict[str, str] = {}
    """Why each tool that was not offered was not."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def command(self) -> str | None:
        """For people to read."""
        return shlex.join(["gta-harness", "compare", *flag_words(self.flags)]) if self.flags else None

    def without_passwords(self) -> Self:
        harnesses = {
            label: entry.model_copy(update=hide_passwords({"options": entry.options, "spec": entry.spec}))
            for label, entry in self.harnesses.items()
        }
        return self.model_copy(update={"harnesses": harnesses, "flags": hide_passwords(self.flags)})

    @property
    def scoring(self) -> ScoringEntry:
        return self.conditions.scoring

    @property
    def mode(self) -> Mode:
        return self.conditions.mode

    @property
    def followers(self) -> dict[str, str]:
        """Each ablated or faulted arm, and the harness whose replies it reuses until its requests differ."""
        ablated = {arm: whole for whole, parts in self.analysis.ablations.items() for arm in parts.values()}
        return ablated | {label + FAULTED: label for label in self.harnesses if label + FAULTED in self.harnesses}


def flag_words(flags: dict[str, tuple[str, ...]]) -> list[str]:
    words = []
    for name, values in flags.items():
        words += [word for value in values for word in (f"--{name}", value)] or [f"--{name}"]
    return words
