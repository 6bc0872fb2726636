"""What passes between the nodes of the graph."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from harnesses import Message, RequestRefused, Tool, ToolCall, Trial
from harnesses.builtin.langgraph.files import Snapshot
from harnesses.builtin.langgraph.journal import Entry

Node = Literal["plan", "execute", "replan", "answer", "end"]


@dataclass(frozen=True)
class Parts:
    """Which mechanisms are on. One that is off changes no request until it would have acted."""

    planning: bool
    replanning: bool
    repeat_guard: bool
    review: bool
    compaction: bool
    argument_schemas: bool


@dataclass(frozen=True)
class PlanStep:
    tool: Tool
    goal: str
    retried: bool = False


@dataclass(frozen=True)
class State:
    guided: bool
    room: int | None
    """How many characters a request may hold, where that is known."""
    files: Snapshot
    """The workspace when it was last looked at."""
    next: Node
    advice: str = ""
    """What the last check has to tell the model."""

    plan: str = ""
    steps: tuple[PlanStep, ...] = ()
    """What is left of a guided plan."""
    journal: tuple[Entry, ...] = ()
    """Every call and its whole result. Whatever the model is shown can be made again from this."""
    messages: tuple[Message, ...] = ()
    abridged: int = 0
    """How many entries of the journal the conversation may hold in shortened form."""

    reply: Message | None = None
    calls: tuple[ToolCall, ...] = ()
    outcomes: tuple[Entry, ...] = ()
    """What became of `calls`, repeats included."""
    draft: str = ""
    refusal: RequestRefused | None = None

    loops: int = 0
    failures: int = 0
    refusals: int = 0
    """These three count turns in a row."""
    replans: int = 0
    reviews: int = 0


@dataclass(frozen=True)
class TrialContext:
    """What stays the same throughout a trial."""

    trial: Trial
    parts: Parts
    may_guide: bool
    given: Snapshot
    seconds: float
    cost: float | None

    def turns(self, request_size: Callable[[], int] | None = None) -> int:
        """The model calls that are left, if each sends at least `request_size()` characters.

        The framework's estimate looks only at past calls. The next may follow a slow tool or carry a long result.
        """
        left = self.trial.remaining
        estimates = [left.turns]
        if left.tokens is not None and request_size and (size := request_size()):
            estimates.append(max(1, left.tokens * 3 // size))
        if left.seconds < 0.05 * self.seconds or (left.cost or 0) < 0.05 * (self.cost or 0):
            estimates.append(1)
        return min(estimates)
