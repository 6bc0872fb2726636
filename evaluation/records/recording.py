"""What a trial's model said, by the digest of each request: all that replaying it needs, and none of its prompts."""

from collections.abc import Iterable
from dataclasses import dataclass

from evaluation.messages import Message, Usage
from evaluation.records.events import Event, Failure
from evaluation.records.requests import request_text, requests_of, text_digest


@dataclass(frozen=True)
class RecordedCall:
    digest: str
    number: int
    began: float
    seconds: float
    usage: Usage
    reply: Message | None
    failure: Failure | None = None
    error: str | None = None
    dropped: tuple[str, ...] = ()


Recording = tuple[RecordedCall, ...]
"""In the order in which the calls ended."""


def recording_of(events: Iterable[Event]) -> Recording:
    """A call that met an outage is left out, and so is one that failed in a way that was not recorded."""
    return tuple(
        RecordedCall(
            digest=text_digest(request_text(request)),
            number=event.number or place,
            began=event.at - event.seconds,
            seconds=event.seconds,
            usage=event.usage,
            reply=event.reply,
            failure=event.failure,
            error=event.error,
            dropped=event.dropped,
        )
        for place, (event, request) in enumerate(requests_of(events), 1)
        if event.reply or event.failure in ("overflow", "refused", "unfinished")
    )
