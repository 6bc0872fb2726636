"""Numbers as a column of a table shows them."""

from evaluation.summary.wording import points

MISSING = "n/a"


def score(value: float) -> str:
    return f"{100 * value + 1e-9:.1f}"  # A half rounds up, as it does in the report.


def score_range(ci: tuple[float, float]) -> str:
    return f"{100 * ci[0] + 1e-9:.0f}-{100 * ci[1] + 1e-9:.0f}"


def signed(diff: float | None) -> str:
    return MISSING if diff is None else f"{diff * (100 + 1e-9):+.1f}"


def between(ci: tuple[float, float] | None) -> str:
    return f"{points(ci[0])} to {points(ci[1])}" if ci else MISSING


def share(value: float) -> str:
    return "<1%" if 0 < value < 0.005 else f"{value:.0%}"


def count(value: float | None) -> str:
    return MISSING if value is None else f"{value + 1e-9:.1f}"


def tokens(value: float | None) -> str:
    if value is None:
        return MISSING
    if value < 10_000:
        return f"{value + 1e-9:,.0f}"
    return f"{value / 1e3:.1f}k" if value < 999_950 else f"{value / 1e6:.2f}M"


def dollars(value: float | None) -> str:
    if value is None:
        return MISSING
    if value == 0:
        return "$0"
    if value < 0.0001:
        return "<$.0001"
    return f"${value:,.2f}" if value >= 0.1 else f"${value:.4f}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return MISSING
    if seconds < 1:
        return f"{1000 * seconds:.0f}ms" if seconds >= 0.001 else "<1ms"
    return f"{seconds:.1f}s" if seconds < 120 else f"{seconds / 60:.1f}min"
