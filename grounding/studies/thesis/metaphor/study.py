"""Can a small network tell "bright idea" from "bright painting" by the words' vectors?"""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from grounding.errors import require
from grounding.models.local.pretrained import Pretrained
from grounding.runs.ids import hashed_as
from grounding.runs.options import Record
from grounding.spaces.files.loaded import Loaded, Problems
from grounding.spaces.files.word_vectors import Vector
from grounding.studies.thesis.base import DataStudy, Findings
from grounding.studies.thesis.datasets.base import Phrase
from grounding.studies.thesis.datasets.vectors import Vectors
from grounding.studies.thesis.metaphor.composition import Composition
from grounding.studies.thesis.metaphor.protocols import PhraseFold, Protocol
from grounding.studies.thesis.metaphor.tables import accuracies, extremes, rate
from grounding.studies.thesis.training.examples import Examples
from grounding.studies.thesis.training.trainer import Trainer
from grounding.text.sentences import note, say


@hashed_as("grounding.studies.metaphor.study.Metaphor")
@dataclass(frozen=True, kw_only=True)
class Metaphor(DataStudy[Sequence[Phrase]]):
    """Study 2: train a classifier of metaphors on frozen word vectors.

    Attributes:
        model: How two word vectors are composed.
        vectors: Where the word vectors come from, unless the data set brings its own.
        protocol: How the pairs are divided into training and test.
    """

    model: Composition
    vectors: Vectors
    protocol: Protocol

    methods_writer = "metaphor"
    methods_data: ClassVar = {"describe_checkpoint": Pretrained.description}
    can_rehearse = True
    presenter = "grounding.studies.thesis.presenters.MetaphorPresenter"

    @property
    def unused(self) -> frozenset[str]:
        return frozenset({"vectors"} if self._dataset_vectors() else ())

    def load(self) -> Loaded[Sequence[Phrase]]:
        return self.data.phrases()

    def investigate(self, content: Sequence[Phrase], lab: Trainer) -> Findings:
        from grounding.studies.thesis.metaphor.network import MetaphorClassifier

        words = {word for phrase in content for word in (phrase.adjective, phrase.noun)}
        vectors = self._dataset_vectors() or self.vectors.of(words)
        problems, phrases = Problems(), []
        for phrase in content:
            if phrase.adjective in vectors and phrase.noun in vectors:
                phrases.append(phrase)
            else:
                problems.add(say("datasets.problems.no_vector"), " ".join(phrase[:2]))
        require(phrases, f"{self.vectors.title} has vectors for no pair. Check vectors.path.")

        def build() -> MetaphorClassifier:
            size = len(vectors[phrases[0].noun])
            return MetaphorClassifier(size, self.model, self.training.dropout)

        folds, items = self.protocol.divide(phrases, self.seed), []
        for fold in folds:
            require(
                fold.train and fold.test,
                f"There are too few words for protocol={self.protocol.title}. Use another.",
            )
            train = _examples([phrases[i] for i in fold.train], vectors)
            classifier = lab.train(self.model.title, build, train)
            tested = classifier.probabilities(_examples([phrases[i] for i in fold.test], vectors))
            items += _items(phrases, fold, tested)
        lab.runtime.end_rehearsal()
        metrics = {"accuracy": rate(items, "correct"), "majority": rate(items, "majority")}
        vector_bytes = b"".join(word.encode() + vectors[word].tobytes() for word in sorted(vectors))
        tables = accuracies(items, self.model, self.protocol)
        majority = note("training.metaphor.majority", accuracy=metrics["majority"]["value"])
        found = Findings(items, metrics, tables, notes=[majority], problems=problems)
        found.inputs["vectors"] = hashlib.sha256(vector_bytes).hexdigest()
        if not self._dataset_vectors():
            figures = {"source": self.vectors.title, "are_embeddings": not self.vectors.path}
            found.notes.append(note("training.metaphor.vectors", **figures))
        # Several folds have several q, and a product with zeros is the same for every noun.
        if len(folds) == 1 and self.model.join != "mul":
            ranked = classifier.abstractness({p.noun: vectors[p.noun] for p in phrases})
            found.facts["abstractness"] = ranked
            found.tables.append(extremes(list(ranked), self.model))
        return found

    def _dataset_vectors(self) -> dict[str, Vector]:
        given = {} if self.vectors.path else self.data.word_vectors() or {}
        return {word: np.array(vector, dtype=np.float32) for word, vector in given.items()}


def _examples(phrases: Sequence[Phrase], vectors: Mapping[str, Vector]) -> Examples:
    adjectives = np.stack([vectors[phrase.adjective] for phrase in phrases])
    nouns = np.stack([vectors[phrase.noun] for phrase in phrases])
    labels = np.array([phrase.is_metaphor for phrase in phrases], dtype=np.float32)
    return Examples({"adjective": adjectives, "noun": nouns, "label": labels})


def _items(
    phrases: Sequence[Phrase], fold: PhraseFold, probabilities: Sequence[float]
) -> list[Record]:
    commoner = 2 * sum(phrases[i].is_metaphor for i in fold.train) >= len(fold.train)
    return [
        {
            "id": f"{fold.name}/{index}",
            "fold": fold.name,
            **phrases[index]._asdict(),
            "probability": probability,
            "correct": (probability > 0.5) == phrases[index].is_metaphor,
            "majority": commoner == phrases[index].is_metaphor,
        }
        for index, probability in zip(fold.test, probabilities, strict=True)
    ]
