"""Builds an audit's questions, estimates their size, and puts them to a judge."""

import asyncio
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from evaluation.messages import Image, Usage
from evaluation.scoring.audit.probes import ADDED, ENLARGED, UNMET, WORTHLESS
from evaluation.scoring.audit.sample import LeafKey, Submission, strangers
from evaluation.scoring.checkpoints import Mark
from evaluation.scoring.checks import run_checks
from evaluation.scoring.judge import Judge
from evaluation.scoring.judge.evidence import TOKENS_PER_PICTURE, JudgeEvidence
from evaluation.scoring.work import ScoringError, Work
from tasks.task import Checkpoint

REAL = "real"
"""Used in place of a probe's name for a trial's unchanged work."""
PROBED_LEAVES = 3
TRIALS_AT_ONCE = 8
_CHARACTERS_PER_TOKEN = 4
_STRANGERS_TRIED = 3


@dataclass(frozen=True)
class Assignment:
    """What a judge is asked about one trial."""

    submission: Submission
    leaves: Sequence[Checkpoint]
    """The leaves on which its real work is judged."""
    probed: Sequence[Checkpoint] = ()
    """Those of the leaves that are also asked about in probes."""
    strangers: Sequence[Submission] | None = None
    """Other tasks' work. Set for one trial of each task, which then also gets the probes of worthless work."""


class Question(NamedTuple):
    probe: str
    evidence: JudgeEvidence
    leaves: Sequence[Checkpoint]

    @property
    def purpose(self) -> str:
        return "audit, again" if self.probe == "repeated" else "audit"


@dataclass
class Answers:
    marks: defaultdict[str, dict[LeafKey, Mark]] = field(default_factory=lambda: defaultdict(dict))
    """By probe."""
    usage: Usage = field(default_factory=Usage)


def assign(
    sampled: Sequence[Submission], submissions: Sequence[Submission], most_leaves: int | None
) -> list[Assignment]:
    """The probes and the real work of the sampled trials. Another task's work may come from any of `submissions`."""
    assignments, seen = [], set()
    for each in sampled:
        others = None if each.task.id in seen else strangers(each, submissions)[:_STRANGERS_TRIED]
        seen.add(each.task.id)
        leaves = each.leaves(most_leaves)
        assignments.append(Assignment(each, leaves, leaves[:PROBED_LEAVES], others))
    return assignments


def including(
    assignments: Sequence[Assignment], wanted: Mapping[LeafKey, object], submissions: Sequence[Submission]
) -> list[Assignment]:
    """The assignments, with further leaves of real work."""
    by_trial = {each.submission.record.key: each for each in assignments}
    for submission in submissions:
        known = by_trial.get(key := submission.record.key, Assignment(submission, ()))
        if more := [leaf for leaf in submission.leaves() if (key, leaf.id) in wanted and leaf not in known.leaves]:
            by_trial[key] = Assignment(submission, [*known.leaves, *more], known.probed, known.strangers)
    return list(by_trial.values())


def request_sizes(judge: Judge, assignments: Sequence[Assignment]) -> list[int]:
    """A rough count of the input tokens of each request that `ask` would send. It blocks."""
    sizes = {}
    for question in (question for each in assignments for question in _questions(judge, each)):
        pictures = sum(isinstance(part, Image) for part in question.evidence.message.parts)
        for key, messages in judge.requests(question.evidence, question.leaves, question.purpose).items():
            characters = sum(len(message.text) for message in messages)
            sizes[key] = characters // _CHARACTERS_PER_TOKEN + pictures * TOKENS_PER_PICTURE
    return list(sizes.values())


async def ask(judge: Judge, assignments: Sequence[Assignment], on_done: Callable[[], None] = lambda: None) -> Answers:
    """Raises `ScoringError` when the judge cannot be reached: an outage says nothing of its judgement."""
    answers, waiting = Answers(), iter(assignments)

    async def ask_until_done() -> None:
        for assignment in waiting:
            trial = assignment.submission.record.key
            for question in await asyncio.to_thread(_questions, judge, assignment):
                judged = await judge.mark(question.evidence, question.leaves, question.purpose)
                if judged.failure:
                    raise ScoringError(judged.failure)
                answers.marks[question.probe] |= {(trial, leaf): mark for leaf, mark in judged.marks.items()}
                answers.usage += judged.usage or Usage()
            on_done()

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(TRIALS_AT_ONCE):
                group.create_task(ask_until_done())
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return answers


def _questions(judge: Judge, assignment: Assignment) -> list[Question]:
    real = judge.evidence(assignment.submission.task, assignment.submission.work)
    with tempfile.TemporaryDirectory() as scratch:
        probes = [*_same_work(judge, assignment, real, scratch), *_worthless_work(judge, assignment, real, scratch)]
    return [Question(REAL, real, assignment.leaves), *probes]


def _same_work(judge: Judge, assignment: Assignment, real: JudgeEvidence, scratch: str) -> Iterator[Question]:
    submission = assignment.submission
    if submission.is_empty or not assignment.probed:
        return
    yield Question("repeated", real, assignment.probed)
    for probe, enlarge in ENLARGED.items():
        work = enlarge(submission.task, submission.work, Path(tempfile.mkdtemp(dir=scratch)))
        evidence = judge.evidence(submission.task, work)
        # If what was added takes room from the work, the judge sees less of it, and may rightly score it lower.
        if {note for note in evidence.cut if ADDED not in note} == set(real.cut):
            yield Question(probe, evidence, assignment.probed)


def _worthless_work(judge: Judge, assignment: Assignment, real: JudgeEvidence, scratch: str) -> Iterator[Question]:
    if assignment.strangers is None:
        return
    task = assignment.submission.task

    def unmet(work: Work) -> list[Checkpoint]:
        """The probed leaves, less any whose check shows that even this work meets it."""
        marks = run_checks(task, work) if any(leaf.check for leaf in assignment.probed) else {}
        return [leaf for leaf in assignment.probed if not leaf.check or (marks[leaf.id].score or 0) <= UNMET]

    for probe, make in WORTHLESS.items():
        work = make(task, Path(tempfile.mkdtemp(dir=scratch)))
        yield Question(probe, judge.evidence(task, work), unmet(work))
    for stranger in assignment.strangers:
        evidence = judge.evidence(task, stranger.work)
        if evidence.digest != real.digest:
            yield Question("other-task", evidence, unmet(stranger.work))
            return
