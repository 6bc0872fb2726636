"""The flags that `compare` and `score` share. Each defaults to None, so that a config file can fill it in."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evaluation.records.manifest import ModelEntry, ScoringEntry

DEFAULT_CONCURRENCY = 8


def add_scoring_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("scoring")
    group.add_argument("--judge", metavar="MODEL", help="the model that scores checkpoints which have no check")
    group.add_argument(
        "--judge-samples", type=_from(1), metavar="N", help="ask the judge N times and take the median (default: 1)"
    )
    group.add_argument(
        "--judge-pictures", type=_from(0), metavar="N", help="show the judge at most N pictures; 0 if it cannot see"
    )
    group.add_argument(
        "--threshold", type=_threshold, metavar="SCORE", help="a checkpoint passes above this, out of 10 (default: 7)"
    )


def scoring_entry(arguments: Namespace, judge: "ModelEntry | None") -> "ScoringEntry":
    """What `run.json` records of these flags, given the entry of the model that `--judge` names."""
    from evaluation.records.manifest import ScoringEntry
    from evaluation.scoring.judge import JUDGE_PROMPT_HASH

    given = {name: getattr(arguments, name) for name in ("judge_samples", "judge_pictures", "threshold")}
    chosen = {name: value for name, value in given.items() if value is not None}
    return ScoringEntry(judge=judge, judge_prompt_hash=JUDGE_PROMPT_HASH if judge else None, **chosen)


def _from(least: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise ArgumentTypeError(f"expected a whole number from {least}, not {text!r}")
        return int(text)

    return number


def _threshold(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or float(text) >= 10:
        raise ArgumentTypeError(f"expected a number from 0 to below 10, not {text!r}")
    return float(text)
