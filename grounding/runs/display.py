"""How a run shows in a notebook."""

from collections.abc import Iterable, Mapping
from html import escape

from grounding.runs.facts import Facts
from grounding.runs.statistics import Interval

# Jupyter would otherwise typeset whatever stands between two dollar signs in a user's text.
NO_MATHS = "tex2jax_ignore mathjax_ignore"


def as_html(facts: Facts, metrics: Mapping[str, Interval]) -> str:
    """A table of a run's metrics, under its options and above its notes. All text is escaped."""
    options = " ".join(
        f"{group}={title}" for group, title in facts["options"].items() if group != title
    )
    head = _row("th", ["metric", "value", "95% interval", "n"])
    rows = "".join(
        _row("td", [name, _number(found["value"]), _bounds(found), f"{found['n']:,}"])
        for name, found in metrics.items()
    )
    notes = "".join(f"<p>{escape(note)}</p>" for note in facts["notes"])
    table = f"<table><thead>{head}</thead><tbody>{rows}</tbody></table>"
    return f'<div class="{NO_MATHS}"><p><b>{escape(options)}</b></p>{table}{notes}</div>'


def _row(tag: str, cells: Iterable[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"


def _bounds(found: Interval) -> str:
    return "" if found["low"] is None else f"[{_number(found['low'])}, {_number(found['high'])}]"


def _number(value: float | None) -> str:
    if value is None:
        return "–"
    return f"{value:.2g}" if 0 < abs(value) < 0.001 else f"{value:,.3f}"
