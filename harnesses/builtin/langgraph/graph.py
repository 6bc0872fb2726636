"""The graph, and the nodes that both styles share."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from typing import Protocol, TypedDict, get_args

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command

from harnesses import ContextOverflow, Message, RequestRefused
from harnesses.builtin.langgraph import conversation, guided, journal
from harnesses.builtin.langgraph.calls import run_calls
from harnesses.builtin.langgraph.files import snapshot
from harnesses.builtin.langgraph.state import Node, State, TrialContext

MOST_REFUSALS = 4


class WholeState(TypedDict):
    """The state travels whole, since LangGraph spends time on each channel in every step."""

    state: State


class Style(Protocol):
    async def plan(self, state: State, context: TrialContext) -> State: ...

    async def execute(self, state: State, context: TrialContext) -> State: ...

    async def answer(self, state: State, context: TrialContext) -> Message: ...

    def check(self, state: State, context: TrialContext) -> State: ...

    def request_size(self, state: State, context: TrialContext) -> int: ...


async def plan(state: State, context: TrialContext) -> State:
    planned = await _asking(_style(state).plan, state, context)
    if not planned.refusal:
        context.trial.note(state.next, planned.plan)
    return planned


async def execute(state: State, context: TrialContext) -> State:
    return await _asking(_style(state).execute, state, context)


async def check(state: State, context: TrialContext) -> State:
    if state.reply and not state.guided and not state.calls:  # A draft is held against the files as they are now.
        state = replace(state, files=await snapshot(context.trial.workspace, state.files))
    checked = _style(state).check(state, context) if state.reply else state
    if checked.guided and checked.next == "replan" and context.turns() < 3:
        checked = replace(checked, next="answer")
    return _within_budget(checked, context)


async def recover(state: State, context: TrialContext) -> State:
    """After a refusal, ask again in a form made afresh from the journal: without images, and shorter if need be."""
    refusal = state.refusal
    assert refusal
    context.trial.note("recover", str(refusal))
    too_long = isinstance(refusal, ContextOverflow) and state.journal
    if (
        not context.trial.remaining.turns
        or state.refusals >= MOST_REFUSALS
        or (too_long and not context.parts.compaction)
    ):
        if state.draft:
            return replace(state, next="end")
        raise refusal
    if too_long:
        # Halves the part that can be cut, which the request and the list of tools are not.
        size, bare = _style(state).request_size, replace(state, messages=(), journal=())
        state = replace(state, room=(size(bare, context) + size(state, context)) // 2)
    state = replace(state, messages=(), refusal=None, refusals=state.refusals + 1)
    if not state.guided and context.may_guide and (not state.journal or state.refusals >= 3):
        # What is left to blame is the list of tools, which the guided style does not send.
        state = replace(state, guided=True, next="answer" if state.next == "answer" else "replan", advice="")
    elif state.refusals == MOST_REFUSALS:
        state = replace(state, next="answer")
    return _within_budget(state, context)


async def answer(state: State, context: TrialContext) -> State:
    return await _asking(_answer, state, context)


async def _answer(state: State, context: TrialContext) -> State:
    text = (await _style(state).answer(state, context)).text.strip()
    if (not text or journal.is_pasted(text, state.journal)) and context.trial.remaining.turns:
        # The other style's wording, since the same request would get the same reply.
        other = replace(state, guided=not state.guided, messages=())
        with suppress(RequestRefused):
            text = (await _style(other).answer(other, context)).text.strip() or text
    return replace(state, draft=text or state.draft)


async def _asking(ask: Callable[[State, TrialContext], Awaitable[State]], state: State, context: TrialContext) -> State:
    try:
        return replace(await ask(state, context), refusals=0)
    except RequestRefused as refusal:
        return replace(state, refusal=refusal)


def _within_budget(state: State, context: TrialContext) -> State:
    """The last model call is kept for the answer."""
    trial = context.trial
    turns = context.turns(lambda: _style(state).request_size(state, context))
    if state.next == "end" or (state.draft and not turns):
        return replace(state, next="end")
    if state.next == "answer" or (turns > 1 and trial.tools and trial.remaining.tool_calls):
        return state
    return replace(state, next="end" if state.draft else "answer")


def _style(state: State) -> Style:
    return guided if state.guided else conversation


def _build() -> CompiledStateGraph[WholeState, TrialContext, WholeState, WholeState]:
    graph = StateGraph(WholeState, context_schema=TrialContext)

    def add(name: str, work: Callable[[State, TrialContext], Awaitable[State]], onward: str | None = None) -> None:
        """A node leads `onward`, or to `recover` after a refusal. Without `onward`, it decides for itself."""
        chosen = {to: END if to == "end" else to for to in get_args(Node)}

        async def node(state: WholeState, runtime: Runtime[TrialContext]) -> Command[str]:
            after = await work(state["state"], runtime.context)
            goto = chosen[after.next] if not onward else "recover" if after.refusal else onward
            return Command(update={"state": after}, goto=goto)

        graph.add_node(name, node, destinations=(onward, "recover") if onward else tuple(chosen.values()))

    add("check", check)
    add("recover", recover)
    add("plan", plan, "tools")
    add("replan", plan, "tools")
    add("execute", execute, "tools")
    add("tools", run_calls, "check")
    add("answer", answer, END)
    graph.add_edge(START, "check")
    return graph.compile()


GRAPH = _build()
