"""How much the captioner looks at the image for each part of speech, and around each relation."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

import numpy as np

from grounding.runs.measures import Measures
from grounding.runs.statistics import Floats, Interval, mean_of, single, spearman
from grounding.studies.thesis.base import PUBLISHED
from grounding.studies.thesis.datasets.base import Photo, Words
from grounding.studies.thesis.datasets.lexicon import RELATIONS
from grounding.studies.thesis.vision_study import as_shares
from grounding.text.sentences import say

_PUBLISHED_TAGS = PUBLISHED["attention"]["tags"]
_UNPUBLISHED = ("", "", "")
PARTS = ("Target", "Relation", "Landmark")


@dataclass(frozen=True)
class Caption:
    """A generated caption, with each word's part of speech and attention."""

    photo: Photo
    words: Words
    tags: Sequence[str]
    attention: Floats  # For each word, on the 49 cells and then on the sentinel.

    @property
    def visual(self) -> list[float]:
        """1 − β for each word."""
        return [float(weight) for weight in 1 - self.attention[:, -1]]

    @property
    def maps(self) -> Floats:
        """Each word's attention over the cells alone, of shape (words, 49)."""
        return as_shares(self.attention[:, :-1])


# For each of PARTS, the captions and the places in them.
Places = dict[str, list[tuple[Caption, int]]]


def by_tag(captions: Sequence[Caption]) -> tuple[dict[str, Interval], Measures]:
    """Metrics and a table of the visual attention for each part of speech."""
    table = Measures("Visual attention, 1 − β, by part of speech", "Tag", (), "points", ["Mean"])
    shares: dict[str, list[float]] = defaultdict(list)
    photos: dict[str, list[str]] = defaultdict(list)
    for caption in captions:
        for tag, share in zip(caption.tags, caption.visual, strict=True):
            shares[tag].append(share)
            photos[tag].append(caption.photo.id)
    means = {tag: mean_of(shares[tag], photos[tag]) for tag in (*_PUBLISHED_TAGS, "X")}
    for tag in means:
        count, mean, sd = _PUBLISHED_TAGS.get(tag, _UNPUBLISHED)
        if shares[tag]:
            table.add(tag, "Count", len(shares[tag]), count)
            table.add(tag, "Mean", means[tag], mean)
            table.add(tag, "SD", stdev(shares[tag]) if len(shares[tag]) > 1 else None, sd)
    ours = {tag: value for tag in _PUBLISHED_TAGS if (value := means[tag]["value"]) is not None}
    theirs = [float(_PUBLISHED_TAGS[tag][1]) for tag in ours]
    agreement = spearman(list(ours.values()), theirs) if len(ours) > 2 else None
    metrics = {"visual_noun": means["NOUN"], "visual_adp": means["ADP"]}
    return metrics | {"tag_order_correlation": single(agreement, len(ours))}, table


def around_relations(captions: Sequence[Caption]) -> dict[str, Places]:
    """Each relation word, with the nouns before it and after it; the commonest first."""
    found: dict[str, Places] = {}
    for caption in captions:
        nouns = [i for i, tag in enumerate(caption.tags) if tag == "NOUN"]
        nouns = [i for i in nouns if (caption.words[i],) not in RELATIONS]
        for place, word in enumerate(caption.words):
            sides = ([i for i in nouns if i < place], [place], [i for i in nouns if i > place])
            if (word,) in RELATIONS and all(sides):
                parts = found.setdefault(word, {part: [] for part in PARTS})
                for part, places in zip(PARTS, sides, strict=True):
                    parts[part] += [(caption, i) for i in places]
    return dict(sorted(found.items(), key=lambda pair: -len(pair[1]["Relation"])))


def mean_map(places: Sequence[tuple[Caption, int]]) -> Floats:
    """The mean attention over the 49 cells, for the words at these places."""
    mean: Floats = np.mean([caption.maps[place] for caption, place in places], axis=0)
    return mean


def by_relation(relations: Mapping[str, Places]) -> Measures:
    """A table of the visual attention at each relation word and at the nouns around it."""
    table = Measures(
        "Visual attention, 1 − β, around each relation",
        "Word",
        note=say("training.attention.relations_table"),
    )
    for word, parts in relations.items():
        table.add(word, "Count", len(parts["Relation"]))
        published = PUBLISHED["attention"]["relations"].get(word, _UNPUBLISHED)
        for part, figure in zip(PARTS, published, strict=True):
            table.add(word, part, fmean(c.visual[place] for c, place in parts[part]), figure)
        for part in PARTS:
            table.add(word, f"{part}'s spread", float(np.ptp(mean_map(parts[part]))))
    return table
