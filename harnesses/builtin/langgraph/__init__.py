"""A LangGraph agent that plans, executes a step, checks its progress, replans and answers."""

from typing import Any, Literal

from langsmith import tracing_context

from harnesses import Trial
from harnesses.builtin.langgraph.files import snapshot
from harnesses.builtin.langgraph.graph import GRAPH
from harnesses.builtin.langgraph.state import Parts, State, TrialContext
from harnesses.traits import Traits, described_by

SMALL_WINDOW = 16_384
CHARACTERS_PER_TOKEN = 2
"""Low for prose, so that tables of digits fit too and there is space for the reply."""
NODES_PER_CALL = 4


def _traits(compaction: bool, **_: Any) -> Traits:
    if not compaction:
        return Traits(context="It does not shorten its conversation, and fails when that overflows.")
    return Traits(context="It writes its prompt anew from a journal of its calls, with the longest results shortened.")


@described_by(_traits)
async def run(
    trial: Trial,
    style: Literal["auto", "conversation", "guided"] = "auto",
    *,
    planning: bool = True,
    replanning: bool = True,
    repeat_guard: bool = True,
    review: bool = True,
    compaction: bool = True,
    argument_schemas: bool = True,
) -> str:
    """`conversation` lets the model choose its calls, and `guided` asks it for one planned call at a time.

    `auto` guides a model whose context window is small, and any model once it goes round in circles.
    The other options each switch off one mechanism.
    """
    window, budget = trial.model.context_window, trial.remaining
    small = window is not None and window <= SMALL_WINDOW and budget.turns >= 3
    guided = style == "guided" or (style == "auto" and small)
    parts = Parts(planning, replanning, repeat_guard, review, compaction, argument_schemas)
    context = TrialContext(
        trial, parts, style != "conversation", await snapshot(trial.workspace), budget.seconds, budget.cost
    )
    start = State(
        guided=guided,
        room=window * CHARACTERS_PER_TOKEN if window and compaction else None,
        files=context.given,
        next="plan" if planning or guided else "execute",
    )
    # LangGraph would otherwise send the whole trial to LangSmith wherever the environment asks for tracing.
    with tracing_context(enabled=False):
        end = await GRAPH.ainvoke(
            {"state": start}, {"recursion_limit": NODES_PER_CALL * (budget.model_calls + 2)}, context=context
        )
    return str(end["state"].draft)
