"""Does telling a model where two things are help it to describe their relation?"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from grounding.models.local.pretrained import Pretrained
from grounding.runs.ids import hashed_as
from grounding.runs.measures import Measures
from grounding.runs.study import Runtime
from grounding.spaces.files.loaded import Loaded
from grounding.studies.thesis.base import Findings
from grounding.studies.thesis.datasets.base import Photo
from grounding.studies.thesis.datasets.user_data import loose_images
from grounding.studies.thesis.describe import detected
from grounding.studies.thesis.describe.inputs import Describer, DescriberInputs, PairInput
from grounding.studies.thesis.describe.tables import MODEL_KEYS, first_of_each_photo, tabulate
from grounding.studies.thesis.training.trainer import Trainer
from grounding.studies.thesis.vision.detection import Detr
from grounding.studies.thesis.vision_study import VisionStudy, tabulate_box_attention
from grounding.text.sentences import note, say

_MOST_DRAWN = 12


@hashed_as("grounding.studies.describe.study.Describe")
@dataclass(frozen=True, kw_only=True)
class Describe(VisionStudy):
    """Study 6: train a model to describe a pair of boxes, and measure its loss on other photos.

    Attributes:
        model: What the model sees, and how it is told where the boxes are.
        detector: Finds boxes, for the next two settings.
        boxes: "detected" also tests the model with the detector's boxes in place of the given ones.
        own_photos: A folder of photos with no boxes, for the trained model to describe.
    """

    model: Describer
    detector: Detr
    boxes: Literal["given", "detected"] = "given"
    own_photos: str | None = None

    methods_writer = "describe"
    methods_data: ClassVar = {"describe_checkpoint": Pretrained.description}
    can_rehearse = True
    presenter = "grounding.studies.thesis.presenters.DescribePresenter"

    @property
    def unused(self) -> frozenset[str]:
        return frozenset(() if self.boxes == "detected" or self.own_photos else {"detector"})

    def investigate(self, content: Sequence[Photo], lab: Trainer) -> Findings:
        from grounding.studies.thesis.describe.figures import described
        from grounding.studies.thesis.describe.trained import TrainedDescriber

        # These fail early, before features and training have cost their time.
        loose = loose_images(self.own_photos) if self.own_photos else None
        sums = {} if self.unused else {"detector": self.detector.checkpoint.revision}
        self.require_some("pairs of boxes", [photo for photo in content if photo.pairs])
        inputs, title = self._inputs(content, lab.runtime), self.model.title
        train, val, test = map(inputs.in_split, ("train", "val", "test"))
        vocabulary = self.vocabulary([given.pair.words for given in train])
        describer = TrainedDescriber(vocabulary, inputs, lab)
        photos = [photo for photo in content if photo.split == "test" and photo.pairs]
        things = self.detector.detect(photos, lab.runtime) if self.boxes == "detected" else []
        lab.runtime.end_rehearsal()

        items, texts = describer.score(inputs, test), describer.generate(inputs, test, self.beam)
        for item, text in zip(items, texts, strict=True):
            item["generated"] = text
        found = Findings(items, *tabulate(items, title))
        found.inputs = sums | {"features": self.features.checkpoint.revision}
        unknown = vocabulary.unknown_share(given.pair.words for given in test)
        sizes = {"train": len(train), "val": len(val), "test": len(test)}
        found.notes.append(note("training.describe.pairs", unknown=unknown, **sizes))
        drawn = first_of_each_photo(items)[:8]
        found.figures["descriptions"] = described([(test[n], texts[n]) for n in drawn])
        if self.model.sees != "simple":
            shares, ids = [item["reach"] for item in items], [item["photo"] for item in items]
            found.add(*tabulate_box_attention(shares, ids, title, MODEL_KEYS))
        if self.boxes == "detected":
            photos = list(map(detected.with_detected_boxes, photos, things))
            redrawn = self._inputs(photos, lab.runtime)
            found.add(*detected.compare(items, describer.score(redrawn, redrawn.pairs), title))
        if loose and (users := self._users_inputs(loose, lab.runtime, found)):
            texts = describer.generate(users, users.pairs, self.beam)
            descriptions = list(zip(users.pairs, texts, strict=True))
            found.tables.append(_users_table(descriptions, title))
            found.figures["own_photos"] = described(descriptions[:_MOST_DRAWN])
        return found

    def _inputs(self, photos: Sequence[Photo], runtime: Runtime) -> DescriberInputs:
        return DescriberInputs(photos, self.model, self.features, runtime, self.seed)

    def _users_inputs(
        self, loose: Loaded[Sequence[Photo]], runtime: Runtime, found: Findings
    ) -> DescriberInputs | None:
        """The pairs that the detector finds in `own_photos`, if any. Problems go into `found`."""
        things = self.detector.detect(loose.content, runtime)
        photos = list(map(detected.with_detected_pairs, loose.content, things))
        found.inputs["own_photos"] = loose.checksum
        found.problems.named |= {f"own_photos. {k}": v for k, v in loose.problems.named.items()}
        for photo in photos:
            if not photo.pairs:
                found.problems.add(say("datasets.problems.nothing_detected"), photo.id)
        return self._inputs(photos, runtime) if any(photo.pairs for photo in photos) else None


def _users_table(descriptions: Sequence[tuple[PairInput, str]], model: str) -> Measures:
    table = Measures("Your photos", "Pair", MODEL_KEYS)
    for number, (given, text) in enumerate(descriptions, 1):
        target, _, landmark = given.pair.triple
        table.add(f"{number}. {given.photo.id}: {target} and {landmark}", model, text)
    return table
