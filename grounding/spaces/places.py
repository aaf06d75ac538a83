"""The world's places, by latitude and longitude."""

from dataclasses import dataclass, replace
from typing import Literal

from grounding.errors import require
from grounding.spaces.files.finding import Download
from grounding.spaces.files.headed import Entry
from grounding.spaces.files.loaded import Concept, ConceptTable
from grounding.spaces.from_file import PublishedDomain
from grounding.spaces.geometries import Sphere
from grounding.text.sentences import credit_of, note

_COLUMNS = ("name", "country", "latitude", "longitude", "page_views", "entity_type")


@dataclass(frozen=True, kw_only=True)
class Places(PublishedDomain):
    """The 39,585 places of Gurnee and Tegmark (2023), grouped by country. Distances are in km.

    Attributes:
        names: Which names to keep. One with a comma, as in "Paris, Texas", often holds its region.
        kind: Keep only towns and regions, only structures, or only natural places.
        most_viewed: Of the places that remain, keep this many with the most page views.
    """

    names: Literal["all", "with_comma", "without_comma"] = "without_comma"
    kind: Literal["populated_place", "structure", "natural_place"] | None = None
    most_viewed: int | None = None

    download = Download(
        "places/world_place.csv",
        "https://raw.githubusercontent.com/wesg52/world-models/"
        "a572f162948ee185e9c842eb5fa15e23aad3d218/data/entity_datasets/world_place.csv",
        "b1608f9410b48fe4ca71836d81baa5aa20d34d319cd7f98a725fd8545bdce040",
    )
    _geometry = Sphere()
    usual_prefix = "Location:"

    def __post_init__(self) -> None:
        super().__post_init__()
        is_enough = self.most_viewed is None or self.most_viewed >= 3
        require(is_enough, "domain.most_viewed must be 3 or more, or null for all.")

    def _read(self) -> ConceptTable:
        table = ConceptTable(("latitude", "longitude"))
        rows = self._rows(self.download, dict.fromkeys(_COLUMNS, ()), self._if_wanted, table)
        kept = list(filter(None, rows))
        if self.most_viewed:
            kept.sort(key=lambda row: (-row[1], row[0].name))
        places = [place for place, _ in kept[: self.most_viewed]]
        commas = sum("," in place.name for place in places)
        credit = credit_of("Places")
        notes = [
            note("spaces.places", count=len(places), total=len(rows), commas=commas),
            note("spaces.places_credit", credit=credit),
            note("spaces.places_groups", credit=credit),
        ]
        return replace(table, rows=places, notes=[*notes, *table.notes])

    def _if_wanted(self, entry: Entry) -> tuple[Concept, float] | None:
        """The place, and its page views if they matter."""
        form = "with_comma" if "," in entry["name"] else "without_comma"
        if self.names not in ("all", form) or self.kind not in (None, entry["entity_type"]):
            return None
        # Two decimals are about a kilometre, and keep a prompt short.
        point = round(entry.number("latitude"), 2), round(entry.number("longitude"), 2)
        place = Concept(entry["name"], point, entry["country"].replace("_", " ").strip())
        return place, entry.number("page_views") if self.most_viewed else 0
