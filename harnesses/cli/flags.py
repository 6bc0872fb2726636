"""The flags that `compare` and `score` share. Their values stay text, or None, until the config checks them."""

from argparse import ArgumentParser, Namespace
from typing import Any


def add_scoring_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("scoring").add_argument
    add("--judge", metavar="MODEL", help="the model that scores checkpoints which have no check")
    add("--judge-samples", metavar="N", help="ask the judge N times and take the median (default: 1)")
    add("--judge-pictures", metavar="N", help="show the judge at most N pictures; 0 if it cannot see")
    add("--threshold", metavar="SCORE", help="a checkpoint passes above this, out of 10 (default: 7)")
    add(
        "--answer-rule",
        choices=("corrected", "strict"),
        help="strict also fails an answer that hedges or lists candidates (default: corrected)",
    )


def settings_of(arguments: Namespace) -> dict[str, Any]:
    return {name: value for name, value in vars(arguments).items() if name != "command"}
