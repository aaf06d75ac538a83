"""The features that a frozen ResNet gives for photos and for crops of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from PIL.Image import Image

from grounding.errors import require
from grounding.models.hub import Checkpoint, locate
from grounding.models.ranks.devices import one_device
from grounding.runs.digests import digest
from grounding.runs.ids import hashed_as
from grounding.runs.options import Option
from grounding.runs.study import Runtime
from grounding.studies.thesis.datasets.base import Box, Photo
from grounding.studies.thesis.datasets.photos import open_image
from grounding.studies.thesis.training.examples import Columns, Examples
from grounding.studies.thesis.vision.store import Float16Array, stored_rows

NumberedBoxes = Sequence[tuple[int, Box]]  # Each with the number of its photo.

_SIDE = 224  # ResNet-50 makes a 7×7 grid of it.


@dataclass(frozen=True, kw_only=True)
class VisionModel(Option):
    """A pretrained network, by its name on the Hugging Face Hub or by its folder."""

    name: str
    revision: str | None = None

    reads_files = True

    @cached_property
    def checkpoint(self) -> Checkpoint:
        """Where its weights are, and their exact revision."""
        return locate(self.name, self.revision)


@hashed_as("grounding.vision.features.Resnet")
@dataclass(frozen=True, kw_only=True)
class Resnet(VisionModel):
    """A frozen ResNet. Crops are scaled to `crop_side` pixels each way."""

    name: str = "microsoft/resnet-50"
    crop_side: int = 112

    def __post_init__(self) -> None:
        require(self.crop_side >= 32, "features.crop_side must be 32 pixels or more.")

    def grids(self, photos: Sequence[Photo], runtime: Runtime) -> Float16Array:
        """Of shape (photos, 50, channels): the grid's mean, and then its 49 cells, row by row."""

        def squeezed(row: int) -> Image:
            # Not cropped, so that the cells line up with boxes.
            return open_image(photos[row]).resize((_SIDE, _SIDE))

        inputs = [(photo.checksum, photo.upright) for photo in photos]
        return self._stored("grids", inputs, squeezed, runtime)

    def crops(self, crops: Sequence[tuple[Photo, Box]], runtime: Runtime) -> Float16Array:
        """The mean features of each box, of shape (crops, channels)."""
        by_checksum = {photo.checksum: photo for photo, _ in crops}
        opened = lru_cache(maxsize=1)(lambda checksum: open_image(by_checksum[checksum]))

        def cropped(row: int) -> Image:
            photo, (left, top, right, bottom) = crops[row]
            image = opened(photo.checksum)
            box = left * image.width, top * image.height, right * image.width, bottom * image.height
            return image.resize((self.crop_side, self.crop_side), box=box)

        inputs = [(photo.checksum, photo.upright, box, self.crop_side) for photo, box in crops]
        return self._stored("crops", inputs, cropped, runtime)

    def _stored(
        self, kind: str, inputs: Sequence[object], image: Callable[[int], Image], runtime: Runtime
    ) -> Float16Array:
        def compute(rows: range) -> Float16Array:
            from grounding.studies.thesis.vision.networks import run_resnet

            images, device = [image(row) for row in rows], one_device(runtime.devices)
            return run_resnet(self.checkpoint, images, device, with_cells=kind == "grids")

        key = digest([kind, self.checkpoint.revision, inputs])[:32]
        return stored_rows(runtime, key, len(inputs), compute, f"Features of {kind}")


class ImageFeatures:
    """The features of some photos, on the disk. Only a minibatch's rows are ever read."""

    def __init__(
        self, photos: Sequence[Photo], resnet: Resnet, runtime: Runtime, crops: NumberedBoxes = ()
    ) -> None:
        images = [(photo.checksum, photo.upright) for photo in photos]
        cropping = (resnet.crop_side, crops) if crops else ()
        self._checksum = digest([resnet.checkpoint.revision, images, cropping])
        boxes = [(photos[number], box) for number, box in crops]
        self._crops = resnet.crops(boxes, runtime) if crops else None
        self._grids = resnet.grids(photos, runtime)
        self.channels: int = self._grids.shape[-1]

    def examples(self, columns: Columns, with_cells: bool) -> Examples:
        """Examples whose columns "photo" and "crops" hold the numbers of photos and of crops.

        A minibatch gains "grid", with a row for each distinct photo in it, and "photo" then points
        into that. Without cells, a grid has only its mean. "crops" becomes their features.
        """

        def fetch(batch: Columns) -> Columns:
            photos, places = np.unique(batch["photo"], return_inverse=True)
            fetched = batch | {"photo": places}
            fetched["grid"] = self._grids[photos] if with_cells else self._grids[photos, :1]
            if self._crops is not None:
                fetched["crops"] = self._crops[batch["crops"]]
            return fetched

        return Examples(columns, fetch, self._checksum, together="photo")
