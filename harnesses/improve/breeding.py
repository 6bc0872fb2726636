"""Makes each generation of candidates: other values of switches and choices, and texts from the proposer."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, aclosing
from itertools import product
from math import prod

from evaluation.patterns import TrialTrace
from evaluation.patterns.reading import trace_of
from evaluation.records.events import read_events
from evaluation.records.folder import read_manifest, trial_folder
from evaluation.records.trial import TrialKey
from harnesses.gateway.call import ProviderDown, RequestRefused
from harnesses.gateway.model import Model, served
from harnesses.gateway.settings import ModelSettings
from harnesses.improve.ledger import SEARCH, Candidate, Proposal
from harnesses.improve.proposer import propose, request
from harnesses.improve.quoting import AnswerQuotes
from harnesses.improve.racing import FEWEST_TRIALS, ORIGINAL
from harnesses.improve.seal import shuffled
from harnesses.improve.trials import SearchTrials
from mcp_tools.core.hashes import hash_of
from tasks.errors import InputError
from tasks.task import Task

GENERATION = 10
"""How many texts are raced at a time. The next are written from the winner."""
EVERY_COMBINATION = 32
"""With more combinations of values than this, a generation changes one option at a time."""
TRAIN_SAMPLE = 16
SHOWN_TRIALS = 3
PATIENCE = 8
"""The proposer is given up on after so many replies in a row that bring no candidate."""


class Breeding:
    def __init__(self, trials: SearchTrials, proposer: ModelSettings, tasks: Mapping[str, Task]) -> None:
        self._trials, self._ledger, self._proposer = trials, trials.ledger, proposer
        self._train = {name: tasks[name] for name in self._ledger.splits.train}
        self._quotes = AnswerQuotes(list(tasks.values()))
        self._texts = [each for each in trials.tuned.values() if not each.values]
        self._raced, self._written = {ORIGINAL}, list[str]()
        self._attempts = self._in_vain = 0

    def children(self, parent: str, most: int) -> list[str]:
        children: list[str] = []
        for changes in self._other_values():
            if len(children) < most and (label := self._new(parent, changes)):
                children.append(label)
        wanted = min(most - len(children), GENERATION, self._trials.config.candidates - len(self._written))
        if self._texts and wanted > 0 and self._in_vain < PATIENCE:
            children += self._proposed(parent, wanted)
        self._ledger.save(self._trials.folder)
        return children

    def _new(self, parent: str, changes: Mapping[str, str]) -> str | None:
        merged, tuned = {**self._ledger.candidates[parent].options, **changes}, self._trials.tuned
        options = {key: value for key, value in merged.items() if value != tuned[key].original}
        if (label := self._ledger.label_of(Candidate(parent=parent, options=options))) in self._raced:
            return None
        self._raced.add(label)
        return label

    def _other_values(self) -> Iterator[dict[str, str]]:
        """Single changes come first, in case the limits leave room for only some."""
        choices = {key: each.values for key, each in self._trials.tuned.items() if each.values}
        yield from ({key: value} for key, values in choices.items() for value in values)
        if prod(map(len, choices.values())) <= EVERY_COMBINATION:
            yield from (dict(zip(choices, values, strict=True)) for values in product(*choices.values()))

    def _proposed(self, parent: str, wanted: int) -> list[str]:
        if not (lost := self._lost(parent)):
            self._trials.say(f"{parent} lost no training task that it ran, so the proposer has nothing to learn from.")
            return []
        wanted, children = min(wanted, max(1, self._trials.room() // FEWEST_TRIALS - 1)), list[str]()
        self._trials.say(f"{self._proposer.label} is writing up to {wanted} new texts from {parent}'s lost trials.")
        with ExitStack() as servers:
            running = None
            while len(children) < wanted and self._in_vain < PATIENCE:
                tunable = self._texts[self._attempts % len(self._texts)]
                asked = [parent, tunable.key, self._attempts, self._trials.config.seed, self._proposer.label]
                if (name := hash_of(repr(asked))) not in self._ledger.proposals:
                    if (dollars := self._trials.dollars_left()) is not None and dollars <= 0:
                        break
                    running = running or servers.enter_context(served(self._proposer))
                    self._ledger.proposals[name] = self._proposal(running, parent, tunable.key, lost)
                    self._ledger.save(self._trials.folder)
                self._attempts, self._in_vain = self._attempts + 1, self._in_vain + 1
                if (text := self._ledger.proposals[name].text) and (label := self._new(parent, {tunable.key: text})):
                    children.append(label)
                    self._written.append(text)
                    self._in_vain = 0
        return children

    def _lost(self, parent: str) -> list[TrialTrace]:
        """Runs the parent on a sample of the training tasks, which grows until it has lost one."""
        trials, run, lost = self._trials, self._trials.folder / SEARCH, []
        order = shuffled(self._train, (trials.config.seed, self._attempts))
        for start in range(0, len(order), TRAIN_SAMPLE):
            size = min(TRAIN_SAMPLE, trials.room() // FEWEST_TRIALS)
            scores = trials.scores([parent], [(task, 0) for task in order[start : start + size]])[parent]
            records = (trials.records[TrialKey(task, parent, self._ledger.model, 0)] for task, _ in scores)
            if lost := [record for record in records if (record.score or 0) < 1]:
                break
        manifest = read_manifest(run) if lost else None
        return [trace_of(run, manifest, each, read_events(trial_folder(run, each.dir))) for each in lost if manifest]

    def _proposal(self, running: ModelSettings, parent: str, key: str, lost: Sequence[TrialTrace]) -> Proposal:
        original, traces = self._trials.tuned[key].original, {trace.record.task: trace for trace in lost}
        shown = [(self._train[name], traces[name]) for name in shuffled(traces, self._attempts)[:SHOWN_TRIALS]]
        now = self._ledger.candidates[parent].options.get(key, original)
        prompt = request(key, now, lost, shown, self._written, running.max_tokens)
        try:
            proposal = self._trials.interruption.run(self._ask(running, prompt))
        except (ProviderDown, RequestRefused) as error:
            raise InputError(
                f"The proposer failed: {str(error).rstrip('.')}. Repeat the command with --out {self._trials.folder}."
            ) from None
        if proposal.text and self._quotes.in_text(proposal.text, original):
            return Proposal(thrown_out="quoted tasks or their answers")
        return proposal

    async def _ask(self, running: ModelSettings, prompt: str) -> Proposal:
        async with aclosing(Model(running, spend=self._spend)) as model:
            return await propose(model, prompt)

    def _spend(self, dollars: float) -> None:
        self._ledger.proposer_usd += dollars
        self._ledger.save(self._trials.folder)
