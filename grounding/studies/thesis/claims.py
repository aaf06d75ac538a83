"""A study's question about one metric, and the finding that its runs give."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from grounding.report.naming.glossary import glossary_of
from grounding.report.presenter import Presenter
from grounding.report.tables.pooling import Pooled, by_configuration, over_seeds
from grounding.runs.findings import BaselineScore, Finding
from grounding.runs.folder import Run
from grounding.runs.statistics import Interval

# A metric's key, or a cell of a stored table by its row and column.
Source = str | tuple[str, str]


@dataclass(frozen=True)
class Claim:
    """What a finding says, but for its numbers.

    Attributes:
        question: Its reply is yes where the metric's whole interval lies above `chance`.
        measure: What the metric is, as the subject of a sentence.
        units: What the metric's `n` counts.
        chance: The level of no effect, or where a run has it. None if there is no such level.
        controls: Scores to show beside it, by their names.
    """

    question: str
    metric: str
    measure: str
    units: str
    chance: float | Source | None = None
    chance_name: str = "chance"
    controls: Mapping[str, Source] = field(default_factory=dict)


class ThesisPresenter(Presenter):
    """Gives a study's claims as findings, pooled over seeds. A subclass has the words."""

    said = ("seed", "protocol")
    claims: ClassVar[Sequence[Claim]]

    def findings(self, runs: Sequence[Run], margin: float) -> Iterator[tuple[Run, Finding]]:
        for claim in self.claims:
            for seeds in by_configuration(runs).values():
                if _score(seeds, claim.metric)["value"] is not None:
                    yield seeds[0], _finding(claim, seeds)


def _finding(claim: Claim, seeds: Sequence[Run]) -> Finding:
    controls = {name: _score(seeds, source) for name, source in claim.controls.items()}
    protocol, chance = seeds[0].titles.get("protocol", ""), claim.chance
    pooled = f"as means over {len(seeds)} seeds" if len(seeds) > 1 else "with one seed"
    return Finding(
        question=claim.question,
        measure=claim.measure,
        score=_score(seeds, claim.metric),
        setting=glossary_of(seeds[0]).names.get(protocol, protocol),
        chance=_score(seeds, chance)["value"] if isinstance(chance, str | tuple) else chance,
        chance_name=claim.chance_name,
        baselines=[
            BaselineScore(name, score, is_shared=False)
            for name, score in controls.items()
            if score["value"] is not None
        ],
        margin=0.0,  # These measures have no common scale on which an effect could be small.
        units=f"{claim.units}, {pooled}",
    )


def _score(seeds: Sequence[Run], source: Source) -> Interval:
    if isinstance(source, str):
        return over_seeds(seeds, source)
    cells = (cell for run in seeds for table in run.tables for cell in table.cells)
    pooled = Pooled([cell for cell in cells if (cell.row, cell.column) == source])
    low, high = pooled.interval or (None, None)
    return Interval(value=pooled.mean, low=low, high=high, n=0)
