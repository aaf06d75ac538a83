"""The ten models, and what each of them is told about a pair of boxes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from grounding.errors import Refused
from grounding.runs.digests import uniforms
from grounding.runs.ids import hashed_as
from grounding.runs.options import Option
from grounding.runs.study import Runtime
from grounding.spaces.templates import GRID_SIDE
from grounding.studies.thesis.datasets.base import Box, Pair, Photo
from grounding.studies.thesis.training.examples import Examples
from grounding.studies.thesis.training.settings import require_positive
from grounding.studies.thesis.training.vocabulary import WordVocabulary
from grounding.studies.thesis.vision.boxes import masks, viske
from grounding.studies.thesis.vision.features import ImageFeatures, Resnet

_GEOMETRY = {"mask": masks, "viske": viske}


@hashed_as("grounding.studies.describe.study.Describer")
@dataclass(frozen=True, kw_only=True)
class Describer(Option):
    """The settings of one of study 6's models.

    Attributes:
        sees: "simple" has only the image's mean. "bu49" also attends to the 49 cells, and "td" to
            the two crops in a random order. "td_order" always gets the target's crop first.
        geometry: How the boxes' places are given, if at all: as two 7×7 masks, or as VisKE.
        units: The size of its LSTMs and its embedding.
    """

    sees: Literal["simple", "bu49", "td", "td_order"] = "td_order"
    geometry: Literal["none", "mask", "viske"] = "none"
    units: int = 128

    def __post_init__(self) -> None:
        require_positive(self, "units", group="model")
        if self.sees == "simple" and self.geometry != "none":
            raise Refused(
                "model=simple has no attention to weigh geometry with. Use bu49, td or td_order."
            )

    @property
    def title(self) -> str:
        return self.sees + ("" if self.geometry == "none" else f"+{self.geometry}")

    @property
    def sees_crops(self) -> bool:
        """Whether it is given the crops of the two boxes."""
        return self.sees in ("td", "td_order")

    @property
    def visual_sources(self) -> int:
        """How many visual vectors its attention weighs."""
        return 2 if self.sees_crops else GRID_SIDE**2


class PairInput(NamedTuple):
    """One pair of one photo, as the model gets it."""

    photo: Photo
    photo_number: int
    pair: Pair
    is_swapped: bool  # Whether the model is given the landmark first.

    @property
    def boxes(self) -> tuple[Box, Box]:
        """The two boxes, in the order in which the model gets them."""
        target, landmark = self.pair.target_box, self.pair.landmark_box
        return (landmark, target) if self.is_swapped else (target, landmark)


class DescriberInputs:
    """The `pairs` of some photos, with the `features` that one model needs of them."""

    def __init__(
        self, photos: Sequence[Photo], model: Describer, resnet: Resnet, runtime: Runtime, seed: int
    ) -> None:
        self.model = model
        self.pairs: list[PairInput] = []
        self._crop_rows: dict[tuple[int, Box], int] = {}
        for number, photo in enumerate(photos):
            for place, pair in enumerate(photo.pairs):
                is_swapped = model.sees == "td" and uniforms(1, seed, photo.id, place)[0] < 0.5
                self.pairs.append(PairInput(photo, number, pair, is_swapped))
                for box in (pair.target_box, pair.landmark_box):
                    self._crop_rows.setdefault((number, box), len(self._crop_rows))
        crops = list(self._crop_rows) if model.sees_crops else []
        self.features = ImageFeatures(photos, resnet, runtime, crops)

    def in_split(self, split: str) -> list[PairInput]:
        """The pairs of the photos in "train", "val" or "test"."""
        return [given for given in self.pairs if given.photo.split == split]

    def examples(self, pairs: Sequence[PairInput], vocabulary: WordVocabulary) -> Examples:
        """Some of the pairs with their true descriptions, as the model's network takes them."""
        columns = {
            "tokens": vocabulary.encode([given.pair.words for given in pairs]),
            "photo": np.array([given.photo_number for given in pairs]),
        }
        if self.model.sees_crops:
            columns["crops"] = np.array([self._rows_of_crops(given) for given in pairs])
        if measure := _GEOMETRY.get(self.model.geometry):
            columns["geometry"] = np.array([measure(*given.boxes) for given in pairs], np.float32)
        return self.features.examples(columns, with_cells=self.model.sees == "bu49")

    def _rows_of_crops(self, given: PairInput) -> list[int]:
        return [self._crop_rows[given.photo_number, box] for box in given.boxes]
