"""The style for a small model: it writes a plan of tools, then fills in one call at a time, each in a fresh prompt.

A schema holds every reply to its form, and the model never sees an earlier call as a turn that it could copy.
"""

import json
import re
from collections import Counter
from dataclasses import replace
from itertools import dropwhile
from pathlib import PurePosixPath
from typing import Any

from harnesses import Message, Tool, ToolCall
from harnesses.builtin.langgraph import arguments, files, journal, prompts
from harnesses.builtin.langgraph.state import PlanStep, State, TrialContext

MOST_STEPS = 12
MOST_REPLANS = 2
INSTRUCTION_SIZE = 600
REASONING_SIZE = 250


async def plan(state: State, context: TrialContext) -> State:
    """Without planning, the model is asked only for the next tool."""
    trial, again, ahead = context.trial, state.next == "replan", context.parts.planning
    tools = {tool.name: tool for tool in trial.tools}
    most = max(1, min(MOST_STEPS, context.turns() - 2, trial.remaining.tool_calls)) if ahead else 1
    listed = "\n".join(f"- {tool.name}: {_first_sentence(tool.description)}" for tool in trial.tools)
    system = (prompts.GUIDED_PLAN if ahead else prompts.GUIDED_NEXT).format(tools=listed)
    step = _closed(tool={"type": "string", "enum": list(tools)}, goal={"type": "string"})
    reply = await trial.chat(
        _prompt(state, context, prompts.GUIDED_REPLAN.format(advice=state.advice) if again else "", system),
        schema=_closed(steps={"type": "array", "items": step, "maxItems": most}),
    )
    written = _read(reply).get("steps")
    steps = [
        PlanStep(tools[step["tool"]], str(step.get("goal", "")))
        for step in (written if isinstance(written, list) else [])
        if isinstance(step, dict) and str(step.get("tool")) in tools
    ]
    steps = _ending_in_deliverables(steps, state, context, most) if ahead else steps[:1]
    text = "\n".join(f"{number}. {step.tool.name}: {step.goal}" for number, step in enumerate(steps, 1))
    return replace(state, plan=text, steps=tuple(steps), replans=state.replans + again, reply=reply, calls=())


async def execute(state: State, context: TrialContext) -> State:
    step = state.steps[0]
    used = any(entry.call.name == step.tool.name and not entry.result.is_error for entry in state.journal)
    tool = step.tool if used else arguments.essential(step.tool)
    parameters = _parameters(tool, _paths(step.tool, state), _names(tool, state, context))
    # References point at the root of a schema, so the definitions move there.
    definitions = {key: parameters.pop(key) for key in ("$defs", "definitions") if key in parameters}
    # Once there are results to use, a sentence of reasoning first makes a small model's arguments far better.
    reasoning = {"reasoning": {"type": "string", "maxLength": REASONING_SIZE}} if state.journal else {}
    # A goal was written before any result was known and misleads as often as it helps, so it is shown only to
    # tell apart the calls of one tool.
    uses = Counter([*(entry.call.name for entry in state.journal), *(planned.tool.name for planned in state.steps)])
    # The details of a simple tool mislead too: a small model sends their example as its own argument.
    brief = len(arguments.descriptions(step.tool)) == 1 and not step.retried
    asked = (prompts.LATER_STEP if state.journal else prompts.FIRST_STEP).format(
        tool=step.tool.name,
        description=_first_sentence(step.tool.description) if brief else step.tool.description,
        arguments=arguments.listed(tool, with_examples=not brief),
        goal=prompts.GOAL.format(goal=step.goal) if uses[step.tool.name] > 1 + step.retried else "",
    )
    schema = _closed(**reasoning, arguments=parameters) | definitions if context.parts.argument_schemas else None
    reply = await context.trial.chat(_prompt(state, context, asked), schema=schema)
    written = _read(reply)
    values = json.dumps(written.get("arguments", written), ensure_ascii=False)
    return replace(state, reply=reply, calls=(ToolCall(f"step_{len(state.journal) + 1}", tool.name, values),))


async def answer(state: State, context: TrialContext) -> Message:
    """Failures that were put right are left out, since a small model would answer with them."""
    last = {entry.call.name: entry for entry in state.journal}
    kept = tuple(entry for entry in state.journal if not entry.result.is_error or last[entry.call.name] is entry)
    return await context.trial.chat(
        _prompt(replace(state, journal=kept), context, prompts.GUIDED_ANSWER if kept else "")
    )


def check(state: State, context: TrialContext) -> State:
    # A new plan takes a call, and is of use only with one more for a step and one for the answer.
    may_replan = state.replans < MOST_REPLANS and context.turns() >= 3
    if state.calls:
        (outcome,), (step, *rest) = state.outcomes, state.steps
        if outcome.result.is_error and not step.retried:
            rest.insert(0, replace(step, retried=True))
        elif outcome.result.is_error and may_replan and context.parts.replanning:
            return replace(state, next="replan", advice=prompts.STEP_FAILED)
        state = replace(state, steps=tuple(rest))
    state = replace(state, steps=tuple(dropwhile(lambda step: _is_spent(step.tool, state), state.steps)))
    if state.steps:
        return replace(state, next="execute")
    progressed = state.calls and not state.outcomes[0].repeat and len(state.journal) < MOST_STEPS
    if not context.parts.planning and progressed and context.turns() >= 3:
        return replace(state, next="plan")
    if context.parts.review and may_replan and not state.reviews and (advice := _loose_ends(state, context)):
        return replace(state, next="replan", advice=advice, reviews=1)
    return replace(state, next="answer")


def request_size(state: State, context: TrialContext) -> int:
    """In characters."""
    return sum(len(message.text) for message in _prompt(state, context, "")) + INSTRUCTION_SIZE


def _ending_in_deliverables(steps: list[PlanStep], state: State, context: TrialContext, most: int) -> list[PlanStep]:
    """A small model forgets to write a file that was asked for, or writes it before it has read anything."""
    trial = context.trial
    lacking = files.missing(state.files, trial.prompt)
    tools = [*(step.tool for step in steps), *trial.tools]
    writers = {name: next((tool for tool in tools if arguments.writes(tool, name)), None) for name in lacking}
    last = [PlanStep(tool, name) for name, tool in writers.items() if tool][:most]
    others = [step for step in steps if not any(arguments.writes(step.tool, name) for name in lacking)]
    return others[: most - len(last)] + last


def _parameters(tool: Tool, paths: list[str], names: list[str]) -> dict[str, Any]:
    """Holds files to the choices given. Left to itself, a small model writes a path such as path/to/image.png."""
    parameters = {"additionalProperties": False, **tool.parameters}
    choices = dict.fromkeys(arguments.paths(tool), paths) | {arguments.OUTPUT: names}
    if held := {name: {"type": "string", "enum": allowed} for name, allowed in choices.items() if allowed}:
        parameters["properties"] = {**parameters["properties"], **held}
    if names:
        parameters["required"] = list(dict.fromkeys([*parameters.get("required", []), arguments.OUTPUT]))
    return parameters


def _names(tool: Tool, state: State, context: TrialContext) -> list[str]:
    """The files that the request asks for and this tool can make: those still lacking, or else all of them."""
    if arguments.OUTPUT not in arguments.descriptions(tool):
        return []
    suffixes = tuple(PurePosixPath(path).suffix for path in context.given) if arguments.edits(tool) else ()
    asked = files.missing(context.given, context.trial.prompt)
    fitting = [name for name in asked if arguments.writes(tool, name) or PurePosixPath(name).suffix in suffixes]
    return files.missing(state.files, " ".join(fitting)) or fitting


def _paths(tool: Tool, state: State) -> list[str]:
    """The files to choose from. A tool that takes nothing but a path has no more to say on one it was given."""
    present = state.files
    if not arguments.takes_only_a_path(tool):
        return list(present)
    (name,) = arguments.paths(tool)
    made = {entry.key for entry in state.journal if entry.files == present}
    return [path for path in present if (tool.name, json.dumps({name: path})) not in made]


def _is_spent(tool: Tool, state: State) -> bool:
    return arguments.takes_only_a_path(tool) and not _paths(tool, state)


def _loose_ends(state: State, context: TrialContext) -> str:
    sent = "\n".join(entry.call.arguments for entry in state.journal if not entry.result.is_error)
    facts = {
        prompts.UNOPENED: [path for path in context.given if PurePosixPath(path).name not in sent],
        prompts.MISSING: files.missing(state.files, context.trial.prompt),
    }
    return " ".join(fact.format(names=", ".join(names)) for fact, names in facts.items() if names)


def _prompt(state: State, context: TrialContext, asked: str, system: str = prompts.GUIDED_SYSTEM) -> list[Message]:
    """What is asked comes last, so that a prompt cache keeps the request and the results from one call to the next."""
    request = context.trial.prompt
    room = None if state.room is None else state.room - len(system) - len(request) - INSTRUCTION_SIZE
    parts = (request, journal.tell(state.journal, room), asked)
    return [Message.system(system), Message.user("\n\n".join(filter(None, parts)))]


def _first_sentence(text: str) -> str:
    return re.split(r"(?<=\.)\s+(?=[A-Z])|\n\n", text, maxsplit=1)[0]


def _closed(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _read(reply: Message) -> dict[str, Any]:
    """The reply's JSON object, or an empty one. A server that ignores schemas may put it in a fence or in prose."""
    try:
        found: dict[str, Any] = json.JSONDecoder(strict=False).raw_decode(reply.text, reply.text.index("{"))[0]
    except (ValueError, RecursionError):
        return {}
    return found
