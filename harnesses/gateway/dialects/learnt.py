"""What has been found out about a model's server."""

from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import PurePath

from evaluation.messages import Reasoning
from harnesses.gateway.call import Form, ModelUnusable, Request
from harnesses.gateway.dialects.conversation import without_reasoning


class KnownDialects:
    """The dialects of one model. `tell` is called with all of them whenever one is learnt here."""

    def __init__(
        self,
        form: Iterable[str] = (),
        tell: Callable[[Form], None] = lambda _: None,
        check_name: Callable[[str], Awaitable[None]] | None = None,
    ) -> None:
        self.form = frozenset(form)
        self._tell = tell
        self._check_name = check_name
        self._name: str | None = None

    async def answered_as(self, name: str) -> None:
        """Raises ModelUnusable if the run's earlier replies came from a model of another name."""
        if self._check_name and name != self._name:
            await self._check_name(name)
            self._name = name

    def learn(self, form: Form) -> None:
        if not form <= self.form:
            self.form |= form
            self._tell(self.form)


class RunDialects:
    """What a run knows of each model's server, by label. `keep` takes the fields of `run.json` after each change."""

    def __init__(self, forms: Mapping[str, Iterable[str]], names: Mapping[str, str], keep: Callable[..., None]) -> None:
        self._keep = keep
        self._names = dict(names)
        self._known: dict[str, KnownDialects] = {}
        for label, form in forms.items():
            self.of(label).form = frozenset(form)

    def of(self, label: str) -> KnownDialects:
        if label not in self._known:
            self._known[label] = KnownDialects((), self._changed, partial(self._check_name, label))
        return self._known[label]

    def _changed(self, _: Form) -> None:
        self._keep(dialects={label: tuple(sorted(known.form)) for label, known in self._known.items() if known.form})

    async def _check_name(self, label: str, name: str) -> None:
        name = PurePath(name).name if name.startswith("/") else name  # Some servers name the file of the weights.
        if label not in self._names:
            self._names[label] = name
            self._keep(served_as=dict(self._names))
        elif name != self._names[label]:
            raise ModelUnusable(
                f"its server answers as {name}, and earlier replies came from {self._names[label]}. Serve that model "
                "again, or give this one a new label with as=NAME. For a router among models, add routed=true."
            )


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
