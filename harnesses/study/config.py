"""What `compare` and `score` are asked to do, whether flags, a YAML file or Python said it."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field

from evaluation.records.conditions import (
    FEEDBACK_AND_USERS,
    REPLAY,
    VARIANTS,
    Analysis,
    Conditions,
    Reporting,
    ScoringEntry,
)
from harnesses.study.values import as_harness, checked
from mcp_tools.core.flags import Settings, flag
from mcp_tools.core.settings import ToolSettings
from tasks.data_files import read_data
from tasks.errors import InputError
from tasks.source import TaskSource

DEFAULT_CONCURRENCY = 8

_WHOLE_RUN = "the time and cost of the whole run"

Folder = Annotated[Path, AfterValidator(Path.expanduser)]


class Selection(Settings, title="everyday flags"):
    """What `compare` and `score` share."""

    tasks: str | None = flag(
        None,
        "a suite, a GTA folder, or a file of tasks such as a CSV (default: starter, or those of the run that is read)",
        "T",
    )
    only: tuple[str, ...] = flag((), "only these tasks", "ID,ID")
    split: str | None = flag(None, "only the tasks of this split", "NAME")
    limit: int | None = flag(None, "only the first N tasks", "N", ge=1)
    judge: str | None = flag(None, "the model that scores checkpoints which have no check", "MODEL", group="scoring")


class ScoreConfig(Selection):
    from_: tuple[str, ...] = flag(
        ...,
        "run folders, OpenCompass predictions, eval-packs, or folders of ID/final.txt and ID/files/; "
        "PATH,as=LABEL,model=NAME names one",
        "PATH",
        in_a_row=True,
    )
    out: Folder = flag(..., "the run folder to write or add to", "DIR")
    scoring: ScoringEntry = ScoringEntry()
    reporting: Reporting = Reporting()


class AuditConfig(Settings):
    tasks: str = flag(..., "the suite that it was run with", "T")
    judge: str | None = flag(None, "the judge to test", "MODEL")
    against: str | None = flag(None, "a second judge to compare it with; scores the whole run again", "MODEL")
    labels: Folder | None = flag(None, "your own pass or fail for some leaves", "CSV")
    write_labels: Folder | None = flag(None, "only write a blank file for --labels", "CSV")
    limit: int = flag(50, "sample N trials", "N", ge=1)
    leaves: int | None = flag(None, "and N leaves of each (default: all)", "N", ge=1)
    judge_pictures: int | None = flag(None, "show a judge at most N pictures (default: as in the run)", "N", ge=0)
    dry_run: bool = flag(False, "show the calls and their cost, and make none")


class StudyConfig(Selection):
    harness: tuple[Annotated[Any, BeforeValidator(as_harness)], ...] = flag(
        (), "such as react, langgraph or my_agent.py:run", "H", in_a_row=True
    )
    """Each is a name with its options, a function, or a mapping of `name` and options."""
    model: tuple[str, ...] = flag((), "openai/NAME, anthropic/NAME or local/REPOSITORY", "M", in_a_row=True)
    out: Folder | None = flag(None, "the run folder, resumed if it exists (default: a new one under runs/)", "DIR")
    dry_run: bool = flag(False, "print the plan and the most that it can cost, and stop")
    repeats: int = flag(1, "trials for each task, harness and model", "N", group=_WHOLE_RUN, ge=1)
    config: Folder | None = flag(None, "read these same settings from a YAML file; flags override it", "FILE")

    concurrency: int | None = flag(
        None,
        f"trials at a time (default: {DEFAULT_CONCURRENCY}, or 1 on some local models)",
        "N",
        group=_WHOLE_RUN,
        ge=1,
    )
    max_run_cost: float | None = flag(
        None, "stop when the run's model calls have cost this; it can be resumed", "USD", group=_WHOLE_RUN, gt=0
    )
    ray: str | None = flag(None, "run the trials on this Ray cluster; local starts one", "ADDRESS", group=_WHOLE_RUN)

    conditions: Conditions = Conditions()
    analysis: Analysis = Analysis()
    tools: ToolSettings = ToolSettings()

    vary: tuple[str, ...] = flag((), "run each harness that has this option with each value", "KEY=A,B", group=VARIANTS)
    ablate: tuple[str, ...] = flag(
        (), "run this harness whole, and with each of its parts off", "LABEL", group=VARIANTS
    )

    replay: str | None = flag(
        None,
        "reuse the replies of this run or bundle until a request differs; PATH,harness=LABEL says whose",
        "PATH",
        group=REPLAY,
    )
    replay_only: bool = flag(False, "call no model: a trial that differs has no score", group=REPLAY)
    debug: bool = flag(False, "one trial at a time, with its trace and the debugger", group=REPLAY)

    reviewer: str | None = flag(
        None, "the model that reviews work for feedback (default: the judge)", "MODEL", group=FEEDBACK_AND_USERS
    )
    user: str | None = flag(
        None, "the model that plays the user, in tasks that have one", "MODEL", group=FEEDBACK_AND_USERS
    )

    harness_folder: Path = Field(default_factory=Path.cwd)
    """Where the harnesses' relative paths start."""

    @property
    def sdks(self) -> list[str]:
        """The modules that workers will import to call the models."""
        providers = {name.partition("/")[0] for name in self.model if not self.replay_only}
        return sorted(providers & {"openai", "anthropic"})

    @classmethod
    def read(cls, values: dict[str, Any]) -> Self:
        """The values override those of the file that `config` names."""
        given = checked(cls, values)
        if not (path := given.config):
            return given
        if not isinstance(data := read_data(path), dict):
            raise InputError(f"{path} must map settings to values, as in `tasks: starter`.")
        config, beside = checked(cls, data, f"{path}: "), path.resolve().parent
        if config.config:
            raise InputError(f"{path}: a config file cannot name another.")
        found: dict[str, object] = {} if given.harness else {"harness_folder": beside}
        if config.tasks and TaskSource.parse(str(beside / config.tasks)).path.exists():
            found["tasks"] = str(beside / config.tasks)
        return given.over(config.model_copy(update=found))
