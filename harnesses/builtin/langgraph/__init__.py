"""A LangGraph agent that plans, executes a step, checks its progress, replans and answers."""

from typing import Literal

from langsmith import tracing_context

from harnesses import Trial
from harnesses.builtin.langgraph.graph import GRAPH
from harnesses.builtin.langgraph.state import Context, State

SMALL_WINDOW = 16_384
CHARACTERS_PER_TOKEN = 2
"""Low for prose, so that tables of digits fit too and there is space for the reply."""
NODES_PER_CALL = 4


async def run(trial: Trial, style: Literal["auto", "conversation", "guided"] = "auto") -> str:
    """`conversation` lets the model choose its calls, and `guided` asks it for one planned call at a time.

    `auto` guides a model whose context window is small, and any model once it goes round in circles.
    """
    window, budget = trial.model.context_window, trial.remaining
    small = window is not None and window <= SMALL_WINDOW and budget.turns >= 3
    start = State(
        guided=style == "guided" or (style == "auto" and small),
        room=window * CHARACTERS_PER_TOKEN if window else None,
    )
    # LangGraph would otherwise send the whole trial to LangSmith wherever the environment asks for tracing.
    with tracing_context(enabled=False):
        end = await GRAPH.ainvoke(
            start,
            {"recursion_limit": NODES_PER_CALL * (budget.model_calls + 2)},
            context=Context.begin(trial, may_guide=style != "conversation"),
        )
    return str(end["draft"])
