"""What a search found: `improvement.json`, and the same in sentences and as a page."""

from collections import Counter
from collections.abc import Iterator, Mapping
from difflib import ndiff
from html import escape
from pathlib import Path
from shlex import quote
from statistics import fmean

from evaluation.records.folder import read_manifest, read_trials
from evaluation.records.trial import Record
from evaluation.report import REPORT
from evaluation.report.markup import as_html
from evaluation.statistics import Interval
from evaluation.statistics.paired import PairedTest
from evaluation.summary.blocks import Block, Quantity, Sentence, Table
from evaluation.summary.build import samples_by_cell
from evaluation.summary.costs import cost_verdict
from evaluation.summary.sample import SharedTasks
from evaluation.summary.schema import CostVerdict, Summary
from evaluation.summary.units import POINTS, SCORE
from evaluation.summary.validity import WorstCase
from evaluation.summary.wording import in_points, interval_name, points
from evaluation.words import counted
from harnesses.improve.ledger import SEARCH
from harnesses.improve.racing import ORIGINAL, Scores
from harnesses.improve.seal import Splits, level_of
from harnesses.improve.trials import SearchTrials
from mcp_tools.core.writing import write_whole
from tasks.errors import InputError

IMPROVEMENT = "improvement.json"
_STYLE = (
    "body{font:16px/1.5 system-ui;max-width:60rem;margin:2rem auto;padding:0 1rem}td,th{padding:.2rem .8rem;"
    "text-align:left}pre{white-space:pre-wrap;background:#8882;padding:.8rem}"
    "p,pre{overflow-wrap:anywhere}table{display:block;overflow-x:auto}"
)


class Raced(Record):
    label: str
    parent: str | None
    change: str
    """Lines that it adds to its parent's options begin with +, and those that it takes away with -."""
    trials: int
    score: float
    diff: float | None
    """Its score less its parent's, on the samples that both ran."""


class Improvement(Record):
    improved: bool = False
    """True only on a verdict from the sealed tasks."""
    verdict: str = ""
    harness: str
    """The winner of the search, as `--harness` takes it."""
    winner: str = ORIGINAL
    diff: float | None = None
    """The winner's score less the original's, on the sealed tasks. None if they stayed sealed."""
    ci: Interval | None = None
    ci_level: float | None = None
    cost: CostVerdict | None = None
    """The winner's over the original's."""
    withheld: str | None = None
    caveats: tuple[str, ...] = ()
    search_diff: float | None = None
    """As `diff`, on the tasks that chose the winner, and so too high."""
    detectable: float
    trials: int = 0
    spent_usd: float = 0
    openings: int = 0
    test: str | None = None
    """The run folder that the verdict comes from."""
    splits: Splits
    candidates: tuple[Raced, ...] = ()
    thrown_out: dict[str, int] = {}

    @property
    def exit_status(self) -> int:
        return int(bool(self.withheld))


def with_search(found: Improvement, trials: SearchTrials, scores: Mapping[str, Scores]) -> Improvement:
    """`scores` are those on the tasks of the race."""
    ledger, raced = trials.ledger, []
    for label, own in scores.items():
        parent = ledger.candidates[label].parent
        change = "\n".join(_changes(trials, parent, label)) if parent else ""
        score, diff = fmean(own.values()), _lead(own, scores.get(parent or "", {}))
        raced.append(Raced(label=label, parent=parent, change=change, trials=len(own), score=score, diff=diff))
    more = {
        "candidates": tuple(raced),
        "search_diff": _lead(scores[found.winner], scores[ORIGINAL]) if found.winner != ORIGINAL else None,
        "trials": sum(len(read_trials(run)) for run in (trials.folder / SEARCH, *ledger.test_folders(trials.folder))),
        "spent_usd": trials.spent(),
        "openings": len(ledger.openings),
        "thrown_out": dict(Counter(each.thrown_out for each in ledger.proposals.values() if each.thrown_out)),
    }
    return found.model_copy(update=more)


def _lead(ours: Scores, theirs: Scores) -> float | None:
    gaps = [ours[sample] - theirs[sample] for sample in ours if sample in theirs]
    return fmean(gaps) if gaps else None


def _changes(trials: SearchTrials, parent: str, label: str) -> Iterator[str]:
    before, after = (trials.ledger.candidates[each].options for each in (parent, label))
    for key in sorted(before.keys() | after.keys()):
        original = trials.tuned[key].original if key in trials.tuned else ""
        if (old := before.get(key, original)) != (new := after.get(key, original)):
            yield f"{key}:"
            yield from (line for line in ndiff(old.splitlines(), new.splitlines()) if line[0] != "?")


def with_test(found: Improvement, folder: Path, summary: Summary, opening: int) -> Improvement:
    """The run's own verdict, held to the level of this opening."""
    manifest, level = read_manifest(folder), level_of(opening)
    cells = {key[0]: cell for key, cell in samples_by_cell(read_trials(folder), manifest, manifest.analysis).items()}
    compared = next(iter(summary.comparisons), None)
    if not compared or not compared.tasks or compared.withheld:
        reason = (compared and compared.withheld) or "no sealed task has a score for both harnesses."
        said = f"Verdict withheld: {reason.replace('`compare`', '`improve`')}"
        return found.model_copy(update={"withheld": reason, "verdict": said, "test": folder.name})
    ours, theirs = cells[found.winner], cells[ORIGINAL]
    pair = SharedTasks(ours, theirs)
    shared, gaps = pair.tasks, pair.clusters
    test, case = PairedTest(gaps), WorstCase(ours, theirs)
    improved = compared.winner == found.winner and test.p <= level and (case.is_whole or case.p <= level)
    low, high = test.interval(level)
    said = (
        f"{'Improved' if improved else 'No improvement shown'}: on {counted(len(shared), 'sealed task')}, "
        f"{found.winner} scores {in_points(abs(gaps.mean))} {'less' if gaps.mean < 0 else 'more'} than the original "
        f"({interval_name(1 - level)} {points(low)} to {points(high)})."
    )
    if opening > 1:
        said += f" This is opening {opening} of the test, which the interval allows for."
    more = {"improved": improved, "verdict": said, "diff": gaps.mean, "ci": (low, high), "ci_level": 1 - level}
    caveats = tuple(each.text for each in compared.caveats)
    cost = cost_verdict(pair, level, level)
    return found.model_copy(update={**more, "cost": cost, "caveats": caveats, "test": folder.name})


def race_blocks(found: Improvement) -> Iterator[Block]:
    rows = [
        {
            "Candidate": each.label,
            "Parent": each.parent,
            "Trials": Quantity(each.trials),
            "Score": Quantity(each.score, SCORE),
            "Against parent": None if each.diff is None else Quantity(each.diff, POINTS),
        }
        for each in found.candidates
    ]
    if rows:
        yield Sentence("The search's own scores, which are no evidence of a gain", "title")
        yield Table("Candidates", rows)
    for reason, count in found.thrown_out.items():
        yield Sentence(f"Thrown out: {counted(count, 'proposal')} that {reason}.")


def verdict_blocks(found: Improvement) -> Iterator[Block]:
    yield Sentence(found.verdict, "good" if found.improved else "title")
    yield from (Sentence(f"! {caveat}") for caveat in found.caveats)
    if found.search_diff is not None:
        yield Sentence(f"The search itself saw a gain of {in_points(found.search_diff)}, on the tasks that chose it.")
    if found.cost:
        yield Sentence(found.cost.text)
    if found.trials:
        dollars = f" and ${found.spent_usd:,.2f}" if found.spent_usd else ""
        yield Sentence(f"It took {counted(found.trials, 'trial')}{dollars}.")


def as_flag(found: Improvement) -> str:
    """The winner on one line, for a shell."""
    if found.harness.isprintable():
        return f"--harness {quote(found.harness)}"
    spelled = (each if each.isprintable() and each != "\\" else ascii(each)[1:-1] for each in found.harness)
    return "--harness $'{}'".format("".join(spelled).replace("'", "\\'"))


def read_result(folder: Path) -> Improvement:
    try:
        return Improvement.model_validate_json((folder / IMPROVEMENT).read_bytes())
    except (OSError, ValueError):
        raise InputError(
            f"{folder} has no readable {IMPROVEMENT}: repeat its `improve` command to finish it."
        ) from None


def write_result(found: Improvement, folder: Path) -> None:
    write_whole(folder / IMPROVEMENT, found.model_dump_json(indent=2) + "\n")
    runs = (run for run in (found.test, SEARCH) if run and (folder / run / REPORT).exists())
    page = [
        '<!doctype html><html lang="en"><meta charset="utf-8"><title>gta-harness improve</title>',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<style>{_STYLE}</style>",
        as_html(verdict_blocks(found)),
        f"<pre>{escape(as_flag(found))}</pre>" * found.improved,
        as_html(race_blocks(found)),
        *(f'<p><a href="{run}/{REPORT}">The trials in {run}/</a></p>' for run in runs),
        *(
            f"<h3>{each.label}, from {each.parent}</h3><pre>{escape(each.change)}</pre>"
            for each in found.candidates
            if each.parent
        ),
    ]
    write_whole(folder / REPORT, "\n".join(page))
