"""The judge: a model that scores one leaf checkpoint in each request."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import median
from weakref import WeakValueDictionary

from evaluation.messages import Message, Usage
from evaluation.records.conditions import ScoringEntry
from evaluation.scoring.checkpoints import Mark
from evaluation.scoring.judge.evidence import Capacity, JudgeEvidence, gather_evidence
from evaluation.scoring.judge.prompt import (
    CORRECTION,
    INSTRUCTIONS,
    JUDGE_PROMPT_HASH,
    QUESTION,
    LeafVerdict,
    read_verdict,
)
from evaluation.scoring.work import Purpose, ScoringError, Work
from mcp_tools.core.cache import FolderCache
from mcp_tools.core.hashes import json_hash
from tasks.check import JudgeQuestion
from tasks.errors import InputError
from tasks.task import Checkpoint, Task

__all__ = ["JUDGE_PROMPT_HASH", "Judge", "JudgeModel", "Judgement"]

JudgeModel = Callable[[Sequence[Message]], Awaitable[tuple[Message, Usage]]]

ATTEMPTS = 3
REQUESTS_AT_ONCE = 16


@dataclass(frozen=True)
class Judgement:
    marks: dict[str, Mark]
    usage: Usage | None = None
    cut: tuple[str, ...] = ()
    failure: str | None = None
    """Why the judge could not be reached. Without it, an unscored mark means that its replies held no verdict."""


@dataclass(frozen=True)
class _Asking:
    key: str
    """What its verdict is kept under."""
    messages: list[Message]
    read: Callable[[str], LeafVerdict | None] = read_verdict
    correction: str = CORRECTION


@dataclass
class _Case:
    """What the requests about one trial's work share."""

    usage: Usage
    opening: asyncio.Lock = field(default_factory=asyncio.Lock)
    failure: str | None = None


class Judge:
    def __init__(
        self,
        model: JudgeModel,
        scoring: ScoringEntry,
        cache_dir: Path | None,
        capacity: Capacity,
        pages: Path | None = None,
    ) -> None:
        """`cache_dir` keeps verdicts. Drawn pages are kept in `pages`, by default a folder of that name beside it."""
        self._pages = pages or (cache_dir and cache_dir.with_name("pages"))
        self._model = model
        self._scoring = scoring
        self._capacity = capacity
        if scoring.judge_pictures is not None:
            self._capacity = replace(capacity, pictures=min(capacity.pictures, scoring.judge_pictures))
        self._cache = FolderCache(cache_dir, "{}.json".format)
        self._requests = asyncio.Semaphore(REQUESTS_AT_ONCE)
        self._asking: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def judge(self, task: Task, work: Work, purpose: Purpose) -> Judgement:
        """Mark the leaves that have no check. Empty work earns nothing, however lavish the judge."""
        evidence = await asyncio.to_thread(self.evidence, task, work)
        leaves = [leaf for leaf in task.leaves() if not leaf.check]
        if evidence.is_empty and self._scoring.empty_work == "zero":
            return Judgement({leaf.id: Mark(0, "The work is empty.") for leaf in leaves})
        return await self.mark(evidence, leaves, purpose)

    def evidence(self, task: Task, work: Work) -> JudgeEvidence:
        """What this judge is shown of the work. It blocks."""
        return gather_evidence(task, work, self._capacity, self._scoring.renderer, self._pages)

    async def mark(self, evidence: JudgeEvidence, leaves: Sequence[Checkpoint], purpose: str) -> Judgement:
        """Mark these leaves. `purpose` is part of the cache key, so that a review's verdict is never a final one."""
        askings = {leaf.id: self._about(evidence, leaf, purpose) for leaf in leaves}
        return await self._judged(askings, Judgement({}, cut=evidence.cut))

    async def answer(self, questions: Mapping[str, JudgeQuestion], purpose: str, earlier: Judgement) -> Judgement:
        """`earlier`, with marks for the leaves whose checks put these questions."""
        askings = {
            name: [_asking(key, question) for key in self._keys([self._identity(), question.messages], purpose)]
            for name, question in questions.items()
        }
        return await self._judged(askings, earlier)

    def requests(self, evidence: JudgeEvidence, leaves: Sequence[Checkpoint], purpose: str) -> dict[str, list[Message]]:
        """What `mark` would send if every reply held a verdict, by the key that the verdict would be kept under."""
        askings = (each for leaf in leaves for each in self._about(evidence, leaf, purpose))
        return {each.key: each.messages for each in askings if not self._kept(each.key)}

    def _about(self, evidence: JudgeEvidence, leaf: Checkpoint, purpose: str) -> list[_Asking]:
        """All but the last message are the same for every leaf, and the evidence is marked as that prefix's end."""
        question = Message.user(QUESTION.format(requirement=leaf.requirements))
        # The digest is of the text and pictures themselves, so it changes just when a new reader or renderer matters.
        keys = self._keys([JUDGE_PROMPT_HASH, self._identity(), evidence.digest, leaf.requirements], purpose)
        return [_Asking(key, [Message.system(INSTRUCTIONS), evidence.message, question]) for key in keys]

    def _keys(self, asked: list[object], purpose: str) -> list[str]:
        return [json_hash([*asked, sample, purpose])[:32] for sample in range(self._scoring.judge_samples)]

    async def _judged(self, askings: Mapping[str, list[_Asking]], earlier: Judgement) -> Judgement:
        case = _Case(earlier.usage or Usage())
        try:
            async with asyncio.TaskGroup() as group:
                asked = {name: [group.create_task(self._sample(case, a)) for a in own] for name, own in askings.items()}
        except* InputError as errors:
            raise errors.exceptions[0] from None
        marks = {name: _median([sample.result() for sample in samples]) for name, samples in asked.items()}
        return Judgement(earlier.marks | marks, case.usage, earlier.cut, earlier.failure or case.failure)

    def _identity(self) -> object:
        return self._scoring.judge and self._scoring.judge.model_dump(mode="json", include={"name", "settings"})

    def _kept(self, key: str) -> LeafVerdict | None:
        """A damaged file counts as missing, and its verdict is asked for again."""
        return read_verdict((self._cache.get(key) or b"").decode(errors="replace"))

    async def _sample(self, case: _Case, asking: _Asking) -> Mark:
        # Equal work that is judged at the same time gets one verdict, as it would one after the other.
        async with self._asking.setdefault(asking.key, asyncio.Lock()):
            if not (verdict := await asyncio.to_thread(self._kept, asking.key)):
                try:
                    verdict = await self._verdict(case, asking)
                except ScoringError as error:
                    return Mark(None, str(error))
                await asyncio.to_thread(self._cache.put, asking.key, json.dumps(verdict._asdict()).encode())
        return Mark(verdict.score, verdict.analysis)

    async def _verdict(self, case: _Case, asking: _Asking) -> LeafVerdict:
        messages = asking.messages
        for _ in range(ATTEMPTS):
            reply = await self._ask(case, messages)
            if verdict := await asyncio.to_thread(asking.read, reply):
                return verdict
            messages = [*messages, Message.assistant(reply.strip() or "..."), Message.user(asking.correction)]
        raise ScoringError(f"The judge gave no verdict in {ATTEMPTS} replies. The last began: {reply[:200]!r}")

    async def _ask(self, case: _Case, messages: list[Message]) -> str:
        # The first request goes alone: a provider has the evidence cached only once it has answered one.
        async with case.opening:
            if not case.usage.calls:
                return await self._send(case, messages)
        return await self._send(case, messages)

    async def _send(self, case: _Case, messages: list[Message]) -> str:
        async with self._requests:
            if case.failure:
                raise ScoringError(case.failure)
            try:
                reply, usage = await self._model(messages)
            except InputError:
                raise
            except Exception as error:
                case.failure = f"The judge failed: {str(error) or type(error).__name__}"
                if "image" in str(error).lower() and self._capacity.pictures:
                    case.failure += " If it takes no pictures, or only a few, pass --judge-pictures N."
                raise ScoringError(case.failure) from error
        case.usage += usage
        return reply.text


def _asking(key: str, question: JudgeQuestion) -> _Asking:
    def read(reply: str) -> LeafVerdict | None:
        return LeafVerdict(10 * found[0], found[1]) if (found := question.read(reply)) else None

    messages = [(Message.system if role == "system" else Message.user)(text) for role, text in question.messages]
    return _Asking(key, messages, read, "Reply again, in just the format that was asked for, and leave nothing out.")


def _median(samples: list[Mark]) -> Mark:
    """The median score, with the reason of the sample that is nearest to it."""
    scores = [sample.score for sample in samples if sample.score is not None]
    if len(scores) < len(samples):
        return next(sample for sample in samples if sample.score is None)
    middle = median(scores)
    nearest = min(scores, key=lambda score: abs(score - middle))
    return Mark(middle, samples[scores.index(nearest)].reason, tuple(scores) if len(scores) > 1 else ())
