"""The flags that `compare` and `score` share. Each defaults to None, so that a config file can fill it in."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evaluation.manifest import ModelEntry, ScoringEntry


def add_scoring_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("scoring")
    group.add_argument("--judge", metavar="MODEL", help="the model that scores checkpoints which have no check")
    group.add_argument(
        "--judge-samples", type=_samples, metavar="N", help="ask the judge N times and take the median (default: 1)"
    )
    group.add_argument(
        "--threshold", type=_threshold, metavar="SCORE", help="a checkpoint passes above this, out of 10 (default: 7)"
    )


def scoring_entry(arguments: Namespace, judge: "ModelEntry | None") -> "ScoringEntry":
    """What `run.json` records of these flags, given the entry of the model that `--judge` names."""
    from evaluation.judge import JUDGE_PROMPT_HASH
    from evaluation.manifest import ScoringEntry

    given = {"judge_samples": arguments.judge_samples, "threshold": arguments.threshold}
    chosen = {name: value for name, value in given.items() if value is not None}
    return ScoringEntry(judge=judge, judge_prompt_hash=JUDGE_PROMPT_HASH if judge else None, **chosen)


def _samples(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"expected a whole number from 1, not {text!r}")
    return int(text)


def _threshold(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or float(text) >= 10:
        raise ArgumentTypeError(f"expected a number from 0 to below 10, not {text!r}")
    return float(text)
