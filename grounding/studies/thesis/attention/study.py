"""For which words does a captioner look at the image?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from grounding.models.local.pretrained import Pretrained
from grounding.runs.ids import hashed_as
from grounding.runs.measures import Measures
from grounding.runs.options import Option, Record
from grounding.runs.statistics import Interval, mean_of
from grounding.studies.thesis.attention import analysis
from grounding.studies.thesis.attention.quality import bleu_scores
from grounding.studies.thesis.attention.tagging import tagger
from grounding.studies.thesis.base import Findings
from grounding.studies.thesis.datasets.base import Photo, Words
from grounding.studies.thesis.training.settings import require_positive
from grounding.studies.thesis.training.trainer import Trainer
from grounding.studies.thesis.vision.features import ImageFeatures
from grounding.studies.thesis.vision_study import (
    VisionStudy,
    attention_on_boxes,
    tabulate_box_attention,
)
from grounding.text.sentences import note


@hashed_as("grounding.studies.attention.study.Sentinel")
@dataclass(frozen=True, kw_only=True)
class Sentinel(Option):
    """The settings of study 5's captioner."""

    units: int = 256

    def __post_init__(self) -> None:
        require_positive(self, "units", group="model")


@hashed_as("grounding.studies.attention.study.Attention")
@dataclass(frozen=True, kw_only=True)
class Attention(VisionStudy):
    """Study 5: train a captioner and a blind model, and see where the captioner attends."""

    model: Sentinel

    methods_writer = "attention"
    methods_data: ClassVar = {"describe_checkpoint": Pretrained.description}
    can_rehearse = True
    presenter = "grounding.studies.thesis.presenters.AttentionPresenter"

    def investigate(self, content: Sequence[Photo], lab: Trainer) -> Findings:
        from grounding.studies.thesis.attention import figures
        from grounding.studies.thesis.attention.trained import TrainedCaptioner

        tag = tagger()  # First, so that a missing extra does not cost a training.
        self.require_some("captions", [photo for photo in content if photo.captions])
        train, val, test = (_captions_in(split, content) for split in ("train", "val", "test"))
        vocabulary = self.vocabulary([words for _, words in train])
        features = ImageFeatures(content, self.features, lab.runtime)
        captioner = TrainedCaptioner(features, vocabulary, self.model.units, train, val, lab)
        blind = TrainedCaptioner(None, vocabulary, self.model.units, train, val, lab)
        lab.runtime.end_rehearsal()

        numbers = list(dict.fromkeys(number for number, _ in test))
        photos = [content[number] for number in numbers]
        generated = captioner.generate(numbers, self.beam)
        guess = blind.generate(numbers[:1], self.beam)[0]  # It is the same for every photo.
        metrics = bleu_scores(generated, [guess] * len(photos), [p.captions for p in photos])
        loss, blind_loss = captioner.losses(test), blind.losses(test)
        losses = {"loss": loss, "loss_blind": blind_loss, "loss_gain": blind_loss - loss}
        photo_of_word = [number for number, words in test for _ in range(len(words) + 1)]
        metrics |= {key: mean_of(values.tolist(), photo_of_word) for key, values in losses.items()}

        attention = captioner.attention(list(zip(numbers, generated, strict=True)))
        captions = list(map(analysis.Caption, photos, generated, map(tag, generated), attention))
        found = Findings([_item(c) for c in captions], metrics, [_against_blind(metrics)])
        found.inputs["features"] = self.features.checkpoint.revision
        found.add(*analysis.by_tag(captions))
        found.figures["words"] = figures.word_by_word(captions[:5])
        relations = analysis.around_relations(captions)
        found.tables.append(analysis.by_relation(relations))
        if relations:
            found.figures["relations"] = figures.around_relations(relations)
        if pairs := [(number, pair) for number in numbers for pair in content[number].pairs]:
            maps = captioner.attention([(number, pair.words) for number, pair in pairs])
            shares = list(map(attention_on_boxes, [pair for _, pair in pairs], maps))
            ids = [content[number].id for number, _ in pairs]
            found.add(*tabulate_box_attention(shares, ids, "sentinel"))

        found.notes.append(note("training.attention.blind_caption", words=guess))
        if not all((metrics[key]["low"] or 0.0) > 0 for key in ("bleu_gain", "loss_gain")):
            found.notes.append(note("training.attention.no_better_than_blind"))
        unknown = vocabulary.unknown_share(words for _, words in test)
        found.notes.append(note("training.attention.unknown_words", share=unknown))
        return found


def _captions_in(split: str, photos: Sequence[Photo]) -> list[tuple[int, Words]]:
    numbers = [number for number, photo in enumerate(photos) if photo.split == split]
    return [(number, words) for number in numbers for words in photos[number].captions]


def _against_blind(metrics: Mapping[str, Interval]) -> Measures:
    table = Measures("The captioner against a blind model, on held-out photos", "Measure")
    for row, key in (("BLEU-4", "bleu"), ("Loss per word", "loss")):
        for column, ending in (("Captioner", ""), ("Blind", "_blind"), ("Gain", "_gain")):
            table.add(row, column, metrics[key + ending])
    return table


def _item(caption: analysis.Caption) -> Record:
    return {
        "id": caption.photo.id,
        "caption": " ".join(caption.words),
        "references": [" ".join(words) for words in caption.photo.captions],
        "tags": list(caption.tags),
        "visual": caption.visual,
        "maps": caption.maps.round(4).tolist(),
    }
