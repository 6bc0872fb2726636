"""What the framework must know of a harness before it runs it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Traits:
    version: str | None = None
    """Of the outside program that it wraps."""
    controlled: bool = True
    """Whether its model and tools are the framework's."""
    own_tools: bool = False
    uses_model: bool = True
    """When no harness of a run does, the model is not loaded and needs no key."""
    reviews: bool = False
    """Whether it may have its work reviewed against the rubric."""
    reference: bool = False
    """Whether it is handed the task's reference solution."""
    feedback_options: tuple[str, ...] = ()
    """For a harness that works in rounds, the options that say what its agent is told between them."""
    gives_feedback: bool = False
    context: str | None = None
    """How it keeps a long conversation within the model's window, in a sentence."""
    native: tuple[str, ...] = ()
    """Which of "instructions" and "skills" it loads in its own way, from `TrialBackend.native`. With "files", it
    has a tool of its own for a skill's other files."""

    def around(self, inner: "Traits") -> "Traits":
        """The traits of a harness that wraps another."""
        return Traits(
            version=self.version or inner.version,
            controlled=self.controlled and inner.controlled,
            own_tools=self.own_tools or inner.own_tools,
            uses_model=self.uses_model or inner.uses_model,
            reviews=self.reviews or inner.reviews,
            reference=self.reference or inner.reference,
            feedback_options=self.feedback_options,
            gives_feedback=self.gives_feedback,
            context=self.context or inner.context,
        )


def described_by(describe: Callable[..., Traits]) -> Callable[[Function], Function]:
    """`describe` gets all the harness's options as keywords, and raises InputError when it could not run."""

    def decorate(function: Function) -> Function:
        vars(function)["_describe"] = describe
        return function

    return decorate


def uses_review(function: Function) -> Function:
    """Opens `trial.review` to a harness. Every verdict on it then says that it saw the rubric."""
    return described_by(lambda **_: Traits(reviews=True))(function)


def traits_of(function: Callable[..., Any], options: dict[str, Any]) -> Traits:
    describe: Callable[..., Traits] | None = getattr(getattr(function, "func", function), "_describe", None)
    return describe(**options) if describe else Traits()
