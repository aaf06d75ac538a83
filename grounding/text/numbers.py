"""Numbers as they are printed."""

from collections.abc import Mapping
from typing import Any

MISSING = "–"


def number(value: float | None, metric: str = "") -> str:
    """A value, to the precision that suits its metric."""
    if value is None:
        return MISSING
    if metric.startswith(("distance", "error", "gold_rank")):
        return f"{value:.1f}" if abs(value) >= 10 else f"{value:.3g}"
    return f"{value:.2g}" if metric == "gold_probability" else f"{value:.3f}"


def bounds(interval: Mapping[str, Any], metric: str = "") -> str:
    """An interval's ends in brackets, if it has any."""
    if interval["low"] is None:
        return ""
    return f"[{number(interval['low'], metric)}, {number(interval['high'], metric)}]"


def printed(value: float | None, sign: str = "", like: float | None = None) -> str:
    """A score as a sentence gives it, to the digits that suit it or else `like`.

    With `sign` as "+", a positive one shows its sign too.
    """
    if value is None:
        return MISSING
    size = abs(value if like is None else like)
    digits = 0 if size >= 1000 else 1 if size >= 10 else 3
    return f"{value:{sign}z,.{digits}f}".replace("-", "−")


def ends(interval: Mapping[str, Any], sign: str = "") -> str:
    """The ends of a score's interval in brackets, if it has any."""
    low, high = (printed(x, sign, interval["value"]) for x in (interval["low"], interval["high"]))
    return "" if interval["low"] is None else f"[{low}, {high}]"


def with_interval(interval: Mapping[str, Any], sign: str = "") -> str:
    """A score with its interval."""
    return f"{printed(interval['value'], sign)} {ends(interval, sign)}".strip()


def p_value(p: float) -> str:
    """A p-value as it is printed."""
    return "p < 0.001" if p < 0.0005 else f"p = {p:.3f}"


def clear_of(
    interval: Mapping[str, Any], level: float, margin: float, with_ends: bool = True
) -> str:
    """A score with the digits that it takes to show its ends apart from a level and a margin."""
    ends, levels = (interval["low"], interval["high"]), {level, level + margin}
    digits = next((n for n in (2, 3) if levels.isdisjoint(round(end, n) for end in ends)), 4)
    value, low, high = (
        f"{each:{'' if level else '+'}z.{digits}f}".replace("-", "−")
        for each in (interval["value"], *ends)
    )
    return f"{value} [{low}, {high}]" if with_ends else value
