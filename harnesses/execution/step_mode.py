"""Step mode: shown the reference chain so far, the model predicts the next step. No harness or tool runs."""

import json
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

from evaluation.messages import Message, Part, Text, Tool, ToolCall, ToolResult
from harnesses.gateway.call import BudgetExceeded, RequestRefused
from mcp_tools.core.errors import ToolError
from mcp_tools.core.schema import as_object
from mcp_tools.core.workspace import Workspace
from mcp_tools.server.catalog import all_tools
from tasks.task import Step, Task

INSTRUCTIONS = "Solve the task with the tools. Call one tool at a time. When you know the answer, give it."
LAST_STEP = "Call no more tools. Answer from the results so far."


async def predict_steps(task: Task, chat: Callable[..., Awaitable[Message]]) -> tuple[Step, ...]:
    """One prediction for each step of the task's chain, as far as the budget goes. `chat` is `Trial.chat`."""
    tools = [
        Tool(name, tool.description, tool.signature.schema)
        for name, tool in all_tools().items()
        if (not tool.on_request if task.tools is None else name in task.tools)
    ]
    history = [Message.system(INSTRUCTIONS), Message.user(task.request)]
    predicted = []
    for number, step in enumerate(task.chain, 1):
        try:
            if number < len(task.chain):
                reply = await chat(history, tools=tools)
            else:
                reply = await chat([*history, Message.user(LAST_STEP)], tools=tools, tool_choice="none")
            predicted.append(_as_step(reply, tools, _files_at(task, number)))
        except RequestRefused:
            predicted.append(Step(failed=True))
        except BudgetExceeded:
            break
        history = [*history, *_as_messages(step, f"call_{number}")]
    return tuple(predicted)


def _as_messages(step: Step, call_id: str) -> list[Message]:
    if not step.tool:
        return [Message.assistant(step.text)]
    parts: list[Part] = [Text(step.thought.strip())] if step.thought.strip() else []
    parts.append(ToolCall(call_id, step.tool, json.dumps(step.arguments, ensure_ascii=False)))
    return [Message("assistant", tuple(parts)), Message.results(ToolResult(step.text, call_id=call_id))]


def _as_step(reply: Message, tools: Sequence[Tool], files: set[str]) -> Step:
    """Like GTA, it takes only the first call of a reply."""
    if not reply.tool_calls:
        return Step(text=reply.text, failed=not reply.text.strip())
    call, arguments = reply.tool_calls[0], {"": reply.tool_calls[0].arguments}
    try:
        arguments = as_object(call.arguments)
        failed = all(tool.name != call.name for tool in tools)
        if not failed:
            all_tools()[call.name].signature.validate(arguments, _ReferenceWorkspace(files))
    except ToolError:
        failed = True
    return Step(tool=call.name or "?", arguments=arguments, thought=reply.text, failed=failed)


def _files_at(task: Task, number: int) -> set[str]:
    """What may name a file at this step: the task's own, earlier results, and what the reference itself names."""
    results = {step.text.strip() for step in task.chain[: number - 1]}
    named = {value for step in task.chain[:number] for value in step.arguments.values() if isinstance(value, str)}
    return {file.path for file in task.files} | results | named


class _ReferenceWorkspace(Workspace):
    """A workspace in which these files would exist, had the reference chain been run."""

    def __init__(self, files: set[str]) -> None:
        self._files = files

    def file(self, name: str) -> Path:
        if name.removeprefix("./") not in self._files:
            raise ToolError(f"There is no file {name}.")
        return Path(name)
