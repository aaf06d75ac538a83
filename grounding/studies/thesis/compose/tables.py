"""Study 1's tables, beside the published values."""

from collections.abc import Mapping

from grounding.runs.measures import Measures
from grounding.runs.statistics import Interval
from grounding.studies.thesis.base import PUBLISHED
from grounding.text.sentences import say

_PUBLISHED = PUBLISHED["compose"]
_ROWS = {"single": "Single word", "neg": "NEG", "and": "AND", "or": "OR", "all": "All"}


def by_kind(metrics: Mapping[str, Interval]) -> Measures:
    """Spearman's ρ for each kind of phrase, trained and untrained."""
    table = Measures("Spearman's ρ with the templates", "Phrases", shows=["distractors"])
    if "spearman_framed" not in metrics:
        for key, row in _ROWS.items():
            table.add(row, "Simple phrases", metrics[f"spearman_{key}"], _PUBLISHED["simple"][key])
            table.add(row, "Untrained", metrics[f"untrained_{key}"], _PUBLISHED["untrained"][key])
        return table
    for key, row in (_ROWS | {"framed": "All, in all five frames"}).items():
        trained = _PUBLISHED["distractors"][key]
        untrained = _PUBLISHED["untrained"][key] if key == "framed" else ""
        table.add(row, "With distractors", metrics[f"spearman_{key}"], trained)
        table.add(row, "Untrained, with distractors", metrics[f"untrained_{key}"], untrained)
    return table


def by_share_held_out(metrics: Mapping[str, Interval], share: float) -> Measures:
    """One row of the hold-out table: Spearman's ρ for all, seen and unseen phrases."""
    table = Measures(
        "Spearman's ρ with phrases held out",
        "Held out",
        shows=["holdout"],
        chart="lines",
        charted=[f"{kind}, {part}" for kind in ("AND", "OR") for part in ("all", "unseen")],
        note=say("training.compose.held_out_table"),
    )
    for kind, published in _PUBLISHED["held_out"].items():
        row, name = f"{100 * share:g}%", kind.upper()
        known = "" if "spearman_framed" in metrics else published.get(share, "")
        table.add(row, f"{name}, all", metrics[f"spearman_{kind}"], known)
        for part in ("seen", "unseen", "unmirrored"):
            table.add(row, f"{name}, {part}", metrics[f"spearman_{kind}_{part}"])
    return table
