"""Flickr30k Entities: captions whose phrases are tied to boxes."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from grounding.runs.ids import hashed_as
from grounding.spaces.files.archives import reading
from grounding.spaces.files.finding import Stored, first_existing
from grounding.spaces.files.json_tables import json_lines
from grounding.spaces.files.loaded import Loaded, Problems
from grounding.studies.thesis.datasets.base import Dataset, Pair, Photo
from grounding.studies.thesis.datasets.lexicon import words_of
from grounding.studies.thesis.datasets.photos import SPLITS, PhotoChecker
from grounding.text.sentences import say

_PHRASE = re.compile(r"\[/EN#(\d+)\S* ([^\]]*)\]")
_JOINS_CLAUSES = {"and", "or", "but", "as", "while", "whilst"}
_ADVICE = (
    "Fetch the Flickr30k images and the annotations of github.com/BryanPlummer/flickr30k_entities, "
    "and keep images/ beside Sentences/ and Annotations/."
)


@hashed_as("grounding.datasets.flickr.Flickr")
class Flickr(Stored, Dataset):
    """The official folders, or one file of JSON Lines beside the images."""

    def photos(self) -> Loaded[Sequence[Photo]]:
        found = self._find(["flickr30k/Sentences", "photos/flickr_entities.jsonl"], _ADVICE)
        folders = [found.parent / name for name in ("flickr30k-images", "flickr30k_images")]
        images = first_existing(folders) or found.parent / "images"
        checker, photos = PhotoChecker(), []
        with reading(found, "Flickr30k Entities"):
            records = _official(found.parent, checker.problems) if found.is_dir() else _lines(found)
            for record in records:
                sentences, name = record["entity_sentences"], f"{record['id']}.jpg"
                captions = [words_of(_PHRASE.sub(r"\2", sentence)) for sentence in sentences]
                pairs = [pair for s in sentences for pair in _first_pair(checker, name, s, record)]
                split = str(record.get("split") or "").strip().lower()
                if split not in ("", *SPLITS):
                    raise ValueError(f"{name} has the split {split!r}, not train, val or test")
                photos.append(Photo(name, images / name, split, [*filter(None, captions)], pairs))
        return checker.load(photos, f"{found.parent.name}/{found.name}")


def _first_pair(checker: PhotoChecker, name: str, sentence: str, record: Any) -> list[Pair]:
    """The first two phrases, if both have boxes and one to four words relate them.

    Later neighbours will not do: in "a boy in a hat on a bike", the hat is not on the bike.
    """
    phrases = list(itertools.islice(_PHRASE.finditer(sentence), 2))
    chains = [record["boxes"].get(phrase[1]) for phrase in phrases]
    if len(phrases) < 2 or not all(chains) or phrases[0][1] == phrases[1][1]:
        return []
    between = sentence[phrases[0].end() : phrases[1].start()].lower().split()
    is_plain = all(word.isalpha() and word not in _JOINS_CLAUSES for word in between)
    if not (is_plain and 1 <= len(between) <= 4):
        return []
    texts = (phrases[0][2], " ".join(between), phrases[1][2])
    size = record["width"], record["height"]
    numbers = [*size, *(edge for chain in chains for box in chain for edge in box)]
    if not all(isinstance(number, int | float) and math.isfinite(number) for number in numbers):
        raise ValueError(f"{name} has a size or an edge of a box that is no number")
    return checker.pair(name, texts, map(_around, chains), size)


def _around(boxes: Sequence[Sequence[float]]) -> tuple[float, ...]:
    """Pixels are counted from 1, and a box includes its last."""
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts) - 1, min(tops) - 1, max(rights), max(bottoms)


def _lines(path: Path) -> Iterator[Any]:
    return (record for _, record in json_lines(path.read_text("utf-8-sig")))


def _official(folder: Path, problems: Problems) -> Iterator[dict[str, Any]]:
    lists = {split: folder / f"{split}.txt" for split in SPLITS}
    texts = {split: path.read_text("utf-8-sig") for split, path in lists.items() if path.is_file()}
    splits = {name: split for split, text in texts.items() for name in text.split()}
    for path in sorted((folder / "Sentences").glob("*.txt")):
        sentences = path.read_text("utf-8-sig").splitlines()
        record = {"id": path.stem, "split": splits.get(path.stem, ""), "boxes": {}}
        annotation = folder / "Annotations" / f"{path.stem}.xml"
        if annotation.is_file():
            record |= _boxes(annotation)
        else:
            problems.add(say("datasets.problems.no_boxes"), annotation.name)
        yield record | {"entity_sentences": sentences}


def _boxes(path: Path) -> dict[str, Any]:
    boxes: dict[str | None, list[list[float]]] = {}
    with reading(path, "a file of boxes"):
        root = ElementTree.parse(path).getroot()
        for thing in root.iterfind("object[bndbox]"):
            box = [float(thing.findtext(f"bndbox/{e}", "")) for e in "xmin ymin xmax ymax".split()]
            for chain in thing.iterfind("name"):
                boxes.setdefault(chain.text, []).append(box)
        size = {side: float(root.findtext(f"size/{side}", "")) for side in ("width", "height")}
    return {"boxes": boxes, **size}
