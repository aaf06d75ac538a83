"""The Visual Relationship Detection data set (Lu et al., 2016)."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from grounding.errors import require
from grounding.runs.ids import hashed_as
from grounding.spaces.files.archives import reading
from grounding.spaces.files.finding import StoredTable
from grounding.spaces.files.loaded import Loaded
from grounding.studies.thesis.datasets.base import Dataset, Triple
from grounding.studies.thesis.datasets.relations import Mention, count_triples, read_triples

_ADVICE = (
    "Fetch VRD's annotations (Lu et al., 2016): annotations_train.json, annotations_test.json, "
    "objects.json and predicates.json. Keep them in one folder."
)


@hashed_as("grounding.datasets.vrd.Vrd")
class Vrd(StoredTable, Dataset):
    """Its triples, from the official JSON files or from a table."""

    def triples(self) -> Loaded[Counter[Triple]]:
        path = self._find(["vrd/annotations_train.json", "relations/vrd_boxes.tsv"], _ADVICE)
        if path.suffix.lower() != ".json":
            return read_triples(self._table(path))
        if self.path and Path(self.path).expanduser().is_file():
            return count_triples(_mentions([path]), path)
        return count_triples(_mentions(sorted(path.parent.glob("annotations_*.json"))), path.parent)


def _mentions(paths: list[Path]) -> Iterator[Mention]:
    objects = _names(paths[0].with_name("objects.json"))
    predicates = _names(paths[0].with_name("predicates.json"))
    for path in paths:
        with reading(path, "VRD's annotations"):
            for image, relationships in json.loads(path.read_bytes()).items():
                for r in relationships:
                    numbers = (r["subject"]["category"], r["predicate"], r["object"]["category"])
                    lists = zip((objects, predicates, objects), numbers, strict=True)
                    yield image, [_name(names, number, image) for names, number in lists], 1


def _name(names: list[str], number: Any, image: str) -> str:
    if number not in range(len(names)):
        raise ValueError(f"{image} has {number!r}, where an index below {len(names)} should be")
    return names[int(number)]


def _names(path: Path) -> list[str]:
    require(path.is_file(), f"{path} is missing. {_ADVICE}")
    with reading(path, "a list of names"):
        return list(map(str, json.loads(path.read_bytes())))
