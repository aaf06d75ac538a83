"""How much more data would decide a question, if its figure stayed where it is."""

import math

from grounding.runs.comparison import Difference
from grounding.runs.findings import CANNOT_TELL, Caveat, Finding
from grounding.runs.folder import Run

_FACTORS = [1.05**step for step in range(1, 80)]  # Up to about 50 times the data.


def more_data(finding: Finding, figure: Difference, run: Run) -> Caveat | None:
    """The prompts or queries that it would take, unless a caveat would still stand in the way."""
    is_barred = any(caveat.kind != "remark" for caveat in finding.standing_caveats)
    if finding.reply != CANNOT_TELL or is_barred:
        return None
    effect = figure.value - (finding.chance or 0.0)
    width = max(effect, finding.margin - effect)
    draws, queries = run.config["prompts"], len(run.items) / len(run.prompts)

    def least_factor(more_draws: bool, more_queries: bool) -> float | None:
        for factor in _FACTORS:
            times_draws = math.ceil(draws * factor) / draws if more_draws else 1
            if figure.with_more(times_draws, factor if more_queries else 1).half_width() < width:
                return factor
        return None

    # With no examples to draw, more prompts would all be the same one.
    ways = (
        [(True, False), (False, True), (True, True)] if run.facts["examples"] else [(False, True)]
    )
    needed = {way: factor for way in ways if (factor := least_factor(*way))}
    available = run.facts["queries_without_limit"] / len(run.items)
    possible = [way for way, factor in needed.items() if not way[1] or factor <= available]
    simplest = [way for way in possible if not all(way)] or possible
    sizes = [
        {
            "prompts": math.ceil(draws * needed[way]) if way[0] else None,
            "queries": math.ceil(queries * needed[way]) if way[1] else None,
        }
        for way in simplest or sorted(needed, key=needed.__getitem__)[:1]
    ]
    now = {"prompts": draws, "queries": round(queries)}
    return Caveat("mapping.more_data", {"sizes": sizes, "now": now, "fits": bool(possible)})
