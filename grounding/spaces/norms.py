"""Words and objects, placed by people's mean ratings of them."""

import re
from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar, NamedTuple

from grounding.errors import require
from grounding.spaces.files.columns import as_list
from grounding.spaces.files.finding import Download
from grounding.spaces.files.headed import Entry
from grounding.spaces.files.loaded import Concept, ConceptTable
from grounding.spaces.files.sheet import BadRow
from grounding.spaces.from_file import Measured, PublishedDomain
from grounding.spaces.item_columns import ItemColumns
from grounding.text.sentences import credit_of, note, say

_THINGS = (
    "https://raw.githubusercontent.com/ViCCo-Group/THINGS-data/"
    "5e0eccac51eac78b57045f5b90b4f53814f56c32/MRI/data/"
)
_SIZE_COLUMNS = "word uniqueid object meansize stdsize n_ratings n_nosize n_notknow".split()

# A mean, and the variance of its error: SD² / n.
_Rating = tuple[float, float]
_ByScale = dict[str, _Rating]


class _Sized(NamedTuple):
    word: str
    id: str
    description: str
    size: _Rating


@dataclass(frozen=True, kw_only=True)
class _RatedDomain(PublishedDomain, Measured):
    coordinates: tuple[str, ...] | str

    scales: ClassVar[tuple[str, ...]]
    withdrawn: ClassVar[tuple[str, ...]] = ()  # By their authors, and so no part of "all".
    usual_prefix = "Rating:"

    @abstractmethod
    def _read_scales(self, scales: tuple[str, ...]) -> ConceptTable: ...

    def _read(self) -> ConceptTable:
        named = as_list(self.coordinates)
        chosen = tuple(name.lower() for name in named)
        if chosen == ("all",):
            chosen = tuple(scale for scale in self.scales if scale not in self.withdrawn)
        require(
            chosen and set(chosen) <= set(self.scales) and len(set(chosen)) == len(chosen),
            f"domain.coordinates is {list(named)}. Give one or more of {', '.join(self.scales)}, "
            "each once, or all.",
        )
        table, kept, codes = self._read_scales(chosen), [], set(self.missing_codes)
        for row in table.rows:
            if codes.isdisjoint(row.point):
                kept.append(row)
            else:
                table.problems.add(say("files.problems.marked_missing"), row.name)
        require(len(kept) >= 3, f"The domain has {len(kept)} concepts, and needs 3 or more.")
        return replace(table, rows=kept)

    def _finished(self, table: ConceptTable) -> ConceptTable:
        return self._transformed(table)

    @cached_property
    def item_columns(self) -> ItemColumns:
        """Each name's word, its sense in brackets, the word's length, and all the scales."""
        is_read = self.axes == self.scales and self.transform is None
        table = self._contents if is_read else self._read_scales(self.scales)
        ratings = {row.name: row.point for row in table.rows}
        names, rows, codes = [item.label for item in self.items], [], self.missing_codes
        for name in names:
            word, _, sense = name.removesuffix(")").partition(" (")
            cells = ["" if x in codes else repr(x) for x in ratings.get(name, ())]
            rows.append([word, sense, str(len(word)), *(cells or [""] * len(self.scales))])
        headings = ("word", "sense", "length", *self.scales)
        return ItemColumns(headings, names, rows, f"domain={self.title}")


@dataclass(frozen=True, kw_only=True)
class Norms(_RatedDomain):
    """The 5,553 words of the Glasgow Norms (Scott et al., 2019).

    Attributes:
        coordinates: One or more of `scales`, or "all". "aoa" is the age of acquisition.
        senses: Whether to keep the words that carry a sense in brackets, as "arm (limb)" does.
    """

    coordinates: tuple[str, ...] | str = "valence"
    senses: bool = True

    scales = (
        *("arousal", "valence", "dominance", "concreteness", "imageability"),
        *("familiarity", "aoa", "size", "gender"),
    )
    download = Download(
        "norms/glasgow_norms.csv",
        "https://raw.githubusercontent.com/bodowinter/size_sound_symbolism/"
        "f87b8d08aead13a106d8e0c351f6714315203a3d/data/glasgow_norms.csv",
        "1f04f1b521e36927a7f77760d813f5d6ac5b6a432dfc6f8b996ab4ba308d01ba",
    )

    def _read_scales(self, scales: tuple[str, ...]) -> ConceptTable:
        columns: dict[str, Sequence[str]] = {"word": ()}
        for scale in scales:
            # The published file heads the n of concreteness "ConcretenessM".
            columns |= {scale: (), f"{scale}sd": (), f"{scale}n": (f"{scale}m",)}

        def read(entry: Entry) -> Concept | None:
            if not self.senses and "(" in entry["word"]:
                return None
            ratings = [_rating(entry, s, f"{s}sd", entry.number(f"{s}n")) for s in scales]
            return _concept(entry["word"], ratings)

        table = ConceptTable(scales)
        words = list(filter(None, self._rows(self.download, columns, read, table)))
        senses = sum("(" in word.name for word in words)
        credit = note(
            "spaces.norms",
            count=len(words),
            senses=senses,
            scales=scales,
            credit=credit_of("Norms"),
        )
        return replace(table, rows=words, notes=[credit, *table.notes])


@dataclass(frozen=True, kw_only=True)
class Objects(_RatedDomain):
    """The 1,854 objects of THINGS, as the raters of THINGSplus judged them.

    Attributes:
        path: The file of sizes, or its folder. The file of other properties lies beside it.
        url: A mirror of the published files' folder, ending in a slash.
        coordinates: One or more of `scales`, or "all". Size is a position on a slider.
    """

    coordinates: tuple[str, ...] | str = "size"

    scales = (
        *("size", "manmade", "precious", "lives", "heavy", "natural", "moves"),
        *("grasp", "hold", "be_moved", "pleasant", "arousing"),
    )
    withdrawn = ("arousing",)
    sizes = Download(
        "norms/things_size.csv",
        f"{_THINGS}size_fixed.csv",
        "6a14e7f359e2698231b49210aeb5e4a6878f1337aa19529b04220bac172ea042",
    )
    properties = Download(
        "norms/things_properties.csv",
        f"{_THINGS}animacy.csv",
        "e5163a8d68a2704cf0d14e8b5c002963e180aba79e76d13653bcba854e8cf644",
    )

    def _read_scales(self, scales: tuple[str, ...]) -> ConceptTable:
        table = ConceptTable(scales)
        rows = self._rows(self.sizes, dict.fromkeys(_SIZE_COLUMNS, ()), _sized, table)
        others = [scale for scale in scales if scale != "size"]
        by_id = self._other_properties(others, table) if others else {}
        uses = Counter(row.word for row in rows)
        objects, unmatched, notes = [], [], table.notes
        for row in rows:
            # A few rows have a neighbour's id. Their sizes fit the description under "object".
            has_own_id = _key(row.word) == row.id.rstrip("0123456789")
            name = row.word if has_own_id and uses[row.word] == 1 else row.description
            ratings = {"size": row.size}
            if has_own_id:
                ratings |= by_id.get(row.id, {})
            if set(scales) <= set(ratings):
                objects.append(_concept(name, [ratings[scale] for scale in scales]))
            else:
                unmatched.append(name)
        credit = note(
            "spaces.objects", count=len(objects), scales=scales, credit=credit_of("Objects")
        )
        if unmatched:
            notes.append(note("spaces.unmatched_objects", names=unmatched))
        if withdrawn := [scale for scale in scales if scale in self.withdrawn]:
            notes.append(note("spaces.withdrawn", scales=withdrawn))
        if others and "size" in scales:
            notes.append(note("spaces.size_rules_distances"))
        return replace(table, rows=objects, notes=[credit, *notes])

    def _other_properties(self, scales: Sequence[str], into: ConceptTable) -> dict[str, _ByScale]:
        """Each object's ratings by its id."""
        headings = [f"{scale}_{part}" for scale in scales for part in ("mean", "sd")]
        columns = {name: [name.replace("be_", "be.")] for name in ("uniqueid", "n", *headings)}
        given = Path(self.path).expanduser() if self.path else None
        finder = replace(self, path=str(given.parent)) if given and given.is_file() else self

        def read(entry: Entry) -> tuple[str, _ByScale]:
            ratings = {s: _rating(entry, f"{s}_mean", f"{s}_sd", entry.number("n")) for s in scales}
            return _key(entry["uniqueid"]), ratings

        return dict(finder._rows(self.properties, columns, read, into))


@dataclass(frozen=True, kw_only=True)
class Sensorimotor(_RatedDomain):
    """2,708 concepts of the Lancaster Sensorimotor Norms (Lynott et al., 2020).

    Attributes:
        coordinates: One or more of `scales`, or "all". Each is how strongly people experience a
            concept through one sense, or by acting with one part of the body, from 0 to 5.
    """

    coordinates: tuple[str, ...] | str = "visual"

    perceptual = ("auditory", "gustatory", "haptic", "interoceptive", "olfactory", "visual")
    scales = (*perceptual, "foot", "hand", "head", "mouth", "torso")
    download = Download(
        "norms/lancaster_norare.tsv",
        "https://raw.githubusercontent.com/concepticon/norare-data/"
        "9010c67f6e1fefbdb1c0761b5dfd69f932e77441/datasets/Lynott-2020-Sensorimotor/"
        "Lynott-2020-Sensorimotor.tsv",
        "3e42b1ffef98dae9f135b31047cfd1232fdb283478ac5f72159f49f43df61a99",
    )

    def _read_scales(self, scales: tuple[str, ...]) -> ConceptTable:
        headings = [
            f"english_{scale}_mean" if scale in self.perceptual else f"english_{scale}_action_mean"
            for scale in scales
        ]

        def read(entry: Entry) -> Concept:
            # Three decimals are far below the raters' error, and keep a prompt short.
            point = tuple(round(entry.number(heading), 3) for heading in headings)
            return Concept(entry["english"].lower(), point)

        table = ConceptTable(scales)
        words = self._rows(self.download, dict.fromkeys(["english", *headings], ()), read, table)
        credit = note(
            "spaces.sensorimotor", count=len(words), scales=scales, credit=credit_of("Sensorimotor")
        )
        return replace(table, rows=words, notes=[credit, *table.notes])


def _key(name: str) -> str:
    return re.sub("[-_]", " ", name)


def _sized(entry: Entry) -> _Sized:
    gave_none = entry.number("n_nosize") + entry.number("n_notknow")
    mean, variance = _rating(entry, "meansize", "stdsize", entry.number("n_ratings") - gave_none)
    size = round(mean, 1), variance
    return _Sized(entry["word"], _key(entry["uniqueid"]), entry["object"], size)


def _rating(entry: Entry, mean: str, sd: str, raters: float) -> _Rating:
    if raters < 1:
        raise BadRow(f"has a rating under {mean} that nobody gave")
    return entry.number(mean), entry.number(sd) ** 2 / raters


def _concept(name: str, ratings: Sequence[_Rating]) -> Concept:
    means, variances = zip(*ratings, strict=True)
    return Concept(name, means, error_variances=variances)
