"""A model that plays a task's user. It runs in the main process, so that no worker ever holds a brief."""

import json
import re
from collections.abc import Callable, Mapping

from evaluation.messages import Message, Usage
from evaluation.records.conditions import ModelEntry
from evaluation.records.requests import TRIAL_FOLDER
from evaluation.records.trial import TrialKey
from harnesses.execution.job import AskUser, UserReply
from harnesses.gateway.call import ProviderDown, Request
from harnesses.gateway.model import Model
from harnesses.study.user_prompt import INSTRUCTIONS
from mcp_tools.core.cache import FolderCache
from tasks.task import Task

ATTEMPTS = 3
_FEWEST_SECRET_WORDS = 10
"""A shorter brief may be just the fact that the user is there to give."""


class SimulatedUser:
    """Its replies are kept, so harnesses that say the same hear the same, and a replay needs no model."""

    def __init__(
        self,
        tasks: Mapping[str, Task],
        entry: ModelEntry,
        model: Model | None,
        cache: FolderCache,
        repeat_of: Callable[[TrialKey], int],
    ) -> None:
        """There is no `model` under `--replay-only`. `repeat_of` tells whose replies a trial gets."""
        self._tasks = tasks
        self._identity = [entry.name, {name: value for name, value in entry.settings.items() if name != "price"}]
        self._model = model
        self._cache = cache
        self._repeat_of = repeat_of

    async def reply(self, asked: AskUser) -> UserReply:
        task = self._tasks[asked.key.task]
        rules, brief = task.conversation, task.user or ""
        system = rules.instructions(brief) if rules else INSTRUCTIONS.format(prompt=task.prompt, brief=brief)
        said = [TRIAL_FOLDER.sub("", text) for text in asked.conversation]
        key = json.dumps([self._identity, task.id, self._repeat_of(asked.key), system, said], sort_keys=True)
        if (kept := await self._cache.claim(key)) is not None:
            return UserReply(json.loads(kept)[0], None)
        try:
            if not self._model:
                raise ProviderDown("The recording has no reply to this message.")
            # The model plays the user, so to it the agent's messages are the user's.
            turns = [
                Message.assistant(text) if at % 2 else Message.user(text) for at, text in enumerate(asked.conversation)
            ]
            text, usage = await _whole_reply(self._model, Request((Message.system(system), *turns)))
            kept = json.dumps([text := _without(brief, text)]).encode()
            return UserReply(text, usage)
        finally:
            self._cache.settle(key, kept)


async def _whole_reply(model: Model, request: Request) -> tuple[str, Usage]:
    """An agent would get the blame for acting on half a reply."""
    usage = Usage()
    for _ in range(ATTEMPTS):
        completion = await model.complete(request)
        reply, usage = completion.message, usage + completion.usage
        if reply.text.strip() and not (reply.truncated or reply.refused):
            return reply.text.strip(), usage
    if reply.refused:
        raise ProviderDown(f"Its reply was refused or filtered, in {ATTEMPTS} attempts.")
    fault = "cut off" if reply.text.strip() else "empty"
    raise ProviderDown(f"Its reply was {fault}, in {ATTEMPTS} attempts. Give the model a higher max_tokens=.")


def _without(brief: str, reply: str) -> str:
    """A model can be talked into reciting its instructions."""
    words = brief.split()
    if len(words) < _FEWEST_SECRET_WORDS:
        return reply
    return re.sub(r"\s+".join(map(re.escape, words)), "[...]", reply, flags=re.IGNORECASE)
