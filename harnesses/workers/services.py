"""What all workers share, kept by the main process: the gates of the models, and results computed once."""

from collections import Counter
from collections.abc import Mapping

from harnesses.execution.job import AskReview, AskUser, Reviewed, Reviewer, User, UserReply
from harnesses.gateway.call import CallGate, Form
from harnesses.gateway.dialects.learnt import RunDialects
from harnesses.gateway.rate_limits import RunCost
from harnesses.workers.protocol import AddCost, AnsweredAs, ClaimKey, DialectsFound, EnterGate, LeaveGate, SettleKey
from mcp_tools.core.cache import FolderCache


class WorkerServices:
    """Serves one worker, and tracks the gates and cache keys that it holds, to release them if it dies."""

    def __init__(
        self,
        gates: Mapping[str, CallGate],
        run_cost: RunCost,
        cache: FolderCache,
        review: Reviewer,
        dialects: RunDialects,
        user: User | None,
    ) -> None:
        self._user = user
        self._dialects = dialects
        self._run_cost = run_cost
        self._gates = gates
        self._review = review
        self._cache = cache
        self._entered: Counter[str] = Counter()
        self._claimed: set[str] = set()

    async def handle(self, message: object) -> bytes | Form | Reviewed | UserReply | None:
        match message:
            case AskReview():
                return await self._review(message)
            case AskUser() if self._user:
                return await self._user(message)
            case EnterGate(model):
                await self._gates[model].enter()
                self._entered[model] += 1
                return self._dialects.of(model).form
            case DialectsFound(model, form):
                self._dialects.of(model).learn(form)
            case AnsweredAs(model, name):
                await self._dialects.of(model).answered_as(name)
            case LeaveGate(model, tokens, throttled):
                self._entered[model] -= 1
                self._gates[model].leave(tokens=tokens, throttled=throttled)
            case AddCost(dollars):
                self._run_cost.spend(dollars)
            case ClaimKey(key):
                if (value := await self._cache.claim(key)) is not None:
                    return value
                self._claimed.add(key)
            case SettleKey(key, value) if key in self._claimed:
                self._claimed.remove(key)
                self._cache.settle(key, value)
        return None

    def give_back(self) -> None:
        for model in self._entered.elements():
            self._gates[model].leave(tokens=0, throttled=False)
        for key in self._claimed:
            self._cache.settle(key, None)
        self._entered.clear()
        self._claimed.clear()
