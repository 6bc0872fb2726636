"""The plain ReAct loop: the baseline, with native tool calls or in the text protocol of GTA's official agent."""

from itertools import count
from typing import Annotated, Literal

from pydantic import Field

from harnesses import Message, Trial
from harnesses.builtin import text_protocol
from harnesses.traits import Traits, described_by

LAST_TURN = "You cannot use any more tools. Give your final answer now, from what you have so far."


@described_by(lambda **_: Traits(context="It sends the whole conversation, and fails when that no longer fits."))
async def run(
    trial: Trial,
    protocol: Literal["native", "text"] = "native",
    turns: Annotated[int, Field(ge=1)] | None = None,
) -> str:
    """`turns` limits the model calls further than the budget does. GTA's official agent has 10."""
    return await (_native if protocol == "native" else _text)(trial, turns)


async def _native(trial: Trial, turns: int | None) -> str:
    messages = [Message.user(trial.prompt)]
    for turn in count(1):
        if last := _is_last(trial, turn, turns):
            messages.append(Message.user(LAST_TURN))
        reply = await trial.chat(messages, trial.tools, tool_choice="none" if last else "auto")
        if not reply.tool_calls:
            return reply.text
        if turn == turns:
            break
        messages += [reply, await trial.run_calls(reply.tool_calls)]
    return ""


async def _text(trial: Trial, turns: int | None) -> str:
    messages = [Message.system(text_protocol.instructions(trial.tools)), Message.user(trial.prompt)]
    for turn in count(1):
        if last := _is_last(trial, turn, turns):
            messages.append(Message.user(LAST_TURN))
        reply = await trial.chat(messages, stop=text_protocol.STOP)
        step = text_protocol.parse(reply.text, trial.tools)
        if isinstance(step, str):
            return step
        if last and step is None:
            return reply.text
        if turn == turns:
            break
        response = (await trial.call_tool(*step)).text if step else text_protocol.REMINDER
        messages += [reply, Message.user(f"Response: {response}")]
    return ""


def _is_last(trial: Trial, turn: int, turns: int | None) -> bool:
    left = trial.remaining
    if left.turns <= 1 or left.tool_calls == 0:
        return True
    if turn == turns:
        trial.note("turn_limit", f"turn {turns} is the last")
    return turn == turns
