"""Harnesses that work in rounds: what they gained, on which leaves, and how much a second attempt explains."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil

from evaluation.summary.blocks import Axis, Block, Card, Chart, Link, Quantity, Row, Sentence, Table, if_known
from evaluation.summary.schema import Gain, Progress, Split
from evaluation.summary.sections.findings import Findings
from evaluation.summary.sections.plotting import point, spend_axis
from evaluation.summary.units import DOLLARS, MEAN, POINTS, SCORE, SHARE, TOKENS
from evaluation.words import counted

LEAVES = "Fixed is out of the leaves that failed in round 1, and broken out of the rest."
UNCORRECTED = "The intervals of gains do not allow for the number of comparisons."


def rounds(run: Findings) -> Iterator[Block]:
    arms = run.summary.rounds
    for model, own in run.by_model(run.summary.rounds).items():
        yield from [Sentence(model, "title")] * (len(run.models) > 1)
        yield from [Card(arm.text) for arm in own if arm.text] or [Card("No trial went on to a second round.")]
        yield from _charts(run, own) if any(arm.gain for arm in own) else ()
    if any(arm.gain for arm in arms):
        yield _gains(run, arms)
        yield Sentence("A filled dot's interval leaves out zero.", "footnote")
        yield from _splits(run, arms)
        caption = "Trials that had a second round. Each opens with the work of every round."
        yield Table("Trials to look at", [_changed_trials(run, arm) for arm in arms], caption=caption)
    if arms:
        caption = "Means of a trial. Trials cut short are those that a budget or an error ended, in all."
        yield Table("What the rounds took", [_taken(run, arm) for arm in arms], caption=caption)


def brief_rounds(run: Findings) -> Iterator[Block]:
    for model, arms in run.by_model(run.summary.rounds).items():
        scores = {f"Round {number}": f"round {number}" for number in (1, 2, len(arms[0].rounds))}
        headings = {"Harness": "harness", **scores, "Gain": "gain", "Leaves fixed": "fixed", "Leaves broken": "broken"}
        yield Sentence(f"Rounds{run.on(model)}", "title")
        yield _gains(run, arms).only(headings)
        yield Sentence(f"{LEAVES} {UNCORRECTED}", "footnote")
        for table in _splits(run, arms):
            yield Sentence(table.title, "title")
            gains = {"Gain on revealed": "revealed", "Gain on hidden": "hidden"}
            yield table.only({"Harness": "harness", "Reviewed on": "reviewed on", **gains})
            yield Sentence("The gain on the same two sets of leaves, whatever each harness was told.", "footnote")
        yield from (Card(said) for arm in arms if (said := " ".join([arm.text, *_details(arm)]).strip()))


def _gain(arm: Progress, gain: Gain | None) -> Quantity | None:
    if not (arm.gain and gain):
        return None
    return Quantity(gain.diff, POINTS, gain.ci, bar=arm.harness, hollow=gain.ci[0] <= 0 <= gain.ci[1])


def _gains(run: Findings, arms: Sequence[Progress]) -> Table:
    numbers = sorted({1, 2, *(len(arm.rounds) for arm in arms)})

    def row(arm: Progress) -> Row:
        pair = {arm.harness, arm.control}
        verdict = next((c for c in run.summary.comparisons if c.model == arm.model and {c.a, c.b} == pair), None)
        added = _gain(arm, None if verdict and verdict.withheld else arm.added)
        if added and verdict:
            added = replace(added, level=verdict.ci_level, hollow=not verdict.winner)
        return {
            **run.row(arm),
            **{
                f"Round {n}": Quantity(arm.rounds[n - 1].score, SCORE) if arm.rounds[n - 1 :] else None for n in numbers
            },
            "Gain": _gain(arm, arm.gain),
            "From a second attempt": _gain(arm, arm.second_attempt),
            "Added by feedback": added,
            "Leaves fixed": Quantity(arm.leaves.fixed, out_of=arm.leaves.failing),
            "Leaves broken": Quantity(arm.leaves.broken, out_of=arm.leaves.passing),
        }

    caption = (
        f"Points gained from the first round to the last, on the same tasks. {LEAVES} What feedback adds is a "
        "verdict, and has its interval; no other interval here allows for the number of comparisons."
    )
    return Table("Gains", list(map(row, arms)), "Gain", caption)


def _splits(run: Findings, arms: Sequence[Progress]) -> Iterator[Table]:
    def row(arm: Progress, split: Split) -> Row:
        return {
            **run.row(arm),
            "Reviewed on": Quantity((arm.reviews.reveal or 1) if arm.reviews else 0, SHARE),
            "Gain on revealed": _gain(arm, split.revealed),
            "Gain on hidden": _gain(arm, split.hidden),
            "Added by feedback, revealed": _gain(arm, split.revealed_added),
            "Added by feedback, hidden": _gain(arm, split.hidden_added),
            "Tasks": Quantity(split.hidden.tasks),
        }

    caption = (
        "The same two sets of leaves for every harness, whatever share of them it was reviewed on. Where only "
        "revealed leaves were reviewed, what feedback adds on hidden ones is real improvement, and the excess on "
        "revealed ones may be teaching to the test."
    )
    for share in sorted({split.reveal for arm in arms for split in arm.splits}):
        rows = [row(arm, split) for arm in arms for split in arm.splits if split.reveal == share]
        yield Table(f"Gains at reveal={share:g}", rows, caption=caption)


def _changed_trials(run: Findings, arm: Progress) -> Row:
    own = (trial for trial in run.trials if (trial.harness, trial.model) == (arm.harness, arm.model))
    gains = {trial.key: trial.rounds[-1].score - trial.rounds[0].score for trial in own if len(trial.rounds) > 1}
    links: dict[str, list[Link]] = {"Gained": [], "Lost": [], "Unchanged": []}
    for key, gain in sorted(gains.items(), key=lambda item: (-abs(item[1]), item[0])):
        links["Gained" if gain > 0 else "Lost" if gain else "Unchanged"].append(Link(key, POINTS(gain) if gain else ""))
    return {**run.row(arm), **{heading: Quantity(len(each), trials=each) for heading, each in links.items()}}


def _taken(run: Findings, arm: Progress) -> Row:
    first, last, reviews = arm.rounds[0], arm.rounds[-1], arm.reviews
    return {
        **run.row(arm),
        "Rounds": Quantity(sum(each.trials for each in arm.rounds) / first.trials, MEAN),
        "Trials cut short": Quantity(arm.cut_short),
        "Agent's tokens, first round": Quantity(first.tokens, TOKENS),
        "Agent's tokens, in all": Quantity(last.tokens, TOKENS),
        "Agent's cost": if_known(last.cost_usd, DOLLARS),
        "Reviews": Quantity(reviews.count, MEAN) if reviews else None,
        "Reviewer's tokens": Quantity(reviews.tokens, TOKENS) if reviews else None,
        "Reviewer's cost": if_known(reviews.cost_usd, DOLLARS) if reviews else None,
    }


def _details(arm: Progress) -> Iterator[str]:
    if arm.cut_short:
        yield f"A budget or an error ended {counted(arm.cut_short, 'trial')} of {arm.harness}."
    if arm.reviews and arm.reviews.tokens:
        cost = f" ({DOLLARS(arm.reviews.cost_usd)})" if arm.reviews.cost_usd else ""
        yield f"Reviews of {arm.harness} took {TOKENS(arm.reviews.tokens)} tokens a trial{cost}, beside the agent's."


def _charts(run: Findings, arms: Sequence[Progress]) -> Iterator[Chart]:
    by_round, by_tokens, model, last = [], [], run.short(arms[0].model), len(arms[0].rounds)
    for place, arm in enumerate(arms):
        aside = min(0.05, 0.3 / len(arms)) * (place - (len(arms) - 1) / 2)
        for number, mean in enumerate(arm.rounds, 1):
            score = Quantity(mean.score, SCORE, mean.ci, bar=arm.harness)
            tip = f"{arm.harness}, round {number}", f"{counted(mean.trials, 'trial')}, {TOKENS(mean.tokens)} tokens"
            by_round += [point(number + aside, score, *tip)] if mean.trials else []
            by_tokens += [point(mean.tokens, score, *tip)] if mean.trials and mean.tokens else []
    y = Axis("Score", (0, 10 * ceil(max(each.ci[1] if each.ci else 100 for each in by_round) / 10)))
    x = Axis("Round", (0.7, last + 0.3), ticks=[(n, str(n)) for n in range(1, last + 1, ceil(last / 9))])
    caption = f"On {model}, with {run.intervals}. A stopped trial keeps its last score, and a line ends when all have."
    yield Chart("Score by round", caption, x, y, by_round, "linear")
    if by_tokens:
        caption = f"Each round on {model}, at the agent's tokens so far. Reviews against the rubric are not in them."
        x = spend_axis("Tokens for a trial", [each.x for each in by_tokens])
        yield Chart("Score by tokens", caption, x, y, by_tokens, "linear")
