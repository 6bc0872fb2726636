"""What each part of a harness adds."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from rich.console import Console

from evaluation.report.terminal import figures
from evaluation.report.terminal.layout import labelled_table, say
from evaluation.report.terminal.verdicts import print_caveats
from evaluation.summary.schema import Ablation, Comparison, Part
from evaluation.summary.wording import percent

LEGEND = "Each row is the whole harness less the same harness without that part. Tokens are means of a trial."


def print_ablation(ablation: Ablation, comparisons: Sequence[Comparison], name_model: bool, console: Console) -> None:
    levels = sorted({part.ci_level for part in ablation.parts if part.ci_level})
    columns: dict[str, Callable[[Part], str]] = {
        "points": lambda part: figures.signed(part.diff),
        "interval": lambda part: figures.between(part.ci),
        "tokens": lambda part: _signed_tokens(part.tokens.diff) if part.tokens else figures.MISSING,
        "token interval": _token_interval,
        "finding": lambda part: part.finding,
    }
    console.print()
    say(console, f"What each part of {ablation.harness} adds{f' on {ablation.model}' * name_model}", style="bold")
    console.print(labelled_table(ablation.parts, columns, "points", console))
    at_least = f" Intervals are {'at least ' * (len(ablation.parts) > 1)}{percent(levels[0])}." if levels else ""
    say(console, LEGEND + at_least, style="dim")
    print_caveats(_caveats(ablation, comparisons), console)


def _caveats(ablation: Ablation, comparisons: Sequence[Comparison]) -> Iterator[str]:
    """Each once, after the parts that it bears on. One about the whole harness is in every part's comparison."""
    names = {(ablation.model, part.arm, ablation.harness): part.name for part in ablation.parts}
    parts = defaultdict(list)
    for each in comparisons:
        if name := names.get((each.model, each.a, each.b)):
            for caveat in each.caveats:
                parts[caveat.text].append(name)
    for text, named in sorted(parts.items(), key=lambda item: -len(item[1])):
        yield f"{'every part' if len(named) == len(names) > 1 else ', '.join(named)}: {text}"


def _signed_tokens(value: float) -> str:
    size = figures.tokens(abs(value))
    return size if size == "0" else f"{'-' if value < 0 else '+'}{size}"


def _token_interval(part: Part) -> str:
    return " to ".join(map(_signed_tokens, part.tokens.ci)) if part.tokens and part.tokens.ci else figures.MISSING
