"""The style for a small model: it writes a plan of tools, then fills in one call at a time, each in a fresh prompt.

A schema holds every reply to its form, and the model never sees an earlier call as a turn that it could copy.
"""

import json
from collections import Counter
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from harnesses import Message, Tool, ToolCall
from harnesses.builtin.langgraph import files, journal, prompts
from harnesses.builtin.langgraph.state import Context, State, Step

MOST_STEPS = 12
MOST_REPLANS = 2
INSTRUCTION_SIZE = 600


async def plan(state: State, context: Context) -> State:
    trial, again = context.trial, state.next == "replan"
    tools = {tool.name: tool for tool in trial.tools}
    most = max(1, min(MOST_STEPS, context.turns() - 2, trial.remaining.tool_calls))
    listed = "\n".join(f"- {tool.name}: {tool.description.partition('. ')[0].rstrip('.')}." for tool in trial.tools)
    system = prompts.GUIDED_PLAN.format(tools=listed)
    step = _closed(tool={"type": "string", "enum": list(tools)}, goal={"type": "string"})
    reply = await trial.chat(
        _prompt(state, context, prompts.GUIDED_REPLAN.format(advice=state.advice) if again else "", system),
        schema=_closed(steps={"type": "array", "items": step, "maxItems": most}),
    )
    written = _read(reply).get("steps")
    steps = [
        Step(tools[step["tool"]], str(step.get("goal", "")))
        for step in (written if isinstance(written, list) else [])
        if isinstance(step, dict) and str(step.get("tool")) in tools
    ][:most]
    text = "\n".join(f"{number}. {step.tool.name}: {step.goal}" for number, step in enumerate(steps, 1))
    return replace(state, plan=text, steps=tuple(steps), replans=state.replans + again, reply=reply, calls=())


async def execute(state: State, context: Context) -> State:
    step = state.steps[0]
    parameters = {"additionalProperties": False, **step.tool.parameters}
    # References point at the root of a schema, so the definitions move there.
    definitions = {key: parameters.pop(key) for key in ("$defs", "definitions") if key in parameters}
    # Once there are results to use, a sentence of reasoning first makes a small model's arguments far better.
    reasoning = {"reasoning": {"type": "string"}} if state.journal else {}
    # A goal was written before any result was known and misleads as often as it helps, so it is shown only to
    # tell apart the calls of one tool.
    uses = Counter([*(entry.call.name for entry in state.journal), *(planned.tool.name for planned in state.steps)])
    asked = (prompts.LATER_STEP if state.journal else prompts.FIRST_STEP).format(
        tool=step.tool.name,
        description=step.tool.description,
        arguments=_arguments(step.tool),
        goal=prompts.GOAL.format(goal=step.goal) if uses[step.tool.name] > 1 + step.retried else "",
    )
    schema = _closed(**reasoning, arguments=parameters) | definitions
    reply = await context.trial.chat(_prompt(state, context, asked), schema=schema)
    written = _read(reply)
    arguments = json.dumps(written.get("arguments", written), ensure_ascii=False)
    return replace(state, reply=reply, calls=(ToolCall(f"step_{len(state.journal) + 1}", step.tool.name, arguments),))


async def answer(state: State, context: Context) -> Message:
    """Failures that were put right are left out, since a small model would answer with them."""
    last = {entry.call.name: entry for entry in state.journal}
    kept = tuple(entry for entry in state.journal if not entry.result.is_error or last[entry.call.name] is entry)
    return await context.trial.chat(
        _prompt(replace(state, journal=kept), context, prompts.GUIDED_ANSWER if kept else "")
    )


def check(state: State, context: Context) -> State:
    # A new plan takes a call, and is of use only with one more for a step and one for the answer.
    may_replan = state.replans < MOST_REPLANS and context.turns() >= 3
    if state.calls:
        (outcome,), (step, *rest) = state.outcomes, state.steps
        if outcome.result.is_error and not step.retried:
            return replace(state, next="execute", steps=(replace(step, retried=True), *rest))
        if outcome.result.is_error and may_replan:
            return replace(state, next="replan", advice=prompts.STEP_FAILED)
        state = replace(state, steps=tuple(rest))
    if state.steps:
        return replace(state, next="execute")
    if may_replan and not state.reviews and (advice := _loose_ends(state, context)):
        return replace(state, next="replan", advice=advice, reviews=1)
    return replace(state, next="answer")


def request_size(state: State, context: Context) -> int:
    """In characters."""
    return sum(len(message.text) for message in _prompt(state, context, "")) + INSTRUCTION_SIZE


def _loose_ends(state: State, context: Context) -> str:
    arguments = "\n".join(entry.call.arguments for entry in state.journal if not entry.result.is_error)
    facts = {
        prompts.UNOPENED: [path for path in context.given if PurePosixPath(path).name not in arguments],
        prompts.MISSING: files.missing(context.trial.workspace, context.trial.prompt),
    }
    return " ".join(fact.format(names=", ".join(names)) for fact, names in facts.items() if names)


def _prompt(state: State, context: Context, asked: str, system: str = prompts.GUIDED_SYSTEM) -> list[Message]:
    """What is asked comes last, so that a prompt cache keeps the request and the results from one call to the next."""
    request = context.trial.prompt
    room = None if state.room is None else state.room - len(system) - len(request) - INSTRUCTION_SIZE
    parts = (request, journal.tell(state.journal, room), asked)
    return [Message.system(system), Message.user("\n\n".join(filter(None, parts)))]


def _arguments(tool: Tool) -> str:
    described = (
        f"{name} ({about['description']})" if isinstance(about, dict) and "description" in about else name
        for name, about in tool.parameters.get("properties", {}).items()
    )
    return ", ".join(described) or "none"


def _closed(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _read(reply: Message) -> dict[str, Any]:
    """The reply's JSON object, or an empty one. A server that ignores schemas may put it in a fence or in prose."""
    try:
        found: dict[str, Any] = json.JSONDecoder(strict=False).raw_decode(reply.text, reply.text.index("{"))[0]
    except (ValueError, RecursionError):
        return {}
    return found
