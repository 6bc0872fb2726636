"""Finds out by experiment whose fault a refusal is: the server's dialect, an outage, or the request itself."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import NamedTuple

from evaluation.messages import Message, Tool, Usage
from harnesses.gateway import dialects
from harnesses.gateway.call import (
    ContextOverflow,
    Form,
    ModelUnusable,
    Request,
    RequestRefused,
    Transient,
    Unexplained,
    estimated_tokens,
)
from harnesses.gateway.dialects.learnt import KnownDialects
from harnesses.gateway.dialects.table import DIALECTS, RESPONSES_API, Dialect
from harnesses.gateway.providers.base import Reply
from harnesses.gateway.providers.failures import TURN_ON_TOOLS
from harnesses.gateway.settings import ModelSettings

CONTROL = Request((Message.user("Reply with OK."),))
_TOOL = Tool("note", "Keeps a note.", {"type": "object", "properties": {"text": {"type": "string"}}})
_CONTROL_WITH_TOOL = Request(CONTROL.messages, (_TOOL,))
_SMALLEST_WINDOW = 1000


class Answer(NamedTuple):
    form: Form
    reply: Reply
    usage: Usage
    seconds: float


class Refusal(NamedTuple):
    form: Form
    error: Unexplained | ModelUnusable


class Outage(Transient):
    """The server refuses even a control request."""


@dataclass(frozen=True)
class Inquiry:
    """The experiments on one refused request. What they find is in the `form` of the answer that they return."""

    request: Request
    settings: ModelSettings
    known: KnownDialects
    send: Callable[[Request, Form], Awaitable[Answer | Refusal]]

    async def follow_hints(self, refusal: Refusal, request: Request | None = None) -> Answer | Refusal:
        """Try the dialects that the server's words suggest. One is kept if the server then says something else."""
        request, tried = request or self.request, set[str]()
        while True:
            hinted = (d.name_for(request) for d in DIALECTS if re.search(d.hint, str(refusal.error), re.IGNORECASE))
            name = next((n for n in hinted if n not in tried and self._applies(n, request, refusal.form)), None)
            if name is None:
                return refusal
            tried.add(name)
            outcome = await self.send(request, refusal.form | {name})
            if isinstance(outcome, Answer):
                return outcome
            if _words(outcome) != _words(refusal) and not _lacks_responses(name, outcome):
                refusal = outcome

    async def check_server(self, refusal: Refusal, *, has_answered: bool) -> None:
        """Returns when a control request passes, perhaps in a dialect that is then known. Raises when none does."""
        if isinstance(refusal.error, ModelUnusable):
            raise refusal.error
        control = _CONTROL_WITH_TOOL if self.request.tools else CONTROL
        outcome = await self.send(control, refusal.form)
        if isinstance(outcome, Answer):
            return
        plain = await self.send(CONTROL, refusal.form) if self.request.tools else outcome
        if isinstance(plain, Refusal):
            plain = await self.follow_hints(plain, CONTROL)
        if isinstance(plain, Refusal):
            error = plain.error
            if isinstance(error, ModelUnusable):
                raise error
            if error.remedy and not has_answered:
                raise ModelUnusable(f"{error} {error.remedy}")
            if error.remedy or not (found := await self.search(plain.form, CONTROL)):
                raise Outage(str(error)) if error.status < 500 else Transient(str(error))
            plain = found
        passed = await self._with_tools(plain.form) if self.request.tools else plain
        self.known.learn(frozenset(n for n in passed.form if dialects.changes(n, control, self.settings, passed.form)))
        if self.known.form <= refusal.form:
            raise Transient(str(refusal.error))  # The outage has just ended.

    async def _with_tools(self, form: Form) -> Answer:
        """The server has just answered without tools."""
        outcome = await self.send(_CONTROL_WITH_TOOL, form)
        if isinstance(outcome, Answer):
            return outcome
        if answer := await self.search(form, _CONTROL_WITH_TOOL):
            return answer
        if self._applies(RESPONSES_API, _CONTROL_WITH_TOOL, form):
            elsewhere = await self.send(_CONTROL_WITH_TOOL, form | {RESPONSES_API})
            if isinstance(elsewhere, Answer):
                return elsewhere
        if isinstance(await self.send(CONTROL, form), Refusal):
            raise Outage(str(outcome.error))
        raise ModelUnusable(f"{outcome.error} It answers only requests without tools. {TURN_ON_TOOLS}")

    async def explain(self, refusal: Refusal) -> Answer:
        """For a server that has passed the control. Raises when no form of the request passes."""
        said = str(refusal.error)
        is_4xx = isinstance(refusal.error, Unexplained) and refusal.error.status < 500
        # First, since a dialect that happens to shorten the request would be taken for one that the server needs.
        if is_4xx and await self._is_too_large(refusal.form):
            raise ContextOverflow(said)
        if answer := await self.search(refusal.form, self.request):
            return answer
        raise RequestRefused(said) if is_4xx else Transient(said)

    async def _is_too_large(self, form: Form) -> bool:
        size = estimated_tokens(self.request)
        if size >= (self.settings.context_window or size + 1):
            return True
        if size < _SMALLEST_WINDOW:
            return False
        # Two tokens in eight characters, as `estimated_tokens` counts, and an eighth more for what it misses.
        filler = Message.user("Reply with OK, and ignore this: " + " one day" * (size * 9 // 16))
        try:
            return isinstance(await self.send(Request((filler,)), form), Refusal)
        except ContextOverflow:
            return True

    async def search(self, form: Form, request: Request) -> Answer | None:
        """Try all the dialects at once. If that passes, find the few that it took."""
        untested: list[Dialect] = []
        for dialect in (each for each in DIALECTS if not each.only_on_hint):
            # One may call for the next: a system message sent as the user's makes two of the user's in a row.
            forms = {form, form.union(each.name_for(request) for each in untested)}
            if any(self._applies(dialect.name_for(request), request, each) for each in forms):
                untested.append(dialect)
        if request is self.request:  # The control has shown that what the two share is acceptable.
            control = _CONTROL_WITH_TOOL if request.tools else CONTROL
            untested = [d for d in untested if not self._applies(d.name, control, form)]
        safe = [dialect.name_for(request) for dialect in untested if not dialect.risky]
        risky = [dialect.name for dialect in untested if dialect.risky]
        outcomes: dict[Form, Answer | Refusal] = {}

        async def passes(names: list[str]) -> Answer | None:
            if (tried := form.union(names)) not in outcomes:
                outcomes[tried] = await self.send(request, tried)
            return outcome if isinstance(outcome := outcomes[tried], Answer) else None

        for pool in filter(None, [safe, *([name, *safe] for name in risky), [*risky, *safe]]):
            if await passes(pool):
                break
        else:
            return None
        # Refusals cost nothing and replies do, so dialects are added until one more makes it pass: that one is needed.
        needed: list[str] = []
        while not (answer := await passes(needed)):
            count = 1
            while not await passes(needed + pool[:count]):
                count += 1
            needed, pool = [*needed, pool[count - 1]], pool[: count - 1]
        return answer

    def _applies(self, name: str, request: Request, form: Form) -> bool:
        return name not in form and dialects.changes(name, request, self.settings, form)


def _words(refusal: Refusal) -> str:
    """The refusal's text without request ids, which differ every time."""
    return re.sub(r"[\w-]*\d[\w-]{8,}", "", str(refusal.error))


def _lacks_responses(name: str, refusal: Refusal) -> bool:
    return name == RESPONSES_API and bool(re.search(r"HTTP 40[45]", str(refusal.error)))
