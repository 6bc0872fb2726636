"""What has been found out about a model's server."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from evaluation.messages import Reasoning
from harnesses.gateway.call import Form, Request
from harnesses.gateway.dialects.conversation import without_reasoning


class KnownDialects:
    """The dialects of one model. `tell` is called with all of them whenever one is learnt here."""

    def __init__(self, form: Iterable[str] = (), tell: Callable[[Form], None] = lambda _: None) -> None:
        self.form = frozenset(form)
        self._tell = tell

    def learn(self, form: Form) -> None:
        if not form <= self.form:
            self.form |= form
            self._tell(self.form)


class RunDialects:
    """The dialects of each model in a run, by label. `keep` is called after each change, in `run.json`'s form."""

    def __init__(
        self, recorded: Mapping[str, Iterable[str]], keep: Callable[[dict[str, tuple[str, ...]]], None]
    ) -> None:
        self._keep = keep
        self._known = {label: KnownDialects(form, self._changed) for label, form in recorded.items()}

    def of(self, label: str) -> KnownDialects:
        if label not in self._known:
            self._known[label] = KnownDialects((), self._changed)
        return self._known[label]

    def _changed(self, _: Form) -> None:
        self._keep({label: tuple(sorted(known.form)) for label, known in self._known.items() if known.form})


class StaleReasoning:
    """Signed reasoning that was refused because the harness had edited what came before it.

    It is left out of that conversation alone, so that later reasoning, and every other harness's, still goes back.
    """

    def __init__(self) -> None:
        self._refused: set[int | None] = set()

    def add(self, request: Request) -> None:
        self._refused |= set(_identities(request)) - {None}

    def removed_from(self, request: Request) -> Request:
        if not self._refused:
            return request
        return without_reasoning(request, [identity not in self._refused for identity in _identities(request)])


def _identities(request: Request) -> Iterator[int | None]:
    """For each message with reasoning, a hash of it and of all that it is bound to."""
    bound_to = hash(repr(request.tools))
    for message in request.messages:
        bound_to = hash((bound_to, repr(message)))
        yield bound_to if any(isinstance(part, Reasoning) for part in message.parts) else None
