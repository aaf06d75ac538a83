"""Scores for one query. A bool is averaged as a rate, and None is left out of the average."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from grounding.errors import Refused
from grounding.runs.ids import hashed_as
from grounding.runs.options import Option
from grounding.spaces.domain import Domain, World
from grounding.spaces.points import PointDomain
from grounding.studies.mapping.matching import Vocabulary

Scores = dict[str, bool | float | None]


@dataclass(frozen=True, slots=True)
class Case:
    """One query and its answers, as a metric sees them. All text is normalised.

    Attributes:
        answers: The best first.
        gold: The right label.
        vocabulary: The prompt's labels, and the rule by which an answer matches one.
        valid: Every true label, in domains where a world can have several.
        distance: From the best answer's point to the gold one, if the answer has a point.
        penalty: The distance of an answer that has none. It is None on grids.
        has_three_answers: Whether the model gives enough answers for a Top-3.
        true_world: Where the query's item lies before any transform.
        concepts: For each label, what the domain itself calls it.
    """

    answers: Sequence[str]
    gold: str
    vocabulary: Vocabulary
    valid: Sequence[str] | None
    distance: float | None
    penalty: float | None
    has_three_answers: bool
    true_world: World
    concepts: Mapping[str, str]

    @property
    def best(self) -> str:
        """The first answer."""
        return self.answers[0]


class Metric(Option, ABC):
    """Scores the answers to one query."""

    # Whether a run lists pair accuracy, which takes all of a prompt's queries, among its metrics.
    lists_pair_accuracy: ClassVar[bool] = False

    @property
    def checksum(self) -> str | None:
        """Of any data that it scores by."""
        return None

    def notes(self) -> list[str]:
        """What a reader should know about that data."""
        return []

    def check(self, domain: Domain) -> None:
        """Raise `Refused` if the metric means nothing in this domain."""

    @abstractmethod
    def score(self, case: Case) -> Scores:
        """Each score by its name."""


@hashed_as("grounding.mapping.metrics.Exact")
@dataclass(frozen=True)
class Exact(Metric):
    """Whether an answer equals the gold label."""

    def score(self, case: Case) -> Scores:
        return {
            "exact_top1": case.best == case.gold,
            "exact_top3": case.gold in case.answers[:3] if case.has_three_answers else None,
        }


@hashed_as("grounding.mapping.metrics.Substring")
@dataclass(frozen=True)
class Substring(Metric):
    """The rule is lenient, so the exact Top-1 always comes with it."""

    def score(self, case: Case) -> Scores:
        hits = [case.vocabulary.matches(answer, case.gold) for answer in case.answers[:3]]
        scores: Scores = {
            "top1": hits[0],
            "top3": any(hits) if case.has_three_answers else None,
            "exact_top1": case.best == case.gold,
        }
        if case.valid is not None:
            scores["any_valid"] = any(case.vocabulary.matches(case.best, v) for v in case.valid)
        return scores


@hashed_as("grounding.mapping.metrics.Distance")
@dataclass(frozen=True)
class Distance(Metric):
    """How far the best answer's point is from the gold one."""

    def check(self, domain: Domain) -> None:
        if not isinstance(domain, PointDomain):
            raise Refused(
                f"Labels of domain={domain.title} are regions, not points, so there is no "
                "distance between them. Use metric=paper, substring or exact."
            )

    def score(self, case: Case) -> Scores:
        return {
            "in_domain": case.best in case.vocabulary.labels,
            "distance": case.penalty if case.distance is None else case.distance,
            "distance_in_domain": case.distance,
        }


@hashed_as("grounding.mapping.metrics.Paper")
@dataclass(frozen=True)
class Paper(Metric):
    """All that the paper reports: substring and exact matches, and distance."""

    lists_pair_accuracy = True

    def score(self, case: Case) -> Scores:
        return Substring().score(case) | Exact().score(case) | Distance().score(case)
