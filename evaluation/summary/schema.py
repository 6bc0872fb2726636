"""The shape of `summary.json`. Scores and shares run from 0 to 1, and None is a number that could not be measured."""

from typing import Literal, TypeVar

from evaluation.patterns.counts import PatternCount
from evaluation.records.trial import Record
from evaluation.statistics import Interval

FORMAT = 1


class Spend(Record):
    """The mean of a trial."""

    model_calls: float | None = None
    tool_calls: float | None = None
    tokens: float | None = None
    cost_usd: float | None = None
    seconds: float | None = None


class Mean(Record):
    tasks: int
    """The number of tasks with a score that counts."""
    clusters: int
    score: float | None
    ci: Interval | None


class Passes(Record):
    k: int
    tasks: int
    pass_at_k: float
    pass_at_k_ci: Interval
    pass_all_k: float
    pass_all_k_ci: Interval


class Use(Record):
    trials: int
    times: int


class Cell(Mean):
    harness: str
    model: str
    trials: int
    unscored: int
    """Trials that ended without a score."""
    spoiled: int = 0
    """Trials that have a score although the server or the set-up spoiled them. A verdict takes them as unknown."""
    missing: int = 0
    """Trials that the run asks for and does not have."""
    spared: int = 0
    """Trials that an early stop made needless. They are not missing."""
    unused: int = 0
    """Trials that lie past an early stop and ran all the same. They count in the total costs alone."""
    rank_group: int | None = None
    """From 1, the best. No two harnesses of a group have a verdict between them."""
    metrics: dict[str, float] = {}
    answer_rules: tuple[str, ...] = ()
    """The rules that graded its answers."""
    metric_tasks: dict[str, int] = {}
    """How many tasks each metric is over."""
    passes: tuple[Passes, ...] = ()
    no_work: float | None = None
    """The score that doing nothing earns on the same tasks, where it earns any."""
    spend: Spend = Spend()
    total_cost_usd: float | None = None
    judge_cost_usd: float | None = None
    review_cost_usd: float | None = None
    user_cost_usd: float | None = None
    frontier: tuple[str, ...] = ()
    """The measures of spend on which no other cell scores as much for less."""
    solved_within: tuple[tuple[int, float], ...] = ()
    """Pairs of a number of tokens and the share of tasks solved within it."""
    failures: dict[str, int] = {}
    """Trials that did not solve their task, by the first cause that applies."""
    causes: dict[str, int] = {}
    """All trials, solved or not, by how they ended."""
    uses: dict[str, Use] = {}
    """Of each skill and tool that the arm adds."""
    scenarios: dict[str, Mean] = {}
    scenario_metrics: dict[str, dict[str, float]] = {}

    @property
    def mostly_unscored(self) -> bool:
        return 2 * self.unscored > self.trials

    @property
    def shown_score(self) -> float | None:
        """None when most trials are unscored, since the few that got through do not stand for the cell."""
        return None if self.mostly_unscored else self.score


class Caveat(Record):
    """What may have earned a lead in place of the harness: tools of its own, or replies that were cut."""

    check: str
    text: str


class LeadPart(Record):
    """The part of a lead that comes from the trailing harness's trials with one cause of ending."""

    harness: str
    cause: str
    trials: int
    diff: float


class CostVerdict(Record):
    measure: str
    """`cost_usd`, or `tokens` where there is no price."""
    ratio: float
    """What a spent over what b spent."""
    ci: Interval | None
    """None with too few tasks."""
    ci_level: float
    cheaper: str | None
    """Set when the interval leaves out 1."""
    text: str


class TokenDifference(Record):
    """A difference in the mean tokens of a trial."""

    diff: float
    ci: Interval | None


class Evidence(Record):
    """A comparison as it stood at one look."""

    tasks: int
    diff: float | None
    ci: Interval
    p: float
    """Not adjusted for the other looks."""
    level: float
    """The largest `p` that gives a verdict at this look."""


class Stop(Record):
    outcome: Literal["winner", "equal", "futile", "undecided"] | None
    """`undecided` is after the last look. None while it awaits trials."""
    planned_tasks: int
    looks: tuple[Evidence, ...]


class Comparison(Record):
    model: str
    a: str
    b: str
    tasks: int
    clusters: int
    diff: float | None = None
    """a minus b, over the tasks that both scored."""
    ci: Interval | None = None
    """At least 95%, widened as Holm's procedure tightens the test: it leaves out zero just when the test passes."""
    ci_level: float | None = None
    ci_unadjusted: Interval | None = None
    p: float | None = None
    p_adjusted: float | None = None
    wins: int = 0
    ties: int = 0
    losses: int = 0
    winner: str | None = None
    """None unless the verdict is earned."""
    withheld: str | None = None
    """Why no verdict can be given, and the way out. `verdict` then says the same."""
    equal: bool = False
    """Whether the interval lies within the summary's `margin`."""
    tasks_needed: int | None = None
    """Without a winner: how many tasks would detect a difference of this size four times in five."""
    spend_a: Spend = Spend()
    spend_b: Spend = Spend()
    cost: CostVerdict | None = None
    token_difference: TokenDifference | None = None
    """Only between an arm of an ablation and its whole harness."""
    stop: Stop | None = None
    """Only under `--stop-early`. Then `p` and the intervals allow for the looks."""
    verdict: str = ""
    caveats: tuple[Caveat, ...] = ()
    """Empty on a healthy run."""
    facts: tuple[str, ...] = ()
    """Findings that explain the result and cast no doubt on it."""
    lead_parts: tuple[LeadPart, ...] = ()
    """They add up to the size of `diff`."""

    def seen_from(self, harness: str) -> "Comparison":
        """The same comparison with that harness as `a`, to be told. `cost` and `ci_unadjusted` are not turned."""
        if harness == self.a:
            return self
        stop = self.stop and self.stop.model_copy(update={"looks": tuple(map(_negated, self.stop.looks))})
        sides = {"a": self.b, "b": self.a, "spend_a": self.spend_b, "spend_b": self.spend_a}
        tokens = self.token_difference and _negated(self.token_difference)
        return _negated(self, **sides, wins=self.losses, losses=self.wins, stop=stop, token_difference=tokens)

    def leader_first(self) -> "Comparison":
        """With the harness that is ahead as `a`, which is how its verdict reads."""
        return self.seen_from(self.b if (self.diff or 0) < 0 else self.a)


Difference = TypeVar("Difference", Comparison, Evidence, TokenDifference)


def _negated(found: Difference, **more: object) -> Difference:
    ci = found.ci and (0 - found.ci[1], 0 - found.ci[0])
    return found.model_copy(update={"diff": found.diff and -found.diff, "ci": ci, **more})


class Share(Record):
    share: float
    ci: Interval


class Estimate(Record):
    value: float
    ci: Interval


class Spread(Record):
    """The root mean square of the gaps between two harnesses' mean scores, and between two models'."""

    harness: Estimate
    model: Estimate
    ratio: float | None
    """The harness gap divided by the model gap."""
    text: str


class VarianceBasis(Record):
    """The complete part of the grid, over which variance was split."""

    harnesses: tuple[str, ...]
    models: tuple[str, ...]
    tasks: int


class OrderChange(Record):
    """Two harnesses whose order depends on the model."""

    a: str
    b: str
    a_leads_on: tuple[str, ...]
    b_leads_on: tuple[str, ...]
    confirmed: bool
    """Whether each has a verdict in its favour on some model."""
    text: str


class Gain(Record):
    """A paired difference over tasks."""

    tasks: int
    diff: float
    ci: Interval


class RoundMean(Mean):
    """All trials as they stood after a round. One that stopped before it keeps its last score and spend."""

    trials: int
    """The number of trials that ran this round."""
    tokens: float | None
    """The agent's tokens from the start of the trial. `cost_usd` is counted in the same way."""
    cost_usd: float | None


class LeafChanges(Record):
    """Leaves of all trials that failed and that passed in the first round, and those that changed by the last."""

    failing: int
    fixed: int
    passing: int
    broken: int


class Reviews(Record):
    """Reviews against the rubric, as means of a trial. None of this is in the agent's spend."""

    count: float
    reveal: float | None
    tokens: float | None
    cost_usd: float | None


class Split(Record):
    """The gain in the mean of the leaves that a share reveals, and in that of the rest, whatever a harness was told."""

    reveal: float
    revealed: Gain
    hidden: Gain
    revealed_added: Gain | None
    """The last round less the control's last round, as is `hidden_added`."""
    hidden_added: Gain | None


class Progress(Record):
    """A cell that works in rounds. Only `added` has an interval that allows for the number of comparisons."""

    harness: str
    model: str
    rounds: tuple[RoundMean, ...]
    gain: Gain | None
    """The last round less the first; None when no trial had a second."""
    control: str | None = None
    """The harness that differs from this one only in giving no feedback between rounds."""
    second_attempt: Gain | None = None
    """The control's gain, over the tasks that both scored."""
    added: Gain | None = None
    """This harness less its control, as in `comparisons`; None when the two are not compared."""
    leaves: LeafChanges
    cut_short: int
    """Trials that a budget or an error ended."""
    reviews: Reviews | None
    splits: tuple[Split, ...]
    """One for each `reveal` below 1 that a harness used on this model."""
    text: str = ""


class Part(Record):
    """What a part adds: the whole harness less `arm`, which lacks it."""

    name: str
    arm: str
    tasks: int
    diff: float | None
    ci: Interval | None
    ci_level: float | None
    tokens: TokenDifference | None
    finding: str
    """`helps`, `hurts`, `never acted`, `within margin`, `changed no score`, `no verdict` or `withheld`."""
    text: str = ""


class Ablation(Record):
    harness: str
    model: str
    parts: tuple[Part, ...]


class Robustness(Record):
    """A harness with and without injected faults. It has no figures when many trials lack a valid score."""

    harness: str
    model: str
    tasks: int
    clean: float | None = None
    faulted: float | None = None
    loss: float | None = None
    ci: Interval | None = None
    faults: float | None = None
    """How many a faulted trial met, on average, in its `tool_calls`."""
    tool_calls: float | None = None


class Savings(Record):
    """The trials that `--stop-early` spared. Tokens and cost are estimated from the means of the trials that ran."""

    seed: int
    planned: int
    spared: int
    tokens: float | None
    cost_usd: float | None
    text: str


class Gate(Record):
    """The result of `--fail-if-worse`."""

    result: Literal["passed", "failed", "undecided"]
    limit: float
    worse: tuple[str, ...] = ()
    could_miss: float | None = None
    """After a pass: the largest loss that the intervals allow."""
    text: str


class Summary(Record):
    format: int = FORMAT
    baseline: str | None = None
    margin: float | None = None
    cells: tuple[Cell, ...]
    comparisons: tuple[Comparison, ...]
    variance: dict[str, Share] | None = None
    spread: Spread | None = None
    variance_basis: VarianceBasis | None = None
    order_changes: tuple[OrderChange, ...] = ()
    rounds: tuple[Progress, ...] = ()
    ablations: tuple[Ablation, ...] = ()
    robustness: tuple[Robustness, ...] = ()
    loss_comparisons: tuple[Comparison, ...] = ()
    """Faulted arms on the tasks that both solved clean. `diff` is how much less `a` loses than `b`."""
    savings: Savings | None = None
    gate: Gate | None = None
    patterns: tuple[PatternCount, ...] = ()
    """What goes with lost tasks, the highest ranked first. Only a run folder has the traces for it."""
    similarity_tasks: int = 0
    """Tasks that are left out of scores and verdicts, because their score measures likeness and not correctness."""
    notes: tuple[str, ...] = ()

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(cell.model for cell in self.cells))

    @property
    def withholds(self) -> bool:
        return any(each.withheld for each in (*self.comparisons, *self.loss_comparisons))

    @property
    def exit_status(self) -> int:
        """3 for a failed gate. 1 when a verdict is withheld, a trial has no score, or the gate could not decide."""
        if self.gate:
            return {"passed": 0, "undecided": 1, "failed": 3}[self.gate.result]
        lacking = any(cell.unscored or cell.spoiled or cell.missing for cell in self.cells)
        return int(not self.cells or lacking or self.withholds)
