"""What each harness loses to injected faults, and the verdicts on that."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from evaluation.summary.blocks import Block, Card, Names, Quantity, Row, Sentence, Table, reach_of
from evaluation.summary.schema import Robustness
from evaluation.summary.sections.findings import Findings
from evaluation.summary.sections.verdicts import card
from evaluation.summary.units import MEAN, POINTS, SCORE

LOST = replace(POINTS, show=lambda loss: POINTS(loss).removeprefix("+"))
"""With a plus, a loss would read as a gain."""
TITLE = "What faults cost"
CAPTION = "The loss is clean less faulted, in points, with its 95% interval. Faults and calls are means of a trial."
BRIEF = {"Harness": "harness", "Clean": "clean", "Faulted": "faulted", "Loss": "loss", "Faults met": "faults"}
BRIEF |= {"Tool calls": "calls"}


def robustness(run: Findings) -> Iterator[Block]:
    if run.summary.robustness:
        yield _table(run, run.summary.robustness)
    reach = reach_of(each.ci for each in run.summary.loss_comparisons)
    for model, own in run.by_model(run.summary.loss_comparisons).items():
        if len(run.models) > 1:
            yield Sentence(model, "title")
        yield from (card(each.leader_first(), reach) for each in own)


def brief_robustness(run: Findings) -> Iterator[Block]:
    for model, own in run.by_model(run.summary.robustness).items():
        yield Sentence(TITLE + run.on(model), "title")
        yield _table(run, own).only(BRIEF)
        yield Sentence(CAPTION, "footnote")
        for each in run.summary.loss_comparisons:
            if each.model == model:
                yield Card(each.verdict, winner=each.winner)


def _table(run: Findings, losses: Sequence[Robustness]) -> Table:
    def row(each: Robustness) -> Row:
        could_be_none = bool(each.ci and each.ci[0] <= 0 <= each.ci[1])
        return {
            **run.group(each.model),
            "Harness": Names(each.harness),
            "Loss": Quantity(each.loss, LOST, each.ci, bar=each.harness, hollow=could_be_none),
            "Clean": Quantity(each.clean, SCORE),
            "Faulted": Quantity(each.faulted, SCORE),
            "Faults met": Quantity(each.faults, MEAN),
            "Tool calls": Quantity(each.tool_calls, MEAN),
            "Tasks": Quantity(each.tasks),
        }

    return Table(TITLE, list(map(row, losses)), "Loss", CAPTION, file="robustness")
