"""What a trial is given, and what it hands back. No expected answer is among them."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path

from evaluation.messages import Usage
from evaluation.records.conditions import Budget, Conditions
from evaluation.records.recording import Recording
from evaluation.records.talk import Talk
from evaluation.records.trial import Cause, Status, TrialKey
from harnesses.trial import Finding, NativeSetup
from mcp_tools.server.user.address import Address
from tasks.conversation import ConversationRules
from tasks.environment import Environment
from tasks.task import Step, Task, TaskFile


@dataclass(frozen=True)
class AddedServers:
    """Those of an arm's `with.mcp`."""

    addresses: dict[str, Address]
    files: tuple[Path, ...]

    @property
    def paths(self) -> list[Path]:
        return [*(Path(each.cwd) for each in self.addresses.values() if each.cwd), *self.files]

    def moved(self, there: Callable[[Path], Path]) -> "AddedServers":
        """As they read on a node, where `there` says what each of `paths` has become."""
        new = {str(path): str(there(path)) for path in self.paths}

        def address(old: Address) -> Address:
            command, cwd, *args = (new.get(word, word) for word in (old.command, old.cwd or "", *old.args))
            return old.model_copy(update={"command": command, "cwd": cwd, "args": args})

        return AddedServers({name: address(old) for name, old in self.addresses.items()}, ())


@dataclass(frozen=True)
class Job:
    key: TrialKey
    prompt: str
    files: tuple[TaskFile, ...]
    tools: tuple[str, ...]
    corpus: Path | None
    conditions: Conditions
    origin: str
    """Identifies the task, the model's settings and the tools, in the cache key of a shared first round."""
    may_review: bool = False
    reference: tuple[Step, ...] = ()
    """The task's reference solution. Empty unless the harness's traits ask for it."""
    recording: Recording = ()
    like_repeat: int = 0
    """The repeat whose faults it meets: its own, or that of the trial which it is forked from."""
    debug: bool = False
    step_task: Task | None = None
    """The task without its answers. Set only in step mode, which has no harness."""
    environment: Environment | None = None
    all_served: bool = False
    """Whether every tool of the task's servers is offered, also one that they have only in this task's state."""
    has_user: bool = False
    system: str | None = None
    added_servers: AddedServers | None = None
    without_tools: tuple[str, ...] = ()
    native: NativeSetup = field(default_factory=NativeSetup)
    conversation: ConversationRules | None = None
    """Without the prompt of the user's model."""
    has_prompt: bool = True
    """False when the user writes the request. `prompt` then holds only what follows it: the paths of the files."""
    has_private_server: bool = False
    """Whether it is offered a tool of a server of `--mcp-server` or `with.mcp` that is started for it alone."""

    @property
    def budget(self) -> Budget:
        return self.conditions.budget


@dataclass(frozen=True)
class TrialOutcome:
    """How a trial ended. All else is read from its folder."""

    status: Status
    cause: Cause
    seconds: float
    answer: str = ""
    error: str | None = None
    predicted: tuple[Step, ...] = ()
    runaway: bool = False
    """The harness would not stop, so its worker must go."""
    crowded: bool = False
    """Other trials may have spoiled it: they kept its worker busy as its time ran out, or broke a shared server."""
    again: str | None = None
    """Why the trial was unfair and must be run again, as when the disk was full."""
    used_files: dict[str, str] = field(default_factory=dict)
    """As in `HarnessEntry`."""


@dataclass(frozen=True)
class AskReview:
    task: str
    answer: str
    folder: Path
    """Holds a sealed copy of the workspace, and one of the state."""
    reveal: float
    steps: tuple[Step, ...] | None = None
    talk: Talk = ()


@dataclass(frozen=True)
class Reviewed:
    failed: tuple[Finding, ...]
    usage: Usage | None = None
    error: str | None = None


@dataclass(frozen=True)
class AskUser:
    key: TrialKey
    conversation: tuple[str, ...]
    """The agent's messages and the user's replies in turn, ending with a message."""


@dataclass(frozen=True)
class UserReply:
    text: str
    usage: Usage | None
    """None for a cached reply."""


Reviewer = Callable[[AskReview], Awaitable[Reviewed]]
User = Callable[[AskUser], Awaitable[UserReply]]
