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
UNSEEN_GREETING = "Hello. How can I help you?"
"""What the user's model answers with its request, where the task has no greeting for the agent."""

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


class UserLine:
    """One trial's line to its user, over all its rounds."""

    def __init__(self, job: Job, user: User) -> None:
        self._job = job
        self._user = user
        self._said: tuple[str, ...] = ()
        self._turns_left = job.conditions.user_turns
        self._one_at_a_time = asyncio.Lock()

    async def ask(self, arguments: object) -> Turn:
        try:
            message = message_in(arguments)
        except ToolError as error:
            return Turn(Outcome(str(error), "invalid"))
        if len(message) > MOST_CHARACTERS:
            refusal = f"The user reads at most {MOST_CHARACTERS:,} characters at a time. Write less."
            return Turn(Outcome(refusal, "invalid"))
        return await self.say(message)

    async def open(self, greeting: str | None, request: str | None) -> Turn:
        """The start of a conversation, which is not one of its turns. The user writes a request that is not given."""
        if request:
            self._said = (greeting or UNSEEN_GREETING, request)
            return Turn(Outcome(request))
        self._turns_left += 1
        return await self.say(greeting or UNSEEN_GREETING)

    async def say(self, message: str) -> Turn:
        async with self._one_at_a_time:
            if not self._turns_left:
                return Turn(Outcome("The user has left, and answers no more messages.", "failed"))
            self._turns_left -= 1
            try:
                reply = await self._user(AskUser(self._job.key, (*self._said, message)))
            except Exception as error:
                # The error stays away from the agent, since a provider may quote the brief in it.
                return Turn(Outcome("The user cannot be reached.", "backend"), failure=error)
            self._said += (message, text := cut(reply.text))
        return Turn(Outcome(text, cached=reply.usage is None), reply.usage)


def message_in(arguments: object) -> str:
    given = as_object(arguments)
    # A single argument is the message, whatever its name.
    message = next(iter(given.values())) if len(given) == 1 else given.get("message")
    if not isinstance(message, str) or not message.strip():
        raise ToolError(f"Invalid arguments: call {ASK_USER}(message), with the text that you say to the user.")
    return well_formed(message)
