"""What the two vision studies share: photos in splits, and the attention that falls on boxes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from grounding.errors import require
from grounding.runs.digests import shuffled
from grounding.runs.measures import Measures
from grounding.runs.options import Record
from grounding.runs.statistics import Floats, Interval, mean_of
from grounding.spaces.files.loaded import Loaded
from grounding.studies.thesis.base import DataStudy
from grounding.studies.thesis.datasets.base import Pair, Photo, Words
from grounding.studies.thesis.datasets.photos import SPLITS
from grounding.studies.thesis.training.settings import require_positive
from grounding.studies.thesis.training.vocabulary import UNKNOWN, WordVocabulary
from grounding.studies.thesis.vision.boxes import area, coverage
from grounding.studies.thesis.vision.features import Resnet
from grounding.text.sentences import note, say


@dataclass(frozen=True, kw_only=True)
class VisionStudy(DataStudy[Sequence[Photo]]):
    """A study that trains a network to put photos into words.

    Attributes:
        features: The ResNet that turns photos into vectors.
        limit: About how many photos to keep, with each split cut in proportion. None keeps all.
        min_count: A word that is rarer than this in training counts as unknown.
        beam: The width of beam search.
    """

    features: Resnet
    limit: int | None = None
    min_count: int = 1
    beam: int = 5

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.limit is None or self.limit >= 3, "limit must be 3 or more, or null for all.")
        require_positive(self, "min_count", "beam")

    def load(self) -> Loaded[Sequence[Photo]]:
        """The photos, cut to `limit`, with a note of how many each split has."""
        loaded = self.data.photos()
        photos, notes = loaded.content, list(loaded.notes)
        if self.limit is not None and self.limit < len(photos):
            kept: set[str] = set()
            for split in SPLITS:
                ids = shuffled([photo.id for photo in photos if photo.split == split])
                kept.update(ids[: max(1, self.limit * len(ids) // len(photos))])
            notes.append(
                note("datasets.limit", limit=self.limit, kept=len(kept), total=len(photos))
            )
            photos = [photo for photo in photos if photo.id in kept]
        sizes = Counter(photo.split for photo in photos)
        notes.append(note("datasets.splits", **{split: sizes[split] for split in SPLITS}))
        return replace(loaded, content=photos, notes=notes)

    def require_some(self, what: str, having: Sequence[Photo]) -> None:
        """Check that the photos `having` what the study needs include training and test ones."""
        for split in ("train", "test"):
            require(
                any(photo.split == split for photo in having),
                f"data={self.data.title} has no {what} in its {split} split, and this study "
                "needs some. Give more images, or other data.",
            )

    def vocabulary(self, sentences: Sequence[Words]) -> WordVocabulary:
        """The words that occur at least `min_count` times in the training sentences."""
        vocabulary = WordVocabulary(sentences, self.min_count)
        require(len(vocabulary) > UNKNOWN + 1, "Every word is too rare to learn. Lower min_count.")
        return vocabulary


def naming_steps(pair: Pair) -> tuple[int, int]:
    """Where the target and the landmark are named: at the last word of each, its head noun."""
    return len(pair.triple.target.split()) - 1, len(pair.words) - 1


def as_shares(attention: Floats) -> Floats:
    """Each step's attention on some of the sources, scaled to a sum of 1."""
    return np.asarray(attention / attention.sum(axis=1, keepdims=True))


def attention_on_boxes(pair: Pair, attention: Floats) -> Record:
    """The share of the attention on the 49 cells that falls inside each box, at each name.

    `attention` has the shape (steps, sources), and the cells are its first sources. In the result,
    ["target"]["landmark"] is the share on the target's box as the landmark is named, and
    ["target"]["even"] is the share that it would get if attention were spread evenly.
    """
    at_target, at_landmark = as_shares(attention[list(naming_steps(pair)), :49])
    return {
        role: {
            "target": float(at_target @ coverage(box)),
            "landmark": float(at_landmark @ coverage(box)),
            "even": area(box),
        }
        for role, box in (("target", pair.target_box), ("landmark", pair.landmark_box))
    }


def tabulate_box_attention(
    pairs: Sequence[Record], photos: Sequence[str], model: str, shows: Sequence[str] = ()
) -> tuple[dict[str, Interval], Measures]:
    """Metrics and a table, from each pair's `attention_on_boxes` and the id of its photo."""
    table = Measures(
        "The share of visual attention on each thing, at the word that names it",
        "Model and thing",
        shows,
        note=say("training.box_attention_table"),
    )
    metrics = {}
    for role, other in (("target", "landmark"), ("landmark", "target")):
        row, shares = f"{model}: {role}", [pair[role] for pair in pairs]
        for column, key in (("At its word", role), ("At the other's", other), ("If even", "even")):
            table.add(row, column, mean_of([share[key] for share in shares], photos)["value"])
        metrics[f"reach_{role}"] = gain = mean_of([s[role] - s[other] for s in shares], photos)
        table.add(row, "Gain at its word", gain)
    return metrics, table
