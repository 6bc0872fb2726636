"""A conversation at the model door: the model sees turns, and the harness sees calls of `AskUser`.

So a harness that knows nothing of conversations keeps its loop and its memory from one turn to the next.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from pydantic_core import to_json

from evaluation.messages import Message, Text, Tool, ToolCall, ToolResult
from evaluation.records.events import ToolEvent, TurnEvent
from evaluation.records.talk import Talk, arguments_text, transcript
from harnesses.execution.ask_user import message_in
from harnesses.gateway.call import Request
from mcp_tools.core.errors import ToolError
from mcp_tools.core.text import well_formed
from tasks.conversation import ConversationRules
from tasks.task import ASK_USER

RESUME = "You are the assistant in this conversation. Carry on from the user's last message.\n\n{transcript}"


class Conversation:
    """What has been said in one trial, and the two views of it."""

    def __init__(self, rules: ConversationRules) -> None:
        self.rules = rules
        self.talk: Talk = ()
        self._prompt = ""
        self._before: Talk = ()
        """The part of the talk that the harness's prompt stands for."""
        self._replies: dict[str, Message] = {}
        self._heard: dict[str, str] = {}
        """The model's replies that became calls, and the user's answers to them, by the call's message."""

    @property
    def answer(self) -> str:
        """The agent's last message."""
        return next((event.agent for event in reversed(self.talk[1:]) if isinstance(event, TurnEvent)), "")

    def add(self, event: TurnEvent | ToolEvent) -> None:
        self.talk += (event,)
        if isinstance(event, TurnEvent) and event.user:
            self._heard[event.agent] = event.user

    def next_prompt(self) -> str:
        """What the harness is called with: the user's opening request, and later the conversation so far."""
        self._before = self.talk
        match self.talk:
            case [TurnEvent(user=str(opening))]:
                self._prompt = opening
            case _:
                self._prompt = RESUME.format(transcript=transcript(self.talk, results=True))
        return self._prompt

    def for_model(self, request: Request) -> Request:
        tools = tuple(tool for tool in request.tools if not _is_named(tool.name, ASK_USER))
        messages = list(self._calls_as_turns(request.messages))
        if request.tools:
            messages = self._prompt_as_turns(messages, tools)
        return replace(
            request, messages=tuple(messages), tools=tools, tool_choice=request.tool_choice if tools else "auto"
        )

    def for_harness(self, request: Request, reply: Message) -> Message:
        """A plain reply that is meant for the user gains the call that delivers it."""
        name = next((tool.name for tool in request.tools if _is_named(tool.name, ASK_USER)), None)
        is_plain = reply.text.strip() and not (reply.tool_calls or reply.truncated or reply.refused)
        if not (name and is_plain and self._answers_the_user(request)):
            return reply
        message = well_formed(reply.text)
        while message in self._replies:  # Or a harness might take it for a repeated call, and not make it.
            message += " "
        self._replies[message] = reply
        call = ToolCall(f"turn{len(self._replies):05}", name, to_json({"message": message}).decode())
        return replace(reply, parts=(*reply.parts, call), stop_reason=None, stop_sequence=None)

    def _answers_the_user(self, request: Request) -> bool:
        """A request with words of the harness's own in the user's place may be for a plan, a step or a draft."""
        messages = [message for message in request.messages if message.role != "system"]
        if not messages or request.tool_choice != "auto" or request.schema:
            return False
        return any(map(self._is_prompt, messages if messages[-1].role == "tool" else messages[-1:]))

    def _is_prompt(self, message: Message) -> bool:
        parts = message.parts if message.role == "user" else ()
        return any(isinstance(part, Text) and part.text.strip() == self._prompt.strip() for part in parts)

    def _calls_as_turns(self, messages: Sequence[Message]) -> Iterator[Message]:
        before = None
        for message in messages:
            if said := self._converted(message):
                shown = self._replies[said]
            elif before and message.role == "tool":
                shown = Message.user(self._heard.get(before) or _results_text(message))
            else:
                shown = message
            before = said
            yield shown if shown is message else replace(shown, cache=message.cache, cache_ttl=message.cache_ttl)

    def _converted(self, message: Message) -> str | None:
        """The message of the call that `for_harness` added to this reply, if it added one."""
        with suppress(ToolError):
            for call in message.tool_calls:
                if _is_named(call.name, ASK_USER) and (said := message_in(call.arguments)) in self._replies:
                    return said
        return None

    def _prompt_as_turns(self, messages: list[Message], tools: Sequence[Tool]) -> list[Message]:
        """The turns that the prompt stands for take its place. Words that the harness put around it stay."""
        *earlier, latest = _as_messages(self._before, tools)
        prompt = self._prompt.strip()
        for at, message in enumerate(messages):
            if message.role == "user" and prompt in message.text:
                parts = tuple(
                    replace(part, text=part.text.replace(prompt, latest.text)) if isinstance(part, Text) else part
                    for part in message.parts
                )
                return [*messages[:at], *earlier, replace(message, parts=parts), *messages[at + 1 :]]
        return messages


def _as_messages(talk: Talk, tools: Sequence[Tool]) -> Iterator[Message]:
    for number, event in enumerate(talk):
        if isinstance(event, TurnEvent):
            yield from [Message.assistant(event.agent)] if event.agent else []
            yield Message.user(event.user or "")
        elif names := [tool.name for tool in tools if _is_named(tool.name, event.name)]:
            call = ToolCall(f"past{number:05}", min(names, key=len), arguments_text(event))
            yield Message("assistant", (call,))
            yield Message.results(ToolResult(event.text, bool(event.error), call.id, event.images))


def _results_text(message: Message) -> str:
    return "\n".join(part.text for part in message.parts if isinstance(part, ToolResult))


def _is_named(offered: str, name: str) -> bool:
    """Agents put the server's name before an MCP tool's, each in its own way."""
    return offered == name or offered.endswith(tuple(f"{joint}{name}" for joint in "_.-/"))
