"""Which relations can stand in for each other, as far as a language model can tell?"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from grounding.errors import require
from grounding.models.local.causal import Causal
from grounding.runs.ids import hashed_as
from grounding.runs.statistics import Floats
from grounding.spaces.files.loaded import Loaded
from grounding.studies.thesis.base import Findings, ScoringStudy
from grounding.studies.thesis.datasets.base import Words
from grounding.studies.thesis.datasets.lexicon import find_relation
from grounding.studies.thesis.pvectors.geometry import cluster, normalise
from grounding.studies.thesis.pvectors.tables import tabulate
from grounding.studies.thesis.training.settings import require_positive
from grounding.studies.thesis.training.trainer import SentenceScorer, Trainer
from grounding.studies.thesis.training.vocabulary import WordVocabulary
from grounding.text.sentences import note

Context = tuple[Words, Words]  # The words before a relation, and those after it.

_UNITS = 300
_CLUSTERS = 30
_THESIS_SIZE = 5_000_000  # About as many descriptions as Visual Genome has.
_VALIDATION_SHARE = 0.05


@hashed_as("grounding.studies.pvectors.study.Pvectors")
@dataclass(frozen=True, kw_only=True)
class Pvectors(ScoringStudy[Sequence[Words]]):
    """Study 4: describe each relation by how well it fits the sentences of every other.

    The held-out sentences that have one relation are that relation's bin.

    Attributes:
        holdout: The share of the sentences that is scored, and not trained on.
        min_sentences: The smallest bin that is kept. None scales the thesis's 100 to the corpus.
        limit: The most sentences of a bin that are scored. None scores all.
        clusters: The number of clusters. None gives half the number of relations, and at most 30.
    """

    holdout: float = 0.1
    min_sentences: int | None = None
    limit: int | None = 100
    clusters: int | None = None

    methods_writer = "pvectors"
    methods_data: ClassVar = {"usual_units": _UNITS}
    can_rehearse = True
    presenter = "grounding.studies.thesis.presenters.PvectorsPresenter"

    def __post_init__(self) -> None:
        super().__post_init__()
        require(
            0 < self.holdout < 1 or (self.holdout == 1 and isinstance(self.model, Causal)),
            "holdout is a share above 0 and below 1. A pretrained model may have 1.",
        )
        require_positive(self, "min_sentences", "limit", "clusters")

    def load(self) -> Loaded[Sequence[Words]]:
        return self.data.descriptions()

    def investigate(self, content: Sequence[Words], lab: Trainer) -> Findings:
        from grounding.studies.thesis.pvectors.figures import heat_map

        mixed = [content[i] for i in np.random.default_rng(self.seed).permutation(len(content))]
        cut, scale = round(self.holdout * len(mixed)), len(content) / _THESIS_SIZE
        least = self.min_sentences or min(100, max(2, round(100 * scale)))
        bins = _bins(mixed[:cut], least)
        require(
            len(bins) >= 3,
            f"Only {len(bins)} relations occur in {least} held-out sentences, and 3 are needed. "
            "Raise holdout, lower min_sentences, or give more descriptions.",
        )
        names, count = list(bins), self.clusters or min(_CLUSTERS, len(bins) // 2)
        require(count <= len(names), f"clusters is {count}, but there are {len(names)} relations.")
        kept = {name: contexts[: self.limit] for name, contexts in bins.items()}
        perplexities = perplexity_matrix(kept, self._scorer(mixed[cut:], scale, lab))
        lab.runtime.end_rehearsal()
        matrix = normalise(perplexities)
        vectors = dict(zip(names, matrix, strict=True))
        groups = cluster(vectors, count, self.seed)
        metrics, tables = tabulate(vectors, groups, self.model.title)
        items = [
            {
                "id": name,
                "sentences": len(kept[name]),
                "cluster": next(n for n, group in enumerate(groups, 1) if name in group),
                "perplexities": dict(zip(names, perplexities[row].tolist(), strict=True)),
                "vector": matrix[row].tolist(),
            }
            for row, name in enumerate(names)
        ]
        notes: list[str] = [note("training.pvectors.smallest_bin", sentences=least)]
        if any(len(kept[name]) < len(bins[name]) for name in names):
            notes.append(note("training.pvectors.limit", limit=self.limit))
        return Findings(items, metrics, tables, {"vectors": heat_map(matrix, names, groups)}, notes)

    def _scorer(self, sentences: Sequence[Words], scale: float, trainer: Trainer) -> SentenceScorer:
        if isinstance(self.model, Causal):
            return trainer.pretrained_scorer(self.model)
        cut = math.ceil(_VALIDATION_SHARE * len(sentences))
        require(len(sentences) > cut, "No sentences are left to train on. Lower holdout.")
        # Two at the least, so that the network meets unknown words in training.
        vocabulary = WordVocabulary(sentences[cut:], min_count=max(2, round(100 * scale)))
        units, corpus = self.model.units or _UNITS, Counter(sentences[cut:])
        return trainer.lstm_scorer("pvectors", units, vocabulary, corpus, sentences[:cut])


def _bins(sentences: Sequence[Words], least: int) -> dict[str, list[Context]]:
    bins: dict[str, list[Context]] = {}
    for words in sentences:
        if span := find_relation(words):
            start, end = span
            bins.setdefault(" ".join(words[start:end]), []).append((words[:start], words[end:]))
    return {name: bins[name] for name in sorted(bins) if len(bins[name]) >= least}


def perplexity_matrix(bins: Mapping[str, Sequence[Context]], score: SentenceScorer) -> Floats:
    """Entry i, j: the perplexity per word, the end included, of bin j with relation i put in."""
    sentences = [
        (*before, *relation.split(), *after)
        for relation in bins
        for contexts in bins.values()
        for before, after in contexts
    ]
    starts = np.cumsum([0, *map(len, bins.values())])[:-1]
    logprobs = np.reshape(score(sentences), (len(bins), -1))
    lengths = np.reshape([len(sentence) + 1 for sentence in sentences], (len(bins), -1))
    loss = -np.add.reduceat(logprobs, starts, axis=1) / np.add.reduceat(lengths, starts, axis=1)
    matrix: Floats = np.exp(loss)
    return matrix
