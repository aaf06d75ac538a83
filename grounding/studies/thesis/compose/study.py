"""Does a language model that is told a location learn what and, or and not do to templates?"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from grounding.errors import require
from grounding.runs.facts import Facts
from grounding.runs.ids import hashed_as
from grounding.runs.options import Record
from grounding.runs.statistics import Floats, Interval, mean_of, spearman
from grounding.spaces.files.loaded import Loaded
from grounding.spaces.templates import CELLS, Templates
from grounding.studies.thesis.base import DataStudy, Findings
from grounding.studies.thesis.compose import corpus
from grounding.studies.thesis.compose.corpus import FRAMES, KINDS, Composed
from grounding.studies.thesis.compose.tables import by_kind, by_share_held_out
from grounding.studies.thesis.datasets.base import Words
from grounding.studies.thesis.training.examples import Examples
from grounding.studies.thesis.training.settings import Lstm
from grounding.studies.thesis.training.trainer import Trainer
from grounding.studies.thesis.training.vocabulary import WordVocabulary
from grounding.text.sentences import note

_UNITS = 15


@hashed_as("grounding.studies.compose.study.Compose")
@dataclass(frozen=True, kw_only=True)
class Compose(DataStudy[Templates]):
    """Study 1: train an LSTM on phrases said of cells, and compare what it learns with templates.

    Attributes:
        model: The LSTM's size.
        distractors: Whether each sentence stands in five frames, such as "it is … the box".
        holdout: The share of the AND and of the OR phrases that is kept out of training.
    """

    model: Lstm
    distractors: bool = False
    holdout: float = 0.0

    methods_writer = "compose"
    methods_data: ClassVar = {"usual_units": _UNITS}
    can_rehearse = True
    presenter = "grounding.studies.thesis.presenters.ComposePresenter"

    def __post_init__(self) -> None:
        super().__post_init__()
        require(0 <= self.holdout < 1, "holdout is a share: at least 0 and below 1, such as 0.2.")

    @property
    def protocol_version(self) -> int:  # type: ignore[override]
        """With distractors, version 1 put each sentence in one frame, drawn at random."""
        return 2 if self.distractors else 1

    def load(self) -> Loaded[Templates]:
        return self.data.templates()

    def investigate(self, content: Templates, lab: Trainer) -> Findings:
        from grounding.studies.thesis.compose.figures import learned_templates
        from grounding.studies.thesis.training.lstm import LanguageLstm

        phrases = corpus.compose(content)
        removed = corpus.hold_out(phrases, self.holdout, self.seed)
        frames = range(len(FRAMES) if self.distractors else 1)
        sentences = corpus.make_corpus([p for p in phrases if p.text not in removed], len(frames))
        vocabulary = WordVocabulary(phrase.framed(frame) for phrase in phrases for frame in frames)

        def build() -> LanguageLstm:
            units, dropout = self.model.units or _UNITS, self.training.dropout
            return LanguageLstm(len(vocabulary), units, len(CELLS), dropout)

        asked = [(phrase, frame) for frame in frames for phrase in phrases]
        located = [(p.framed(frame), cell) for p, frame in asked for cell in range(len(CELLS))]
        questions = _examples(located, vocabulary)
        network = lab.train("compose", build, _examples(sentences, vocabulary))
        lab.runtime.end_rehearsal()
        by_cell = (len(asked), len(CELLS))
        learned = np.reshape(network.sentence_logprobs(questions), by_cell)
        control = np.reshape(lab.untrained(build).sentence_logprobs(questions), by_cell)
        items = [
            _item(phrase, frame, phrase.text in removed, learned[row], control[row])
            for row, (phrase, frame) in enumerate(asked)
        ]
        metrics = self._metrics(items)
        notes: list[str] = [note("training.compose.corpus", sentences=len(sentences))]
        if unsaid := sum(not any(phrase.copies) for phrase in phrases):
            notes.append(note("training.compose.unsaid", phrases=unsaid))
        table = by_share_held_out(metrics, self.holdout) if self.holdout else by_kind(metrics)
        figures = {"templates": learned_templates(items)}
        facts = Facts(protocol_varies_with=["distractors"])  # So both variants share a table.
        return Findings(items, metrics, [table], figures, notes, facts=facts)

    def _metrics(self, items: Sequence[Record]) -> dict[str, Interval]:
        bare = [item for item in items if item["frame"] == 0]
        parts = {"all": bare} | {k: [item for item in bare if item["kind"] == k] for k in KINDS}
        if self.distractors:
            parts["framed"] = list(items)
        metrics = {f"spearman_{name}": _mean(part, "spearman") for name, part in parts.items()}
        metrics |= {f"untrained_{name}": _mean(part, "untrained") for name, part in parts.items()}
        if not self.holdout:
            return metrics
        for kind in ("and", "or"):
            seen = [item for item in parts[kind] if item["in_corpus"]]
            unseen = [item for item in parts[kind] if item["held_out"]]
            mirrors = {_unit(item) for item in seen}
            unmirrored = [item for item in unseen if _unit(item) not in mirrors]
            for name, part in (("seen", seen), ("unseen", unseen), ("unmirrored", unmirrored)):
                metrics[f"spearman_{kind}_{name}"] = _mean(part, "spearman")
        return metrics


def _examples(located: Sequence[tuple[Words, int]], vocabulary: WordVocabulary) -> Examples:
    sentences, cells = zip(*located, strict=True)
    context = np.eye(len(CELLS), dtype=np.float32)[list(cells)]
    return Examples({"tokens": vocabulary.encode(sentences), "context": context})


def _item(phrase: Composed, frame: int, held_out: bool, learned: Floats, control: Floats) -> Record:
    return {
        "id": " ".join(phrase.framed(frame)),
        "phrase": phrase.text,
        "kind": phrase.kind,
        "frame": frame,
        "held_out": held_out,
        "in_corpus": not held_out and any(phrase.copies),
        "spearman": spearman(learned, phrase.scores),
        "untrained": spearman(control, phrase.scores),
        "template": phrase.scores.tolist(),
        "logprobs": learned.tolist(),
    }


def _unit(item: Record) -> str:
    """A phrase and its mirror, "a and b" and "b and a", have one template."""
    return " ".join(sorted(item["phrase"].split()))


def _mean(items: Sequence[Record], key: str) -> Interval:
    mean = mean_of([item[key] for item in items], map(_unit, items))
    if mean["low"] is not None and mean["high"] is not None:
        mean["low"], mean["high"] = max(mean["low"], -1.0), min(mean["high"], 1.0)
    return mean
