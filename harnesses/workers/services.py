"""What all workers share, kept by the main process: the gates of the models, and results computed once."""

from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field

from harnesses.execution.job import AskReview, AskUser, Reviewer, User
from harnesses.gateway.call import CallGate, Form
from harnesses.gateway.dialects.learnt import RunDialects
from harnesses.gateway.rate_limits import RunCost
from mcp_tools.core.cache import FolderCache

Service = Callable[["WorkerServices"], Awaitable[object]]
"""What a worker sends to call one: a `partial` of the method, with its arguments as keywords."""


@dataclass
class WorkerServices:
    """Serves one worker, and tracks the gates and cache keys that it holds, to release them if it dies."""

    gates: Mapping[str, CallGate]
    run_cost: RunCost
    cache: FolderCache
    review: Reviewer
    dialects: RunDialects
    user: User | None
    _entered: Counter[str] = field(default_factory=Counter)
    _claimed: set[str] = field(default_factory=set)

    async def handle(self, message: AskReview | AskUser | Service) -> object:
        if isinstance(message, AskReview):
            return await self.review(message)
        if isinstance(message, AskUser):
            return await self.user(message) if self.user else None
        return await message(self)

    async def enter_gate(self, model: str) -> Form:
        """Returns the dialects that the run knows for the model."""
        await self.gates[model].enter()
        self._entered[model] += 1
        return self.dialects.of(model).form

    async def leave_gate(self, model: str, tokens: int, throttled: bool) -> None:
        self._entered[model] -= 1
        self.gates[model].leave(tokens=tokens, throttled=throttled)

    async def learn(self, model: str, form: Form) -> None:
        self.dialects.of(model).learn(form)

    async def answered_as(self, model: str, name: str) -> None:
        await self.dialects.of(model).answered_as(name)

    async def spend(self, dollars: float) -> None:
        self.run_cost.spend(dollars)

    async def claim(self, key: str) -> bytes | None:
        if (value := await self.cache.claim(key)) is None:
            self._claimed.add(key)
        return value

    async def settle(self, key: str, value: bytes | None) -> None:
        if key in self._claimed:
            self._claimed.remove(key)
            self.cache.settle(key, value)

    def give_back(self) -> None:
        for model in self._entered.elements():
            self.gates[model].leave(tokens=0, throttled=False)
        for key in self._claimed:
            self.cache.settle(key, None)
        self._entered.clear()
        self._claimed.clear()
