"""A programmatic check: what must hold of one deliverable for a leaf checkpoint to be met."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, NonNegativeFloat, StrictFloat, model_validator

from tasks.fields import Frozen, Groups, Several, Words, as_list


class Range(Frozen):
    """`{min: 2}`, `{min: 2, max: 4}`, or one number for exactly that."""

    min: float | None = None
    max: float | None = None

    @model_validator(mode="before")
    @classmethod
    def _exactly(cls, given: Any) -> Any:
        return {"min": given, "max": given} if isinstance(given, int | float | str) else given

    @model_validator(mode="after")
    def _can_fail_and_pass(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("give min, max or both")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("min is above max")
        return self

    def __contains__(self, value: float) -> bool:
        return (self.min is None or value >= self.min) and (self.max is None or value <= self.max)


class ExpectedNumber(Frozen):
    """A number that is stated for a label, in a sentence, a list or a table."""

    value: float
    label: Groups = ()
    tolerance: NonNegativeFloat = 0.005
    percent: bool = False
    """The value is a percentage: 12.5 is met by `12.5%`, `12.5` and `0.125`."""

    @model_validator(mode="before")
    @classmethod
    def _without_label(cls, given: Any) -> Any:
        return {"value": given} if isinstance(given, int | float | str) else given


class ExpectedChoice(Frozen):
    """A name, date or time that is stated for a label, when its rivals are not."""

    value: Several = Field(min_length=1)
    label: Groups = ()
    rivals: Groups = ()


class ExpectedCell(Frozen):
    """The cell where a row and a column meet, in any table, whichever way round it is."""

    row: Groups
    column: Several
    value: Annotated[StrictFloat | Several, Field(union_mode="left_to_right")]
    tolerance: NonNegativeFloat = 0.005
    percent: bool = False


def _as_keys(given: Any) -> Any:
    return str(given).split(".") if isinstance(given, str | int | float) else given


Keys = Annotated[tuple[Words, ...], BeforeValidator(_as_keys)]
"""A way into a JSON value: `orders.17.status`, or a list where a key holds a dot."""


class StateCheck(Frozen):
    """What must hold of a JSON, JSON Lines or SQLite file in the state that a trial leaves."""

    file: Words
    sql: Words | None = None
    at: Keys = ()
    where: dict[str, Any] = {}
    ignore: Annotated[tuple[Keys, ...], BeforeValidator(as_list)] = ()
    equals: Any = None
    count: Range | None = None
    unchanged: bool = False

    @property
    def has_equals(self) -> bool:
        """Whether `equals` was given. None cannot show that, since a check may ask for null."""
        return "equals" in self.model_fields_set

    @model_validator(mode="after")
    def _checks_something(self) -> Self:
        if (path := PurePosixPath(self.file)).is_absolute() or ".." in path.parts:
            raise ValueError("file must lie in the state, and be named relative to it")
        if self.sql and (self.at or self.where or self.ignore):
            raise ValueError("at, where and ignore are for JSON: with sql, say that in the query")
        if not (self.has_equals or self.count or self.unchanged):
            raise ValueError("give equals, count or unchanged")
        return self


@dataclass(frozen=True)
class JudgeQuestion:
    """What a Python check returns to have the run's judge decide, in the check's own words."""

    messages: Sequence[tuple[str, str]]
    """Each a role, `system` or `user`, and a text."""
    read: Callable[[str], tuple[float, str] | None]
    """From the judge's reply to a share and a reason, or None if it holds no verdict."""


class Check(Frozen):
    """Everything that is given must hold."""

    file: Words | None = None
    """A deliverable's name, or a pattern such as `*.pdf`. It must open as its type. None checks the final answer."""
    text: Groups = ()
    without: Several = ()
    order: Groups = ()
    number: ExpectedNumber | None = None
    choice: ExpectedChoice | None = None
    cells: Annotated[tuple[ExpectedCell, ...], BeforeValidator(as_list)] = ()
    headings: Groups = ()
    rows: Range | None = None
    words: Range | None = None
    pages: Range | None = None
    slides: Range | None = None
    images: Range | None = None
    width: Range | None = None
    height: Range | None = None
    duration: Range | None = None
    state: Annotated[tuple[StateCheck, ...], BeforeValidator(as_list)] = ()
    run: Words | None = None
    """A command that must exit 0 in a copy of the workspace."""
    restore: Several = ()
    """Patterns of the task's files, such as its tests, that the command finds as they were given."""
    python: Words | None = None
    """`checks.py:function` or `package.module:function`."""
    arguments: dict[str, Any] = {}
    """Keywords for that function."""
    judged: bool = False
    """That function may return a `JudgeQuestion`, so the run needs a judge."""

    @model_validator(mode="after")
    def _checks_something(self) -> Self:
        if self.python and not re.fullmatch(r".+:\w+", self.python):
            raise ValueError("write python as FILE.py:function or package.module:function")
        if self.arguments and not self.python:
            raise ValueError("arguments are for a python function, and none is named")
        if self.restore and not self.run:
            raise ValueError("restore is for a command, and run names none")
        if self.judged and not self.python:
            raise ValueError("judged is for a python function, and none is named")
        if not self.model_dump(exclude_defaults=True):
            raise ValueError("it checks nothing")
        for name in ("pages", "slides", "images", "width", "height", "duration"):
            if getattr(self, name) and not self.file:
                raise ValueError(f"{name} needs a file")
        return self
