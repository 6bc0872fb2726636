"""The work of `why --fork`: rollouts from the steps of lost trials, where the search for the decisive one wants them.

Rollouts are the trials of a run folder of their own, under `forks/`, so they are run, kept and resumed as any are.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from itertools import count, islice
from pathlib import Path

from pydantic_core import to_json

from evaluation.records.folder import read_manifest, read_trials
from evaluation.records.forks import DECISIVE, FORKS, Decisive, StepTally, read_decisive
from evaluation.records.manifest import Manifest
from evaluation.records.trial import TrialKey, TrialRecord
from evaluation.report import remove_answers, write_report
from evaluation.statistics.decisive_step import Search, Tally
from evaluation.summary.spoilage import Spoilage, spoiled
from evaluation.words import counted, shortened
from harnesses.gateway.call import Tokens
from harnesses.runner.comparison import ComparisonRun
from harnesses.runner.interruption import Interruption
from harnesses.runner.run import Report, RunWork, add_trials, as_input_errors, resumable
from harnesses.storage.run_folder import RunFolder, sources_dir
from harnesses.study.fork_config import ForkConfig
from harnesses.study.forks import ForkPlan, Rollout, plan_forks
from harnesses.study.models import model_named
from harnesses.study.resume import ExistingRun
from harnesses.workers.machines import ThisMachine
from mcp_tools.core.text import comma_separated
from mcp_tools.core.writing import write_whole
from tasks.errors import InputError, suggest

SPOILED_BORNE = 6
"""A search is given up when a command has had this many spoiled rollouts of it, and more than good ones."""
LOG_SECONDS = 15


def find_decisive(
    folder: Path, harness: str, model: str | None, given: ForkConfig, say: Callable[[str], None], stop: Interruption
) -> list[Decisive] | None:
    """Search each unsolved trial of a harness, and add the findings to the run's report. None after a dry run."""
    manifest = read_manifest(folder)
    if not (lost := _lost_trials(folder, manifest, harness, model, given.only)):
        return []
    other = model_named(given.with_)
    out = folder / FORKS / Path(sources_dir(f"{harness} with {other.label}" if other else harness)).name
    with as_input_errors():
        plan = stop.run(plan_forks(folder, manifest, lost, given, RunFolder(folder).spent() or 0))
        searches = _Searches(plan, lost, given, out, say)
        searches.show_cost()
        if given.dry_run:
            return None
        if other:
            other.check()  # Under its own label, for the message.
        work = ComparisonRun(replace(plan, first=searches.wanted()), ThisMachine(), searches.rounds())
        work.check_keys()
        with (
            RunFolder.locked(folder),
            RunFolder.locked(out) as rollouts,
            resumable(out, searches, "repeat the command"),
        ):
            remove_answers(folder)
            try:
                add_trials(work, rollouts, searches, stop, plan.config.max_run_cost)
            finally:
                found = searches.findings(other.label if other else None)
                kept = {each.key: each for each in (*read_decisive(out), *found)}
                write_whole(out / DECISIVE, to_json(list(kept.values()), indent=2))
                write_report(folder, tasks=plan.suite)
    return found


def _lost_trials(
    folder: Path, run: Manifest, harness: str, model: str | None, only: Sequence[str]
) -> list[TrialRecord]:
    trials = read_trials(folder)
    tasks = [task for text in only for task in ([text] if text in run.tasks else comma_separated(text))]
    for unknown in (task for task in tasks if task not in run.tasks):
        raise InputError(f"--only: the run has no task {unknown}. {suggest(unknown, run.tasks)}")
    unfair, order = spoiled(trials), {task: place for place, task in enumerate(run.tasks)}
    lost = [
        trial
        for trial in trials
        if trial.solved is False and trial.harness == harness and trial.key not in unfair
        if model in (None, trial.model) and (not tasks or trial.task in tasks)
    ]
    return sorted(lost, key=lambda trial: (order[trial.task], trial.model, trial.repeat))


@dataclass
class _TrialSearch:
    """One lost trial, and its rollouts so far."""

    lost: TrialRecord
    search: Search
    spoilage: Spoilage
    rollouts: dict[TrialKey, TrialRecord] = field(default_factory=dict)
    tried: list[TrialKey] = field(default_factory=list)
    """By this command."""

    def flaw(self, record: TrialRecord) -> str | None:
        """Why a rollout says nothing about its step, and is neither a success nor a failure."""
        if record.solved is None:
            return record.error or "It has no score."
        step = Rollout.of(record.key).step
        if record.replayed_calls < step - 1 or record.model_calls < step:
            return (
                f"It left the recording at model call {record.replayed_calls + 1}, before its fork at {step}. The "
                "harness and its tools must do the same again: `compare --replay DIR --replay-only` shows what differs."
            )
        return self.spoilage.reason(record)

    def tallies(self) -> dict[int, Tally]:
        good = [(Rollout.of(key).step, each.solved) for key, each in self.rollouts.items() if not self.flaw(each)]
        ran, solved = Counter(step for step, _ in good), Counter(step for step, won in good if won)
        return {step: Tally(solved[step], ran[step]) for step in sorted(ran)}

    def flaws(self) -> list[str]:
        return [flaw for key in self.tried if (flaw := self.flaw(self.rollouts[key]))]

    def wanted(self) -> list[TrialKey]:
        """A rollout that an earlier command left without a score is tried again."""
        flawed = len(self.flaws())
        if flawed >= SPOILED_BORNE and 2 * flawed > len(self.tried):
            return []
        if not (steps := self.search.next(self.tallies())):
            return []
        used = {*self.tried, *(key for key, record in self.rollouts.items() if record.score is not None)}
        keys = (Rollout(self.lost.key, steps[0], number).key for number in count())
        return list(islice((key for key in keys if key not in used), len(steps)))

    def finding(self, taken_over_by: str | None, stopped: str | None) -> Decisive:
        tallies = self.tallies()
        shape, step, unfinished = *self.search.answer(tallies), None
        if self.search.next(tallies):
            flaws = self.flaws()
            spoilt = f"{counted(len(flaws), 'more rollout')} did not count. {shortened(flaws[-1])}" if flaws else None
            shape, step, unfinished = "unclear", None, stopped or spoilt or "To go on, repeat the command."
        return Decisive(
            **self.lost.key._asdict(),
            step=step,
            before=tallies[step].share if step else None,
            after=tallies.get(step + 1, Tally(0, 1)).share if step else None,
            rollouts=sum(tally.rollouts for tally in tallies.values()),
            shape=shape,
            curve=tuple(StepTally(step=at, **tally._asdict()) for at, tally in tallies.items()),
            calls=self.lost.model_calls,
            live_calls=sum(record.model_calls - record.replayed_calls for record in self.rollouts.values()),
            taken_over_by=taken_over_by,
            unfinished=unfinished,
        )


class _Searches:
    """Tells the runner which rollouts to run next, and is its watcher."""

    def __init__(
        self, plan: ForkPlan, lost: Sequence[TrialRecord], given: ForkConfig, out: Path, say: Callable[[str], None]
    ) -> None:
        self._plan = plan
        self._out = out
        self._say = say
        self._models = {model.label: model for model in plan.models.compared}
        self._spoilage = Spoilage()
        self._searches: dict[TrialKey, _TrialSearch] = {}
        for trial in lost:
            search = Search(trial.model_calls, given.rollouts, repeatable=self._models[trial.model].temperature == 0)
            self._searches[trial.key] = _TrialSearch(trial, search, self._spoilage)
        self._ended = 0
        for record in read_trials(out):
            self._spoilage.add(record)
            if each := self._searches.get(Rollout.of(record.key).lost):
                each.rollouts[record.key] = record

    def show_cost(self) -> None:
        going = [each for each in self._searches.values() if each.wanted()]
        left = [(each.lost, each.search.left(each.tallies())) for each in going]
        done = f", of which {len(going):,} still need rollouts" if len(going) < len(self._searches) else ""
        self._say(f"{counted(len(self._searches), 'unsolved trial')} to search{done}.")
        if not going:
            return
        costs = [
            rollouts * price.cost(Tokens(trial.input_tokens, trial.output_tokens))
            for trial, rollouts in left
            if (price := self._models[trial.model].price)
        ]
        priced, limit = len(costs) == len(left), self._plan.config.max_run_cost
        cost = f" and cost about ${sum(costs):,.2f}" if priced else ", at a price that is not known"
        others = " The judge and the simulated user come on top." * bool(self._plan.models.assisting)
        stop = f" They stop at ${limit:g}." if limit else " --max-run-cost sets a limit." * priced
        self._say(
            f"At most {counted(sum(rollouts for _, rollouts in left), 'rollout')}. If each took as much as its whole "
            f"trial, they would make {counted(sum(trial.model_calls * n for trial, n in left), 'model call')}{cost}. "
            f"Most searches take far less.{others}{stop}"
        )

    def wanted(self) -> list[TrialKey]:
        return [key for each in self._searches.values() for key in each.wanted()]

    def rounds(self) -> Iterator[list[TrialKey]]:
        """Only a few searches go on at once, so that most are whole or not begun when the money runs out."""
        going, logged = list(self._searches.values()), time.monotonic()
        while going:
            active = {each.lost.key: each.wanted() for each in going[: self._plan.concurrency]}
            going = [each for each in going if active.get(each.lost.key, True)]
            if keys := [key for wanted in active.values() for key in wanted]:
                before = self._ended
                yield keys
                if self._ended == before:
                    return
            if time.monotonic() - logged > LOG_SECONDS:
                logged = time.monotonic()
                spent = f", ${dollars:,.2f}" if (dollars := self._spent()) else ""
                self._say(f"{counted(self._ended, 'rollout')}{spent}; {counted(len(going), 'trial')} to go")

    def findings(self, taken_over_by: str | None) -> list[Decisive]:
        limit, stopped = self._plan.config.max_run_cost, None
        if limit and self._spent() >= limit:
            stopped = f"The rollouts have reached ${limit:g}: to go on, give a higher --max-run-cost."
        return [each.finding(taken_over_by, stopped) for each in self._searches.values()]

    def _spent(self) -> float:
        return RunFolder(self._out).spent() or 0

    def _add(self, record: TrialRecord) -> None:
        each = self._searches[Rollout.of(record.key).lost]
        self._spoilage.add(record)
        each.rollouts[record.key] = record
        each.tried.append(record.key)
        self._ended += 1

    def planned(self, work: RunWork, manifest: Manifest, existing: ExistingRun, folder: Path, *, dry_run: bool) -> None:
        """The cost has been shown already, before anything was written."""

    def watching(self, keys: set[TrialKey], existing: ExistingRun, folder: Path) -> AbstractContextManager[Report]:
        return nullcontext(self._add)

    def stopped(self, folder: Path) -> None:
        self._say("Stopped. Finished rollouts are kept: to go on, repeat the command.")
