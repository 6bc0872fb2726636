"""What `--faults` takes, and the labels of the arms that it adds."""

from math import fsum
from typing import Literal, get_args

FaultKind = Literal["error", "timeout", "empty", "truncated", "down"]
KINDS: tuple[FaultKind, ...] = get_args(FaultKind)
FAULTED = "+faults"
"""Ends the label of an arm whose tools fail."""


def is_faulted(label: str) -> bool:
    return label.endswith(FAULTED)


def clean_label(label: str) -> str:
    return label.removesuffix(FAULTED)


def rates_of(text: str) -> dict[FaultKind, float]:
    """From `KIND=RATE,...`, in the order of `KINDS`. Raises ValueError."""
    rates: dict[str, float] = {}
    for item in text.split(","):
        kind, _, rate = (part.strip() for part in item.partition("="))
        if kind not in KINDS:
            raise ValueError(f"{kind!r} is no kind of fault. Write KIND=RATE, with the kinds {', '.join(KINDS)}")
        if kind in rates:
            raise ValueError(f"{kind} is given twice")
        try:
            rates[kind] = float(rate)
        except ValueError:
            rates[kind] = -1
        if not 0 <= rates[kind] <= 1:
            raise ValueError(f"the rate of {kind} is a share of the calls from 0 to 1, as in {kind}=0.2")
    if not 0 < fsum(rates.values()) <= 1 + 1e-9:
        raise ValueError("a call meets one fault at most, so the rates must add up to more than 0 and at most 1")
    return {kind: rates[kind] for kind in KINDS if rates.get(kind)}


def in_one_spelling(text: str | None) -> str | None:
    return None if text is None else ",".join(f"{kind}={rate}" for kind, rate in rates_of(text).items())
