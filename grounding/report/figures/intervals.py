"""Scores with their intervals on one axis. The page draws them in HTML, and a sweep as a figure."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from grounding.runs.statistics import Interval


class Score(NamedTuple):
    """One dot and its bar. Scores with one `label` share a row, and differ in their `series`."""

    label: str
    interval: Interval
    series: str = ""
    is_baseline: bool = False


@dataclass(frozen=True)
class IntervalPlot:
    """Some scores on one axis.

    Attributes:
        axis: What is measured.
        chance: Where no effect would lie, if there is such a level.
        chance_name: What that level is called.
    """

    axis: str
    scores: Sequence[Score]
    chance: float | None = None
    chance_name: str = "chance"

    @property
    def known(self) -> list[Score]:
        """The scores that have a value."""
        return [score for score in self.scores if score.interval["value"] is not None]

    @property
    def limits(self) -> tuple[float, float]:
        """The ends of an axis that holds every interval and the level of chance."""
        ends = [end for score in self.known for end in ends_of(score.interval)]
        ends += [] if self.chance is None else [self.chance]
        margin = 0.05 * (max(ends) - min(ends)) or 0.05
        return min(ends) - margin, max(ends) + margin

    @property
    def ticks(self) -> list[float]:
        """A few round numbers within the limits."""
        from matplotlib.ticker import MaxNLocator  # Late: matplotlib is slow to import.

        low, high = self.limits
        found = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(low, high)
        return [round(float(tick), 10) for tick in found if low <= tick <= high]

    def percent(self, value: float) -> float:
        """How far along the axis a value lies."""
        low, high = self.limits
        return round(100 * (value - low) / (high - low), 1)


def ends_of(interval: Interval) -> tuple[float, float, float]:
    """The low end, the value and the high end of a score. With no interval, all are its value."""
    value, low, high = interval["value"], interval["low"], interval["high"]
    assert value is not None
    return value if low is None else low, value, value if high is None else high
