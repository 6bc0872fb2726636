"""Runs another harness in rounds, and tells it something about its work between them."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import Field

from harnesses import ContextOverflow, Finding, Harness, Trial
from harnesses.builtin.self_review import SelfReviewer
from harnesses.traits import Traits, described_by
from tasks.errors import InputError

Mode = Literal["retry", "coarse", "checkpoint", "self"]

# The modes share every word but `feedback`, so that nothing else can explain a difference between them.
AGAIN = """\
{prompt}

You have worked on this once already, and any files that you made are still in the workspace. Your answer was:
{answer}

{feedback}Check your work and improve it. Then give your final answer again, in full."""

COARSE = "A review found that the work is not good enough.\n"
FINDINGS = "A review found that the work does not meet these requirements:\n{findings}\n"

FEWEST_TURNS = 2
"""A round needs one model call to act and one to answer."""


def _traits(mode: Mode, rounds: int, reveal: float, reasons: bool, **_: Any) -> Traits:
    if reveal < 1 and mode in ("retry", "self"):
        raise InputError(f"feedback: mode={mode} never sees the rubric, so reveal= does not apply to it.")
    if not reasons and mode in ("retry", "coarse"):
        raise InputError(f"feedback: mode={mode} gives no reasons, so reasons= does not apply to it.")
    return Traits(
        reviews=mode in ("coarse", "checkpoint") and rounds > 1,
        uses_model=mode == "self",
        feedback_options=("mode", "reveal", "reasons"),
        gives_feedback=mode != "retry",
    )


@described_by(_traits)
async def run(
    trial: Trial,
    inner: Harness = "react",  # type: ignore[assignment]  # The loader turns the name into the harness.
    mode: Mode = "checkpoint",
    rounds: Annotated[int, Field(ge=1)] = 3,
    reveal: Annotated[float, Field(gt=0, le=1)] = 1.0,
    reasons: bool = True,
    turns: Annotated[int, Field(ge=FEWEST_TURNS)] | None = None,
) -> str:
    """`rounds` counts the first, so `rounds=1` is the inner harness with no feedback.

    `turns` is the model calls that each round is told it has, so that the first does not spend the whole budget.
    """

    def next_round() -> Trial:
        return trial.with_turns(turns) if turns else trial

    own_reviewer = SelfReviewer(trial) if mode == "self" else None
    answer = await next_round().first_round(inner)
    await trial.end_round(answer)
    for _ in range(rounds - 1):
        if not _has_room(trial, own_reviewer.calls_needed if own_reviewer else 0):
            break
        feedback = ""
        if mode != "retry":
            failed = await (own_reviewer.review(answer) if own_reviewer else trial.review(answer, reveal=reveal))
            if not failed or not _has_room(trial):
                break
            feedback = COARSE if mode == "coarse" else _listed(failed, reasons)
        again = AGAIN.format(prompt=trial.prompt, answer=answer or "(none)", feedback=feedback)
        try:
            answer = await inner(next_round().with_prompt(again)) or answer
        except ContextOverflow:
            # The longer request is this harness's doing, so it must not cost the answer that it already has.
            trial.note("feedback", "This round did not fit the context window. The answer before it stands.")
            await trial.end_round(answer)
            break
        await trial.end_round(answer)
    return answer


def _has_room(trial: Trial, more_turns: int = 0) -> bool:
    return trial.remaining.turns >= FEWEST_TURNS + more_turns


def _listed(failed: Sequence[Finding], reasons: bool) -> str:
    lines = (f"- {item.requirement}" + (f" ({item.reason})" if reasons and item.reason else "") for item in failed)
    return FINDINGS.format(findings="\n".join(lines))
