"""Checking photos and boxes as a reader finds them, and naming those that cannot be used."""

import hashlib
import io
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from pathlib import Path

from PIL import Image, ImageOps
from tqdm.auto import tqdm

from grounding.errors import require
from grounding.runs.digests import digest, uniforms
from grounding.runs.facts import DataSize
from grounding.spaces.files.loaded import Loaded, Problems
from grounding.studies.thesis.datasets.base import Box, Pair, Photo, Triple
from grounding.studies.thesis.datasets.lexicon import words_of
from grounding.text.sentences import note, say

IMAGE_ENDINGS = (".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff")
SPLITS = ("train", "val", "test")

Size = tuple[float, float]  # Width and height.

# Pillow reports some damage as a SyntaxError.
_BROKEN = (OSError, ValueError, SyntaxError, Image.DecompressionBombError)


class PhotoChecker:
    """Checks pairs as a reader finds them, then the photos, and keeps the `problems` of both."""

    def __init__(self, problems: Problems | None = None) -> None:
        self.problems = problems or Problems()

    def pair(
        self, name: str, texts: Iterable[str], boxes: Iterable[Sequence[float]], size: Size
    ) -> list[Pair]:
        """No pair or one, from boxes in the units of `size`."""
        triple = Triple(*(" ".join(words_of(text)) for text in texts))
        label = f"{name} ({' '.join(triple)})"
        if not all(triple) or min(size) <= 0:
            self.problems.add(say("datasets.problems.incomplete_pair"), label)
            return []
        scaled = [[value / size[i % 2] for i, value in enumerate(box)] for box in boxes]
        target, landmark = clipped = [_clip(box) for box in scaled]
        if any(right <= left or bottom <= top for left, top, right, bottom in clipped):
            self.problems.add(say("datasets.problems.empty_box"), label)
            return []
        if any(not 0 <= value <= 1 for box in scaled for value in box):
            self.problems.add(say("datasets.problems.cut_box"), label)
        return [Pair(triple, target, landmark)]

    def load(self, photos: Sequence[Photo], origin: str, *notes: str) -> Loaded[Sequence[Photo]]:
        """Keep the photos whose images open, each with its checksum and a split."""
        with ThreadPoolExecutor() as pool:
            checked = pool.map(_check, (photo.source for photo in photos))
            sums = list(tqdm(checked, "Checking images", len(photos), leave=False, delay=2))
        kept = []
        for photo, (checksum, is_clipped) in zip(photos, sums, strict=True):
            if is_clipped:
                self.problems.add(say("datasets.problems.clipped_image"), photo.id)
            if checksum in ("missing", "broken"):
                self.problems.add(say(f"datasets.problems.{checksum}_image"), photo.id)
            else:
                # By content, so that two copies of an image cannot land on both sides.
                kept.append(replace(photo, checksum=checksum, split=photo.split or _draw(checksum)))
        require(kept, " ".join([f"{origin} has no usable image.", *self.problems.notes()]))
        kept.sort(key=lambda photo: photo.id)
        trained_on = {photo.checksum for photo in kept if photo.split == "train"}
        for index, photo in enumerate(kept):
            if photo.split != "train" and photo.checksum in trained_on:
                self.problems.add(say("datasets.problems.leaked_image"), photo.id)
                kept[index] = replace(photo, split="unused")
        checksum = digest([digest([p.checksum, p.split, p.captions, p.pairs]) for p in kept])
        drawn = [] if all(photo.split for photo in photos) else [note("datasets.split_drawn")]
        size = DataSize(count=len(kept), units="images")
        count = note("datasets.size", origin=origin, **size)
        return Loaded(kept, checksum, [count, *drawn, *notes], self.problems, size)


def open_image(photo: Photo) -> Image.Image:
    """The photo in RGB."""
    source = photo.source
    with Image.open(io.BytesIO(source) if isinstance(source, bytes) else source) as image:
        return (ImageOps.exif_transpose(image) if photo.upright else image).convert("RGB")


def size_of(photo: Photo) -> Size | None:
    """The size of the image in pixels, or None if it does not open."""
    try:
        return open_image(photo).size
    except _BROKEN:
        return None


def _clip(box: Sequence[float]) -> Box:
    left, top, right, bottom = (round(min(max(value, 0.0), 1.0), 4) for value in box)
    return left, top, right, bottom


def _draw(checksum: str) -> str:
    number = uniforms(1, "split", checksum)[0]
    return "train" if number < 0.8 else "val" if number < 0.9 else "test"


def _check(source: Path | bytes) -> tuple[str, bool]:
    """The image's checksum, or "missing" or "broken", and whether RGB cannot hold its values."""
    if isinstance(source, bytes):
        return hashlib.sha256(source).hexdigest(), False
    if not source.is_file():
        return "missing", False
    status = source.stat()
    return _check_once(source, status.st_size, status.st_mtime_ns)


@cache
def _check_once(path: Path, *_version: int) -> tuple[str, bool]:
    try:
        data = path.read_bytes()
        with Image.open(io.BytesIO(data)) as image:
            image.draft("L", (1, 1))  # Reads all of a JPEG, at a fraction of the work.
            image.load()
    except _BROKEN:
        return "broken", False
    return hashlib.sha256(data).hexdigest(), image.mode.startswith(("I", "F"))
