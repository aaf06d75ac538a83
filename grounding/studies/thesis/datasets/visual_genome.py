"""Visual Genome's JSON files. They unpack to gigabytes, so they are streamed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from grounding.errors import GroundingError
from grounding.runs.ids import hashed_as
from grounding.spaces.files.archives import reading, stream_list
from grounding.spaces.files.finding import StoredTable, first_existing
from grounding.spaces.files.loaded import Loaded
from grounding.studies.thesis.datasets import relations
from grounding.studies.thesis.datasets.base import Dataset, Pair, Photo, Triple, Words
from grounding.studies.thesis.datasets.lexicon import canonical, words_of
from grounding.studies.thesis.datasets.photos import PhotoChecker

_ADDRESS = "https://homes.cs.washington.edu/~ranjay/visualgenome/data/dataset/"
_IMAGE_FOLDERS = ("images", "VG_100K", "VG_100K_2", "images/VG_100K", "images2/VG_100K_2")


@hashed_as("grounding.datasets.visual_genome.VisualGenome")
class VisualGenome(StoredTable, Dataset):
    """Triples, descriptions and photos from the official files. The first two may be tables."""

    def triples(self) -> Loaded[Counter[Triple]]:
        path = self._file("relationships", "relations/vg150_triple_counts.tsv")
        if not _is_json(path):
            return relations.read_triples(self._table(path))
        with reading(path, "Visual Genome's relationships"):
            mentions = (
                (image["image_id"], _names(relationship), 1)
                for image in stream_list(path)
                for relationship in image["relationships"]
            )
            return relations.count_triples(mentions, path)

    def descriptions(self) -> Loaded[Sequence[Words]]:
        path = self._file("region_descriptions", "relations/vg_region_phrases_factual.tsv")
        if not _is_json(path):
            return relations.read_descriptions(self._table(path))
        return relations.as_descriptions((t for _, texts in _regions(path) for t in texts), path)

    def photos(self) -> Loaded[Sequence[Photo]]:
        path = self._file("relationships")
        if (sizes_path := _beside(path, "image_data")) is None:
            raise GroundingError(f"Fetch {_ADDRESS}image_data.json.zip, and put it beside {path}.")
        with reading(sizes_path, "Visual Genome's image data"):
            sizes = {i["image_id"]: (i["width"], i["height"]) for i in stream_list(sizes_path)}
        regions = _beside(path, "region_descriptions")
        captions = dict(_regions(regions)) if regions else {}
        checker, photos = PhotoChecker(), []
        with reading(path, "Visual Genome's relationships"):
            for image in stream_list(path):
                number = image["image_id"]
                name, size = f"{number}.jpg", sizes.get(number, (0, 0))
                pairs: list[Pair] = []
                for relationship in image["relationships"]:
                    boxes = _box(relationship["subject"]), _box(relationship["object"])
                    pairs += checker.pair(name, _names(relationship), boxes, size)
                places = [path.parent / folder / name for folder in _IMAGE_FOLDERS]
                source = first_existing(places) or places[0]
                said = [words for text in captions.get(number, ()) if (words := words_of(text))]
                photos.append(Photo(name, source, "", said, list(dict.fromkeys(pairs))))
        return checker.load(photos, path.name)

    def _file(self, stem: str, *tables: str) -> Path:
        names = [f"visual_genome/{stem}.json.zip", f"visual_genome/{stem}.json", *tables]
        # With no sum to check it against, it is not downloaded.
        return self._find(names, f"Fetch {_ADDRESS}{stem}.json.zip, and leave it zipped.")


def _is_json(path: Path) -> bool:
    return path.suffix.lower() in (".json", ".zip", ".gz")


def _beside(path: Path, stem: str) -> Path | None:
    return first_existing(path.with_name(stem + ending) for ending in (".json.zip", ".json"))


def _names(relationship: Any) -> tuple[str, str, str]:
    target, landmark = (
        node.get("name") or next(iter(node.get("names", ())), "")
        for node in (relationship["subject"], relationship["object"])
    )
    return target, canonical(relationship["predicate"]), landmark


def _box(node: Any) -> tuple[float, ...]:
    return node["x"], node["y"], node["x"] + node["w"], node["y"] + node["h"]


def _regions(path: Path) -> Iterator[tuple[int, list[str]]]:
    with reading(path, "Visual Genome's region descriptions"):
        for image in stream_list(path):
            phrases = [str(region["phrase"] or "") for region in image["regions"]]
            yield image.get("id", image.get("image_id")), phrases
