"""What each part of a harness adds."""

from collections.abc import Iterator, Sequence

from evaluation.summary.blocks import Block, Card, Quantity, Row, Sentence, Table
from evaluation.summary.schema import Ablation, Comparison, Part
from evaluation.summary.sections.findings import Findings
from evaluation.summary.sections.plotting import line_each
from evaluation.summary.sections.verdicts import gathered
from evaluation.summary.units import MORE_TOKENS, POINTS
from evaluation.words import by_reason, grouped, listed

CAPTION = "Each row is the whole harness less the same harness without that part. Tokens are means of a trial."
FINDINGS = {
    "withheld": "the verdict is withheld on {}",
    "helps": "the score is raised by {}",
    "hurts": "the score is lowered by {}",
    "within margin": "the effect of {} is within the margin",
    "no verdict": "there is no verdict on {}",
    "changed no score": "no score was changed by {}",
    "never acted": "{} never acted",
}
BRIEF = {"Part": "part", "Adds": "points", "Adds tokens": "tokens", "Finding": "finding"}


def parts(run: Findings) -> Iterator[Block]:
    for harness, ablations in grouped((each.harness, each) for each in run.summary.ablations).items():
        for each in ablations:
            found = by_reason((part.name, part.finding) for part in each.parts)
            said = "; ".join(
                FINDINGS[finding].format(listed(found[finding], 20)) for finding in FINDINGS if finding in found
            )
            yield Card(f"In {harness}{run.on(each.model)}, {said}.", _remarks(run, each))
        yield _table(run, ablations)
        rows = [(part.name + run.on(each.model), _adds(each, part)) for each in ablations for part in each.parts]
        caption = "The whole harness less the same harness without that part. A filled dot is a verdict."
        yield line_each(f"What each part of {harness} adds", caption, "Points", rows)


def brief_parts(run: Findings) -> Iterator[Block]:
    for each in run.summary.ablations:
        yield Sentence(f"What each part of {each.harness} adds{run.on(each.model)}", "title")
        yield _table(run, [each]).only(BRIEF)
        yield Sentence(CAPTION, "footnote")
        yield Card("", _remarks(run, each))


def _table(run: Findings, ablations: Sequence[Ablation]) -> Table:
    def row(ablation: Ablation, part: Part) -> Row:
        tokens = part.tokens
        return {
            **run.group(ablation.model),
            "Part": part.name,
            "Adds": _adds(ablation, part),
            "Tasks": Quantity(part.tasks),
            "Adds tokens": Quantity(tokens.diff, MORE_TOKENS, tokens.ci, level=None) if tokens else None,
            "Finding": part.finding,
            "Verdict withheld": _comparison(run, ablation, part).withheld,
        }

    rows = [row(each, part) for each in ablations for part in each.parts]
    return Table(f"Parts of {ablations[0].harness}", rows, "Adds", CAPTION, file="ablations")


def _adds(ablation: Ablation, part: Part) -> Quantity:
    if part.finding == "withheld":
        return Quantity(None, POINTS)
    decided = part.finding in ("helps", "hurts")
    return Quantity(part.diff, POINTS, part.ci, part.ci_level, bar=ablation.harness, hollow=not decided)


def _comparison(run: Findings, ablation: Ablation, part: Part) -> Comparison:
    key = ablation.model, part.arm, ablation.harness
    return next(each for each in run.summary.comparisons if (each.model, each.a, each.b) == key)


def _remarks(run: Findings, ablation: Ablation) -> list[Sentence]:
    """Each after the parts that it bears on. One about the whole harness is in every part's comparison."""
    return [
        Sentence(
            f"{'every part' if len(names) == len(ablation.parts) > 1 else ', '.join(names)}: {each.text}", each.tone
        )
        for each, names in gathered((part.name, _comparison(run, ablation, part)) for part in ablation.parts)
    ]
