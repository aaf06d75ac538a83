"""A graded score for the spatial domain: what people think of the answer, at the marker's cell."""

from functools import cached_property
from statistics import fmean

from grounding.errors import Refused, require
from grounding.runs.ids import hashed_as
from grounding.spaces.domain import Domain
from grounding.spaces.files.loaded import Loaded
from grounding.spaces.grids import Spatial
from grounding.spaces.templates import CELLS, GRID_SIDE, RatedTemplates, Templates
from grounding.studies.mapping.metrics import Case, Metric, Scores, Substring

# People rated "above" and "below", which stand in for the domain's other vertical words.
_RATED_AS = {"left": "left_of", "right": "right_of"}
_RATED_AS |= dict.fromkeys(("up", "top", "above"), "above")
_RATED_AS |= dict.fromkeys(("down", "bottom", "below"), "below")


@hashed_as("grounding.mapping.ratings.Ratings")
class Ratings(RatedTemplates, Metric):
    """Logan and Sadler's, from 0 to 1. They exist for 7×7 grids only.

    Attributes:
        path: Their file. By default it is found or downloaded as for `data=logan_sadler`.
        encoding: The encoding of that file, if it is a table. By default it is detected.
        bad_rows: Whether its rows that cannot be used are refused, or left out.
        url: A mirror of the published file.
    """

    config_group = "metric"

    @cached_property
    def _templates(self) -> Loaded[Templates]:
        return self.templates()

    def notes(self) -> list[str]:
        return [*self._templates.notes, *self._templates.problems.notes()]

    @property
    def checksum(self) -> str:
        return self._templates.checksum

    def check(self, domain: Domain) -> None:
        if not isinstance(domain, Spatial) or domain.max_side < GRID_SIDE:
            raise Refused(
                "People rated spatial words on a 7×7 grid. Use metric=ratings with domain=spatial, "
                "and domain.max_side of 7 or more."
            )
        lacking = sorted(set(_RATED_AS.values()) - set(self._templates.content))
        require(not lacking, f"The ratings lack {', '.join(lacking)}. Check metric.path.")

    def score(self, case: Case) -> Scores:
        scores: Scores = dict.fromkeys(("rating", "rating_of_gold", "rating_by_chance"))
        if case.true_world[:2] == (GRID_SIDE, GRID_SIDE):
            cell = CELLS.index((int(case.true_world[2]), int(case.true_world[3])))
            rated = {
                label: self._templates.content[_RATED_AS[concept]][cell]
                for label, concept in case.concepts.items()
            }
            values = (rated.get(case.best, 0.0), rated[case.gold], fmean(rated.values()))
            scores = dict(zip(scores, values, strict=True))
        return Substring().score(case) | scores
