"""The check of a task whose suite brings its own. This file is hashed with such tasks: an edit stops their resume."""

from contextlib import suppress
from typing import Any

from tasks.check import JudgeQuestion
from tasks.outside.host import ask
from tasks.outside.server import read_journal


def reward(deliverable: Any, **about: object) -> tuple[float, str] | JudgeQuestion:
    suite = deliverable.environment.suite
    work = {
        "task": suite.task,
        "journal": read_journal(deliverable.state),
        "answer": deliverable.answer,
        "transcript": _transcript(deliverable),
        "ended": deliverable.finished,
        **about,
    }

    def read(reply: str) -> tuple[float, str] | None:
        with suppress(ValueError):
            verdict = ask(suite, "verdict", reply=reply, **work)
            return verdict["reward"], verdict["reason"]
        return None

    found = ask(suite, "reward", **work)
    return JudgeQuestion(found["ask"], read) if "ask" in found else (found["reward"], found["reason"])


def _transcript(deliverable: Any) -> list[dict[str, Any]]:
    """The messages, with each call and its result in their place."""
    placed = [(turn, 1, message) for turn, message in enumerate(deliverable.conversation)]
    with suppress(LookupError):  # A review does not know the calls.
        for call in deliverable.calls:
            result = {"role": "tool", "content": call["result"], "name": call["name"], "failed": call["failed"]}
            placed += [
                (call["turn"], 0, each) for each in ({"role": "assistant", "content": call["text"] or None}, result)
            ]
    return [message for *_, message in sorted(placed, key=lambda each: each[:2])]
