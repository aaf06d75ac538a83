"""Boxes from DETR, for photos that nobody has drawn boxes on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PIL.Image import Image

from grounding.errors import require
from grounding.models.ranks.devices import one_device
from grounding.runs.digests import digest
from grounding.runs.ids import hashed_as
from grounding.runs.study import Runtime
from grounding.studies.thesis.datasets.base import Box, Photo
from grounding.studies.thesis.datasets.photos import open_image
from grounding.studies.thesis.vision.boxes import area
from grounding.studies.thesis.vision.features import VisionModel
from grounding.studies.thesis.vision.store import Float16Array, stored_rows


class Detection(NamedTuple):
    """One thing in a photo: its class, that class's probability, and where it is."""

    label: str
    score: float
    box: Box


@hashed_as("grounding.vision.detection.Detr")
@dataclass(frozen=True, kw_only=True)
class Detr(VisionModel):
    """A DETR. Photos are scaled to a shorter side of `side` pixels, or a longer of twice that."""

    name: str = "facebook/detr-resnet-50"
    side: int = 480
    threshold: float = 0.7

    def __post_init__(self) -> None:
        require(self.side >= 32, "detector.side must be 32 pixels or more.")
        require(0 <= self.threshold < 1, "detector.threshold must be at least 0 and below 1.")

    def detect(self, photos: Sequence[Photo], runtime: Runtime) -> list[list[Detection]]:
        """For each photo, the things that reach the threshold, the surest first."""
        config = self.checkpoint.read("config.json")
        require(config.get("model_type") == "detr", f"detector.name={self.name} is not a DETR.")
        inputs = [(photo.checksum, photo.upright) for photo in photos]
        key = digest(["boxes", self.checkpoint.revision, self.side, inputs])[:32]

        def compute(rows: range) -> Float16Array:
            from grounding.studies.thesis.vision.networks import run_detr

            images = [self._scaled(photos[row]) for row in rows]
            device = one_device(runtime.devices)
            return np.stack([run_detr(self.checkpoint, config, image, device) for image in images])

        found = []
        for queries in stored_rows(runtime, key, len(photos), compute, "Detecting", batch=4):
            things = [
                Detection(config["id2label"][str(int(label))], score, (left, top, right, bottom))
                for label, score, left, top, right, bottom in queries.tolist()
            ]
            sure = [thing for thing in things if thing.score >= self.threshold and area(thing.box)]
            found.append(sorted(sure, key=lambda thing: -thing.score))
        return found

    def _scaled(self, photo: Photo) -> Image:
        image = open_image(photo)
        scale = self.side / max(min(image.size), max(image.size) / 2)
        return image.resize((round(image.width * scale) or 1, round(image.height * scale) or 1))
