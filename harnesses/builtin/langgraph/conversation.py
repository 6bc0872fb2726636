"""The style for a capable model: one growing conversation, in which it chooses its own calls.

Plans and reviews ride on turns that also make calls, and messages are only ever appended, so the provider's
prompt cache holds.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from harnesses import Message, Text, ToolCall, ToolResult
from harnesses.builtin.langgraph import files, journal, prompts
from harnesses.builtin.langgraph.state import State, TrialContext

FAILURES_BEFORE_REPLAN = 3
MOST_REVIEWS = 2
FEW_TURNS = 4


async def plan(state: State, context: TrialContext) -> State:
    if state.next == "replan":
        asked = prompts.REPLAN.format(advice=state.advice)
    else:
        asked = prompts.PLAN.format(turns=context.turns(), tool_calls=context.trial.remaining.tool_calls)
    state = await execute(replace(state, advice=asked), context)
    assert state.reply
    return replace(state, plan=state.reply.text or state.plan)


async def execute(state: State, context: TrialContext) -> State:
    advice = [state.advice] if state.advice else []
    if state.next != "plan" and (turns := context.turns(lambda: request_size(state, context))) <= FEW_TURNS:
        advice.append(prompts.FEW_TURNS.format(turns=turns - 1))
    if state.journal and not _fits(state, context):
        context.trial.note("shorten", "The conversation starts again from the journal.")
    state = _fitted(state, context)
    messages = (*state.messages, *map(Message.user, advice))
    reply = await context.trial.chat(messages, context.trial.tools)
    said = (reply,) if reply.text or reply.tool_calls else ()  # Providers refuse an empty turn.
    return replace(state, messages=(*messages, *said), reply=reply, calls=reply.tool_calls)


async def answer(state: State, context: TrialContext) -> Message:
    messages = (*_fitted(state, context).messages, Message.user(prompts.LAST_WORD))
    return await context.trial.chat(messages, context.trial.tools, tool_choice="none")


def check(state: State, context: TrialContext) -> State:
    assert state.reply
    if state.calls:
        return _after_calls(replace(state, draft=""), context)
    if state.reply.truncated or not state.reply.text.strip():
        advice = prompts.CUT_OFF if state.reply.truncated else prompts.CARRY_ON
        failures = state.failures + 1
        stuck = failures >= FAILURES_BEFORE_REPLAN
        return replace(state, next="answer" if stuck else "execute", advice=advice, failures=failures)
    if state.next in ("plan", "replan"):  # A plan without its first calls is no answer.
        return replace(state, next="execute", advice=prompts.CARRY_ON)
    return _after_draft(replace(state, draft=state.reply.text), context)


def request_size(state: State, context: TrialContext) -> int:
    """In characters."""
    return _size(_fitted(state, context), context)


def _after_calls(state: State, context: TrialContext) -> State:
    loops = state.loops + 1 if all(outcome.repeat for outcome in state.outcomes) else 0
    failures = state.failures + 1 if all(outcome.result.is_error for outcome in state.outcomes) else 0
    state = replace(state, loops=loops, failures=failures)
    if loops >= 3 or (loops == 2 and context.may_guide):
        handover = replace(state, guided=True, next="replan", advice=prompts.GOES_IN_CIRCLES)
        return handover if context.may_guide else replace(state, next="answer")
    if loops and context.parts.replanning:
        return replace(state, next="replan", advice=prompts.GOES_IN_CIRCLES)
    if failures >= FAILURES_BEFORE_REPLAN and context.parts.replanning:
        return replace(state, next="replan", advice=prompts.KEEPS_FAILING, failures=0)
    return replace(state, next="execute", advice=prompts.CUT_OFF if state.reply and state.reply.truncated else "")


def _after_draft(state: State, context: TrialContext) -> State:
    """Work with files or loose ends gets a review. A second needs a file that is still missing."""
    trial = context.trial
    used = {entry.call.name for entry in state.journal if not entry.result.is_error}
    planned = (tool.name for tool in trial.tools if re.search(rf"\b{re.escape(tool.name)}\b", state.plan))
    facts = {
        prompts.MADE: files.made(state.files, context.given),
        prompts.MISSING: files.missing(state.files, f"{trial.prompt}\n{state.draft}"),
        prompts.UNUSED: [name for name in planned if name not in used],
    }
    due = state.reviews < MOST_REVIEWS and (facts[prompts.MISSING] if state.reviews else any(facts.values()))
    if due and context.parts.review:
        told = "\n".join(fact.format(names=", ".join(names)) for fact, names in facts.items() if names)
        return replace(state, next="execute", advice=prompts.REVIEW.format(facts=told), reviews=state.reviews + 1)
    return replace(state, next="answer" if journal.is_pasted(state.draft, state.journal) else "end")


def _fits(state: State, context: TrialContext) -> bool:
    return bool(state.messages) and (state.room is None or _size(state, context) <= state.room)


def _fitted(state: State, context: TrialContext) -> State:
    """The state with a conversation that fits, begun again from the journal where it must be.

    Editing old turns would keep more of their form, but providers refuse reasoning blocks whose past has changed.
    """
    if _fits(state, context):
        return state
    system = prompts.SYSTEM_WITH_USER if context.trial.in_conversation else prompts.SYSTEM
    messages = [Message.system(system), Message.user(context.trial.prompt)]
    if not state.journal:
        return replace(state, messages=tuple(messages))
    # A third for the past and a third for the newest results leaves a third to grow into.
    share = None if state.room is None else (state.room - _fixed_size(context) - len(state.plan)) // 3
    older = len(state.journal) - sum(not outcome.repeat for outcome in state.outcomes)
    told = (journal.tell(entries, share) for entries in (state.journal[:older], state.journal[older:]) if entries)
    messages.append(Message.user(prompts.RESUME.format(plan=state.plan, journal="\n\n".join(told))))
    return replace(state, messages=tuple(messages), abridged=older)


def _fixed_size(context: TrialContext) -> int:
    tools = (f"{tool.name}{tool.description}{tool.parameters}" for tool in context.trial.tools)
    return len(prompts.SYSTEM) + len(context.trial.prompt) + sum(map(len, tools))


def _size(state: State, context: TrialContext) -> int:
    _system, _request, *later = state.messages
    return _fixed_size(context) + sum(map(len, _texts(later)))


def _texts(messages: Sequence[Message]) -> Iterator[str]:
    for message in messages:
        for part in message.parts:
            if isinstance(part, Text | ToolResult):
                yield part.text
            elif isinstance(part, ToolCall):
                yield part.arguments
