"""The tool through which an agent talks to the simulated user. The brief and the model stay in the main process."""

import asyncio
from typing import NamedTuple

from mcp import types

from evaluation.messages import Usage
from harnesses.execution.job import AskUser, Job, User
from mcp_tools.core.errors import ToolError
from mcp_tools.core.outcome import Outcome, cut
from mcp_tools.core.schema import as_object
from mcp_tools.core.text import well_formed
from tasks.task import ASK_USER

MOST_CHARACTERS = 4000
"""The limit on one message. An agent that overflowed the user's context window would escape its score."""

TOOL = types.Tool(
    name=ASK_USER,
    description="Send a message to the user who made the request, and get their reply.",
    input_schema={
        "type": "object",
        "properties": {"message": {"type": "string", "description": "What you say or ask."}},
        "required": ["message"],
    },
)


class Turn(NamedTuple):
    outcome: Outcome
    usage: Usage | None = None
    failure: Exception | None = None


class Conversation:
    """One trial's conversation with its user, over all its rounds."""

    def __init__(self, job: Job, user: User) -> None:
        self._job = job
        self._user = user
        self._said: tuple[str, ...] = ()
        self._one_at_a_time = asyncio.Lock()

    async def turn(self, arguments: object) -> Turn:
        try:
            message = _message(arguments)
        except ToolError as error:
            return Turn(Outcome(str(error), "invalid"))
        async with self._one_at_a_time:
            if len(self._said) // 2 >= self._job.conditions.user_turns:
                return Turn(Outcome("The user has left, and answers no more messages.", "failed"))
            try:
                reply = await self._user(AskUser(self._job.key, (*self._said, message)))
            except Exception as error:
                # The error stays away from the agent, since a provider may quote the brief in it.
                return Turn(Outcome("The user cannot be reached.", "backend"), failure=error)
            self._said += (message, text := cut(reply.text))
        return Turn(Outcome(text, cached=reply.usage is None), reply.usage)


def _message(arguments: object) -> str:
    given = as_object(arguments)
    # A single argument is the message, whatever its name.
    message = next(iter(given.values())) if len(given) == 1 else given.get("message")
    if not isinstance(message, str) or not message.strip():
        raise ToolError(f"Invalid arguments: call {ASK_USER}(message), with the text that you say to the user.")
    if len(message) > MOST_CHARACTERS:
        raise ToolError(f"The user reads at most {MOST_CHARACTERS:,} characters at a time. Write less.")
    return well_formed(message)
