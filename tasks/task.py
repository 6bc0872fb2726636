"""A task, and what its result is held against."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from string import ascii_uppercase
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, NonNegativeFloat, PositiveInt, model_validator

from tasks.check import Check
from tasks.conversation import ConversationRules
from tasks.environment import Environment
from tasks.fields import Frozen, Groups, Typed, Words, as_list
from tasks.matching.kinds import Key, Kind

TaskKind = Literal["answer", "checkpoints", "similarity"]

IMAGE_TOOLS = frozenset({"DrawBox", "AddText", "Plot", "TextToImage", "ImageStylization"})
"""GTA scores a task whose result is an image by the arguments of the calls to these."""
ASK_USER = "AskUser"
"""The tool that a task with a simulated user offers."""


class TaskFile(Frozen):
    path: str
    """Where it lies in the workspace: relative, with forward slashes."""
    source: Path


class Whitelist(Frozen):
    """Right when the answer gives an alias of each `whitelist` group, and no `blacklist` alias is there."""

    whitelist: Groups
    blacklist: Groups = ()
    kind: Kind | None = None
    """None leaves it to the form of each alias."""

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if not self.whitelist:
            raise ValueError("the whitelist is empty")
        for group in self.whitelist if self.kind else ():
            if alias := Key(group, self.kind).unreadable():
                raise ValueError(f"{alias!r} cannot be read as a {self.kind}, so no answer could pass")
        return self


class GtaWhitelist(Whitelist):
    """One from GTA's data. It is a class and not a field, so that a task's hash does not depend on it."""


class Checkpoint(Frozen):
    id: Words
    requirements: Words
    weight: NonNegativeFloat = 1
    sub_tasks: Annotated[tuple["Checkpoint", ...], BeforeValidator(as_list)] = ()
    check: Check | None = None
    """A leaf with a check needs no judge."""

    @model_validator(mode="after")
    def _can_be_scored(self) -> Self:
        if self.sub_tasks and self.check:
            raise ValueError("only a leaf can have a check")
        if self.sub_tasks and not any(child.weight for child in self.sub_tasks):
            raise ValueError("the weights of its sub_tasks are all zero")
        return self

    def nodes(self) -> Iterator["Checkpoint"]:
        yield self
        for child in self.sub_tasks:
            yield from child.nodes()

    def leaves(self) -> Iterator["Checkpoint"]:
        return (node for node in self.nodes() if not node.sub_tasks)


class Step(Frozen):
    """One assistant step of a chain: a tool call with its result, or the answer when `tool` is None."""

    tool: str | None = None
    arguments: dict[str, Any] = {}
    text: Typed = ""
    """The tool's result, or the answer."""
    thought: str = ""
    failed: bool = False


class Limits(Frozen):
    """A suite's own values for the flags of these names. They hold where a run is given none."""

    max_model_calls: PositiveInt | None = None
    max_tool_calls: PositiveInt | None = None
    user_turns: PositiveInt | None = None


class Task(Frozen):
    id: Words
    prompt: Words | Literal[""]
    """Empty in a conversation whose user writes the request."""
    files: tuple[TaskFile, ...] = ()
    tools: tuple[str, ...] | None = None
    """None offers every tool that is available."""
    cluster: str
    scenario: str | None = None
    corpus: Path | None = None
    answer: Whitelist | None = None
    references: tuple[str, ...] = ()
    checkpoints: tuple[Checkpoint, ...] = ()
    chain: tuple[Step, ...] = ()
    """The reference solution, where there is one."""
    environment: Environment | None = None
    user: str | None = None
    """The brief of the simulated user."""
    system: str | None = None
    """Every harness's model gets it as system instructions."""
    conversation: ConversationRules | None = None
    limits: Limits = Limits()
    metadata: dict[str, Any] = {}
    choices: tuple[str, ...] = ()
    """Shown to the agent as A, B, C. With them, the whitelist of `answer` holds just the right one's letter."""
    split: str | None = None
    reference_calls: tuple[Step, ...] | None = Field(default=None, exclude=True)
    """Calls that reach the wanted state, from a suite that gives no whole `chain`. No score rests on them."""
    doubt: str | None = Field(default=None, exclude=True)
    """Why it may have been misread. No new run takes such a task; a run that already has it keeps it."""

    @model_validator(mode="after")
    def _has_a_request(self) -> Self:
        if self.conversation and not self.user:
            raise ValueError("a conversation needs a user: give the brief as `user`")
        if self.conversation and not self.conversation.endings:
            raise ValueError("conversation: endings is empty, so the user could not end it")
        if not self.prompt and (self.choices or not self.conversation):
            raise ValueError("prompt is missing")
        return self

    @model_validator(mode="after")
    def _has_a_sound_tree(self) -> Self:
        if not self.checkpoints:
            return self
        for name, count in Counter(node.id for top in self.checkpoints for node in top.nodes()).items():
            if count > 1:
                raise ValueError(f"checkpoint {name}: {count} checkpoints have this id")
        if not any(top.weight for top in self.checkpoints):
            raise ValueError(f"the weights of {', '.join(top.id for top in self.checkpoints)} are all zero")
        for leaf in self.leaves():
            for wanted in leaf.check.state if leaf.check else ():
                if not self.environment:
                    raise ValueError(f"checkpoint {leaf.id}: it checks the state, and the task has no state or servers")
                if wanted.unchanged and not ((seed := self.environment.state) and (seed / wanted.file).is_file()):
                    raise ValueError(f"checkpoint {leaf.id}: {wanted.file} cannot be unchanged, since state lacks it")
        return self

    def leaves(self) -> Iterator[Checkpoint]:
        return (leaf for top in self.checkpoints for leaf in top.leaves())

    def needs_state(self, check: Check) -> bool:
        """Whether the check may read the state that a trial leaves."""
        return bool(self.environment and (check.state or check.python))

    @property
    def kind(self) -> TaskKind:
        if self.checkpoints:
            return "checkpoints"
        return "answer" if self.answer else "similarity"

    @property
    def lettered_choices(self) -> dict[str, str]:
        return dict(zip(ascii_uppercase, self.choices, strict=False))

    @property
    def question(self) -> str:
        """The prompt, and the choices below it."""
        listed = "\n".join(f"{letter}. {choice}" for letter, choice in self.lettered_choices.items())
        return f"{self.prompt}\n\n{listed}" if listed else self.prompt

    @property
    def request(self) -> str:
        """All that a harness is told: the question, and the paths of the files."""
        if not self.files:
            return self.question
        return f"{self.question}\n\nFiles: {', '.join(file.path for file in self.files)}"
