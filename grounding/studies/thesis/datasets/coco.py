"""COCO's captions. They have no pairs of boxes, so they serve `attention` only."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from grounding.runs.ids import hashed_as
from grounding.spaces.files.archives import reading, stream_list
from grounding.spaces.files.finding import Stored, existing, first_existing
from grounding.spaces.files.loaded import Loaded
from grounding.studies.thesis.datasets.base import Dataset, Photo, Words
from grounding.studies.thesis.datasets.lexicon import words_of
from grounding.studies.thesis.datasets.photos import PhotoChecker
from grounding.text.sentences import say

_PARTS = ("train2017", "train2014", "val2017", "val2014")
_ADVICE = "Fetch the 2017 images and captions from cocodataset.org, and unpack them in one folder."


@hashed_as("grounding.datasets.coco.Coco")
@dataclass(frozen=True, kw_only=True)
class Coco(Stored, Dataset):
    """`path` is the file of captions, and `images` their folder if it is not the usual one."""

    images: str | None = None

    def photos(self) -> Loaded[Sequence[Photo]]:
        names = [f"{top}annotations/captions_{p}.json" for p in _PARTS for top in ("coco/", "")]
        path = self._find(names, _ADVICE)
        checker, folder = PhotoChecker(), self._folder(path)
        with reading(path, "COCO captions"):
            files = {image["id"]: image["file_name"] for image in stream_list(path, "images")}
            captions: dict[object, list[Words]] = {number: [] for number in files}
            for note in stream_list(path, "annotations"):
                if (number := note["image_id"]) not in files:
                    checker.problems.add(say("datasets.problems.unlisted_image"), str(number))
                elif words := words_of(note["caption"] or ""):
                    captions[number].append(words)
            photos = [Photo(name, folder / name, "", captions[n]) for n, name in files.items()]
        return checker.load(photos, path.name)

    def _folder(self, path: Path) -> Path:
        if self.images:
            return existing(self.images, "data.images")
        part = path.name.partition(".")[0].removeprefix("captions_")
        above = (path.parent, path.resolve().parent.parent)
        places = [top / name for top in above for name in (part, f"images/{part}", "images")]
        return first_existing(places) or path.parent
