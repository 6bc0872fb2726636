"""The work of `improve`: seal, search, and open the test."""

from contextlib import suppress
from pathlib import Path

from evaluation.report import write_report
from evaluation.summary.wording import in_points
from harnesses.improve.breeding import Breeding
from harnesses.improve.config import ImproveConfig
from harnesses.improve.ledger import SEARCH, Ledger, Opening
from harnesses.improve.racing import FEWEST_TRIALS, ORIGINAL, LimitReached, Sample, search
from harnesses.improve.result import Improvement, with_search, with_test, write_result
from harnesses.improve.seal import detectable_gain, level_of, shuffled, split_tasks
from harnesses.improve.trials import SearchTrials, SearchWatcher
from harnesses.improve.tuning import changed, tunables
from harnesses.runner.interruption import Interruption
from harnesses.runner.run import as_input_errors, resumable, resume_advice
from harnesses.storage.run_folder import locked, new_folder
from harnesses.study.config import StudyConfig
from harnesses.study.models import model_named
from harnesses.study.plan import Plan
from harnesses.study.planning import check_priced, make_plan
from harnesses.study.resume import ExistingRun
from harnesses.study.values import as_typed
from harnesses.workers.machines import ThisMachine
from harnesses.workers.ray import check_cluster
from harnesses.workers.warm_workers import warm_machine
from mcp_tools.core.hashes import hash_of
from mcp_tools.core.secrets import hide_passwords
from tasks.errors import InputError

_LEAST_SEARCH = 4 * FEWEST_TRIALS


def run_improvement(
    config: ImproveConfig, watcher: SearchWatcher, interruption: Interruption
) -> tuple[Path | None, Improvement]:
    """A dry run has no folder. Raises InputError, FolderFailed or KeyboardInterrupt, and keeps what has finished."""
    if len(config.harness) > 1 or len(config.model) > 1:
        raise InputError("`improve` tunes one harness on one model: give one --harness and one --model.")
    out = config.out or new_folder()
    config = config.model_copy(update={"harness": config.harness or ("react",)})
    with as_input_errors(), warm_machine(config.sdks) as machine:
        original = changed(config.harness[0], {"as": ORIGINAL})
        plan = interruption.run(make_plan(config.study(harness=(original,), out=out / SEARCH)))
        job = _Job(config, plan, out, watcher, interruption, machine)
        watcher.console.print(job.outlook, soft_wrap=True)
        if config.dry_run:
            return None, job.result(ORIGINAL, "Nothing was run.")
        for model in (*plan.called_models, *[job.proposer] * job.tunes_text):
            model.check()
        with locked(out), resumable(out, watcher, resume_advice(out)):
            watcher.console.print(f"Writing {out}. If it is stopped, {resume_advice(out)}", soft_wrap=True)
            write_result(found := job.do(), out)
            return out, found


class _Job:
    """Making it checks all that can be checked before anything is spent."""

    def __init__(
        self,
        config: ImproveConfig,
        plan: Plan,
        out: Path,
        watcher: SearchWatcher,
        interruption: Interruption,
        machine: ThisMachine,
    ) -> None:
        self.config, self.plan, self.out = config, plan, out
        if config.ray:
            check_cluster(config.ray, plan)
        counts_all = config.analysis.count_similarity
        self.tasks = {name: task for name, task in plan.tasks.items() if counts_all or task.kind != "similarity"}
        self.ledger = ledger = self._ledger()
        ExistingRun.of(out / SEARCH).extended(plan.manifest, out)
        tuned = tunables(plan.arms[ORIGINAL].choice, config.tune)
        self.tunes_text = any(not each.values for each in tuned.values())
        self.proposer = model_named(config.proposer) or plan.models.compared[0]
        self.trials = SearchTrials(config, out, ledger, tuned, watcher, interruption, machine)
        settings = [tuned, config.candidates, config.max_trials, config.seed, config.repeats, self.proposer.label]
        self.settings = hash_of(repr(settings))
        is_new = self.settings not in ledger.winners
        level = level_of(len(ledger.openings) + is_new)
        self.detectable = detectable_gain([self.tasks[name].cluster for name in ledger.splits.test], level)
        if not ledger.splits.validation or (self.tunes_text and not ledger.splits.train):
            raise InputError("The split leaves no task for training or none for validation: give more tasks.")
        if is_new and config.max_trials and config.max_trials < (least := self._least_trials()):
            raise InputError(
                f"--max-trials {config.max_trials} leaves no room for a search: the sealed test alone takes "
                f"{self.trials.test_size:,} trials. Give at least {least:,}, or fewer tasks."
            )
        if config.max_run_cost and self.tunes_text:
            check_priced("--max-run-cost", [self.proposer])

    def _least_trials(self) -> int:
        return self.trials.tested + self.trials.test_size + _LEAST_SEARCH

    def _ledger(self) -> Ledger:
        """A folder keeps its first split whatever the seed, or a task that was trained on could be sealed."""
        hashes, (model,) = {name: self.plan.manifest.tasks[name].hash for name in self.tasks}, self.plan.manifest.models
        if not (ledger := Ledger.read(self.out)):
            if not self.tasks:
                raise InputError("Every task is scored by likeness, which counts only with --count-similarity.")
            return Ledger(splits=split_tasks(list(self.tasks.values()), self.config.seed), tasks=hashes, model=model)
        if (ledger.tasks, ledger.model) != (hashes, model):
            other = "other tasks" if ledger.model == model else f"the model {ledger.model}"
            raise InputError(f"{self.out} holds a search with {other}. Undo that, or choose another --out.")
        return ledger

    @property
    def outlook(self) -> str:
        splits = self.ledger.splits
        return (
            f"Tuning {', '.join(self.trials.tuned)} on {len(splits.train):,} training and {len(splits.validation):,} "
            f"validation tasks, with {len(splits.test):,} sealed.\nThe sealed test takes {self.trials.test_size:,} "
            f"trials, and can detect a gain of about {in_points(self.detectable)}."
        )

    def do(self) -> Improvement:
        ledger, trials, samples = self.ledger, self.trials, self._samples()
        ledger.save(self.out)
        if not (winner := ledger.winners.get(self.settings)):
            if self.config.max_run_cost:
                with suppress(LimitReached):  # What a trial costs must be known before money is set aside for the test.
                    trials.scores([ORIGINAL], samples[:FEWEST_TRIALS])
            winner = search(trials, Breeding(trials, self.proposer, self.tasks), samples)
        if winner == ORIGINAL:
            found = self.result(winner, f"No improvement shown: {self._why_none()}, so the test stays sealed.")
        else:
            ledger.winners[self.settings] = winner
            opening = ledger.open_test(Opening(winner=winner, repeats=self.config.repeats), self.out)
            folder = ledger.test_folders(self.out)[opening - 1]
            trials.say(f"Opening the sealed test for {winner} against the original.")
            finished = trials.test(winner, folder, self.plan.manifest)
            found = with_test(self.result(winner), folder, finished.summary, opening)
            if finished.unscored and finished.cost and finished.cost.left <= 0:
                trials.say(f"The money ran out during the test: raise --max-run-cost, and {resume_advice(self.out)}")
        if trials.records:
            write_report(self.out / SEARCH)
        raced = {task for task, _ in samples}
        scores = trials.scores_of(ledger.candidates, (key for key in trials.records if key.task in raced))
        return with_search(found, trials, {label: own for label, own in scores.items() if own})

    def _samples(self) -> list[Sample]:
        """With no proposer to read them, the training tasks are raced on too."""
        splits = self.ledger.splits
        tasks = shuffled(splits.validation + (() if self.tunes_text else splits.train), f"race {self.config.seed}")
        return [(task, repeat) for repeat in range(self.config.repeats) for task in tasks]

    def _why_none(self) -> str:
        if self.trials.room() < 2 * FEWEST_TRIALS:
            return "the limits ended the search before any candidate led the original"
        return "no candidate led the original" if len(self.ledger.candidates) > 1 else "there was no candidate to try"

    def result(self, winner: str, verdict: str = "") -> Improvement:
        (typed,) = as_typed(StudyConfig(harness=(self.trials.harness(winner, None),)))["harness"]
        return Improvement(
            harness=hide_passwords(typed),
            winner=winner,
            verdict=verdict,
            detectable=self.detectable,
            splits=self.ledger.splits,
        )
