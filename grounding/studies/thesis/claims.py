"""A study's question about one metric, and the finding that its runs give."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from grounding.report.naming.glossary import glossary_of
from grounding.report.presenter import Presenter
from grounding.report.tables.pooling import Pooled, by_configuration, over_seeds
from grounding.runs.findings import BaselineScore, Finding
from grounding.runs.folder import Run
from grounding.runs.statistics import Interval
from grounding.text.sentences import entry, say

# A metric's key, or a cell of a stored table by its row and column.
Source = str | tuple[str, str]


@dataclass(frozen=True)
class Claim:
    """A question that one metric answers. Its words are in the study's templates.

    Attributes:
        chance: The level of no effect, or where a run has it. None if there is no such level.
        control: A score to show beside it.
    """

    metric: str
    chance: float | Source | None = None
    control: Source | None = None


class ThesisPresenter(Presenter):
    """Gives a study's claims as findings, pooled over seeds."""

    said = ("seed", "protocol")
    claims: ClassVar[Sequence[Claim]]

    def findings(self, runs: Sequence[Run], margin: float) -> Iterator[tuple[Run, Finding]]:
        for claim in self.claims:
            for seeds in by_configuration(runs).values():
                if _score(seeds, claim.metric)["value"] is not None:
                    yield (
                        seeds[0],
                        _finding(claim, seeds, entry(f"{self.template}.claims.{claim.metric}")),
                    )


def _finding(claim: Claim, seeds: Sequence[Run], words: Mapping[str, str]) -> Finding:
    protocol, chance, baselines = seeds[0].titles.get("protocol", ""), claim.chance, []
    if claim.control and (control := _score(seeds, claim.control))["value"] is not None:
        baselines.append(BaselineScore(words["control"], control, is_shared=False))
    return Finding(
        question=words["question"],
        measure=words["measure"],
        score=_score(seeds, claim.metric),
        setting=glossary_of(seeds[0]).names.get(protocol, protocol),
        chance=_score(seeds, chance)["value"] if isinstance(chance, str | tuple) else chance,
        chance_name=words.get("chance", "chance"),
        baselines=baselines,
        margin=0.0,  # These measures have no common scale on which an effect could be small.
        units=say("thesis.units", units=words["units"], seeds=len(seeds)),
    )


def _score(seeds: Sequence[Run], source: Source) -> Interval:
    if isinstance(source, str):
        return over_seeds(seeds, source)
    cells = (cell for run in seeds for table in run.tables for cell in table.cells)
    pooled = Pooled([cell for cell in cells if (cell.row, cell.column) == source])
    low, high = pooled.interval or (None, None)
    return Interval(value=pooled.mean, low=low, high=high, n=0)
