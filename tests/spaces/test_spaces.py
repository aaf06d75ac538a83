"""The shapes of spaces, their noise ceilings, and the spaces that are fetched by name."""

import csv
import hashlib
import threading
from dataclasses import dataclass
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr
from sklearn.metrics import r2_score
from sklearn.metrics.pairwise import haversine_distances

from grounding import api
from grounding.spaces.ceilings import ceiling_of_means, split_half_reliability
from grounding.text.sentences import say
from tests.support.golden_files import assert_golden
from tests.support.notes import noted

pytestmark = pytest.mark.usefixtures("blank_figures")


@pytest.mark.parametrize(
    ("domain", "geometry", "unit"),
    [
        (api.Colour(), "euclidean", "RGB units"),
        (api.Months(), "circle", "degrees"),
        (api.Cities(), "sphere", "km"),
    ],
)
def test_positions_invert_and_dissimilarities_are_the_distances(domain, geometry, unit):
    assert (domain.geometry, domain.unit) == (geometry, unit)
    assert (domain.groups, domain.noise_ceiling) == (None, {})
    indices = [7, 0, 11, 3]
    worlds = [domain.items[index].world for index in indices]
    expected = [[domain.distance(a, b) for b in worlds] for a in worlds]
    assert domain.dissimilarities(indices) == pytest.approx(np.array(expected))
    # A probe's guess lies inside the sphere or circle, and is projected onto it.
    shrink = 1 if geometry == "euclidean" else 0.3
    for item in domain.items:
        guess = shrink * np.array(domain.position(item.world))
        assert domain.world_at(guess) == pytest.approx(item.world)


def test_great_circles_agree_with_scikit_learn():
    cities = api.Cities()
    expected = 6371 * haversine_distances(np.radians([item.world for item in cities.items]))
    assert cities.dissimilarities(range(110)) == pytest.approx(expected, abs=1e-3)


def test_a_users_subclass_keeps_its_own_fields_and_distance():
    @dataclass(frozen=True)
    class Streets(api.PointDomain):
        unit: str
        groups: int
        side: float
        geometry: str = "sphere"

        def points(self):
            return {"a": (0, 0), "b": (self.side, 4), "c": (9, 1)}

        def position(self, world):
            return tuple(2 * x for x in world)

        def distance(self, first, second):
            return float(np.abs(np.subtract(first, second)).sum())

    class Plain(api.PointDomain):
        def points(self):
            return Streets("blocks", 2, 3).points()

    streets = Streets("blocks", 2, 3)
    assert (streets.unit, streets.groups, streets.checksum) == ("blocks", 2, Plain().checksum)
    assert streets.dissimilarities([0, 1]).tolist() == [[0, 7], [7, 0]]
    assert streets.world_at((6.5, 8)) == (3, 4)
    assert streets.rotations(None, None)["180"]((0, 0)) == (9, 4)


def test_the_ceiling_of_means_is_what_the_true_values_score():
    random = np.random.default_rng(1)
    true = random.normal(size=(1500, 2)) * [1, 2]
    ratings = true + random.normal(size=(8, *true.shape)) * random.uniform(1, 3, true.shape)
    means = ratings.mean(axis=0)
    ceiling = ceiling_of_means(means, ratings.var(axis=0, ddof=1) / 8)
    assert ceiling["probe_r2"] == pytest.approx(r2_score(means, true), abs=0.02)
    assert ceiling["rsa"] == pytest.approx(spearmanr(pdist(true), pdist(means))[0], abs=0.02)


def test_the_ceiling_from_raters_is_what_the_true_values_score():
    random = np.random.default_rng(1)
    true = random.normal(size=2000)
    pairs, raters = np.nonzero(random.random((2000, 30)) < 0.6)
    values = true[pairs] + random.normal(scale=3, size=len(pairs))
    means = np.bincount(pairs, values) / np.bincount(pairs)
    ceiling = split_half_reliability(pairs, raters, values) ** 0.5
    assert ceiling == pytest.approx(spearmanr(true, means)[0], abs=0.03)


# Synthetic files, with the headings of the published ones.
PLACES = """name,country,latitude,longitude,page_views,entity_type
"Aby, Northshire",North_Land,60.123,10,500,populated_place
Bex,North_Land,58,12.5,900,populated_place
Cole Tower,South_Land,-30,170,700,structure
Dun,South_Land,-31,-175,800,populated_place
Dun,South_Land,-31,-175,100,populated_place
"Ely, Southshire",South_Land,-35,178,50,populated_place
"Fyfe, Lake",North_Land,61,9,60,natural_place
"""
SIZES = """word;uniqueID;object;N_Ratings;N_noSize;N_notKnow;meanSize;stdSize
bat;bat1;bat (animal);12;1;2;100.04;30
bat;bat2;bat (sports);9;0;0;200;30
ice cube;ice cube;ice cube (frozen);9;0;0;300;30
cup;cup holder;cup (mug);9;0;0;400;30
"""
PROPERTIES = """uniqueID,be.moved_mean,be.moved_sd,n
cup_holder,1,1,4
ice_cube,2,1,4
bat2,3,1,4
bat1,4,1,4
"""
NORMS = """Word,Valence,ValenceSD,ValenceN,Concreteness,ConcretenessSD,ConcretenessM
arm (limb),2,1,4,6,2,4
joy,8,1,4,2,2,4
mud,3,1,4,7,2,4
sun,7,1,4,5,2,4
"""
LANCASTER = """ID\tENGLISH\tENGLISH_VISUAL_MEAN\tENGLISH_FOOT_ACTION_MEAN
1\tLOW TIDE\t4.33333333\t1
2\tKICK\t3\t5
3\tHUM\t0.5\t0
"""


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """The address of a folder of the synthetic files, whose sums are pinned."""
    (folder := tmp_path / "mirror").mkdir()
    for domain, attribute, text in (
        (api.Places, "download", PLACES),
        (api.Objects, "sizes", SIZES),
        (api.Objects, "properties", PROPERTIES),
        (api.Norms, "download", NORMS),
        (api.Sensorimotor, "download", LANCASTER),
    ):
        download = getattr(domain, attribute)
        (folder / download.address.rpartition("/")[2]).write_text(text)
        pinned = download._replace(sha256=hashlib.sha256(text.encode()).hexdigest())
        monkeypatch.setattr(domain, attribute, pinned)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with HTTPServer(("127.0.0.1", 0), handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{httpd.server_port}/"
        httpd.shutdown()


def test_places_are_chosen_by_name_kind_and_views(mirror):
    def names(**settings):
        return [item.unit for item in api.Places(url=mirror, **settings).items]

    assert names(names="with_comma") == ["Aby, Northshire", "Ely, Southshire", "Fyfe, Lake"]
    assert names() == ["Bex", "Cole Tower", "Dun", "Dun #2"]
    assert names(most_viewed=3) == ["Bex", "Cole Tower", "Dun"]
    assert names(names="all", most_viewed=3, kind="populated_place") == [
        "Aby, Northshire",
        "Bex",
        "Dun",
    ]
    places = api.Places(url=mirror, names="all")
    assert (places.groups["Bex"], places.groups["Dun #2"]) == ("North Land", "South Land")
    assert places.items[0].world == (60.12, 10)


def test_another_file_is_named_and_its_groups_change_the_checksum(mirror, tmp_path):
    (tmp_path / "mine.csv").write_text(PLACES.replace("Bex,North", "Bex,South"))
    mine, published = api.Places(path=str(tmp_path / "mine.csv")), api.Places(url=mirror)
    assert mine.items == published.items
    assert mine.checksum != published.checksum
    assert "files.not_as_published" in noted(mine.notes())
    assert "files.not_as_published" not in noted(published.notes())


def test_objects_join_their_two_files_and_leave_out_a_row_with_anothers_id(mirror, tmp_path):
    sizes = api.Objects(url=mirror)
    assert dict(sizes.points()) == {
        "bat (animal)": (100,), "bat (sports)": (200,), "ice cube": (300,), "cup (mug)": (400,),
    }  # fmt: skip
    variance = np.var([100, 200, 300, 400], ddof=1)
    assert sizes.noise_ceiling["probe_r2"] == pytest.approx(1 - 30**2 / 9 / variance)
    for found in ({"url": mirror}, {"path": str(tmp_path / "mirror" / "size_fixed.csv")}):
        both = api.Objects(coordinates=("be_moved", "size"), **found)
        assert [point for _, point in both.points()] == [(4, 100), (3, 200), (2, 300)]
        assert noted(both.notes())["spaces.unmatched_objects"] == {"names": ["cup (mug)"]}


def test_norms_give_the_scales_that_are_asked_for(mirror):
    norms = api.Norms(url=mirror, coordinates=("Concreteness", "valence"), senses=False)
    assert dict(norms.points()) == {"joy": (2, 8), "mud": (7, 3), "sun": (5, 7)}
    assert norms.axes == ("concreteness", "valence")
    by_hand = ((1 - 1 / (19 / 3)) + (1 - 0.25 / 7)) / 2
    assert norms.noise_ceiling["probe_r2"] == pytest.approx(by_hand)


@pytest.mark.parametrize(
    ("name", "credit"),
    [
        ("places", "CC BY-SA"),
        ("objects", "CC0"),
        ("norms", "Scott et al."),
        ("sensorimotor", "Lynott et al."),
    ],
)
def test_a_space_is_fetched_for_the_mapping_study_with_its_credit(cli, mirror, name, credit):
    job = [f"domain={name}", "model=nearest", "world_transform=rotated"]
    assert cli(*job, f"domain.url={mirror}gone").fails_with("404", "or set domain.path")
    (run,) = cli(*job, f"domain.url={mirror}").runs
    assert credit in " ".join(run.facts["notes"])


def test_the_notes_on_the_published_spaces(mirror):
    spaces = [
        api.Places,
        api.Norms,
        api.Sensorimotor,
        partial(api.Objects, coordinates=("be_moved", "size")),
    ]
    notes = ("\n".join(space(url=mirror).notes()) for space in spaces)
    assert_golden("notes/published", "\n\n".join(notes))


def test_norms_take_a_code_and_a_transform(mirror):
    norms = api.Norms(url=mirror, senses=False, transform="rank")
    assert dict(norms.points()) == {"joy": (3,), "mud": (1,), "sun": (2,)}
    left_out = api.Norms(url=mirror, missing=8).left_out()
    assert left_out == {say("files.problems.marked_missing"): ["joy"]}


def test_the_sensorimotor_norms_have_their_names_in_lower_case(mirror):
    norms = api.Sensorimotor(url=mirror, coordinates=("foot", "visual"))
    assert dict(norms.points()) == {"low tide": (1, 4.333), "kick": (5, 3), "hum": (0, 0.5)}


def test_published_norms_offer_all_their_scales_as_axes_and_as_columns(mirror, monkeypatch):
    monkeypatch.setattr(api.Objects, "scales", ("size", "be_moved"))
    assert api.Objects(url=mirror, coordinates="all").axes == ("size", "be_moved")
    columns = api.Objects(url=mirror).item_columns
    assert columns.text("sense", "carriers") == ["animal", "sports", "mug", ""]
    assert columns.numbers("length", "controls").tolist() == [3, 3, 3, 8]
    moved = columns.numbers("be_moved", "controls")
    assert moved == pytest.approx([4, 3, np.nan, 2], nan_ok=True)


def test_a_scale_that_is_not_there_is_named(cli, mirror):
    done = cli("domain=norms", "domain.coordinates=joy", f"domain.url={mirror}", "model=nearest")
    assert done.fails_with("domain.coordinates", "arousal, valence")


def test_the_real_spaces_have_their_counts_and_values(real):
    for name in ("places/world_place.csv", "norms/things_size.csv", "norms/things_properties.csv"):
        real(name)
    with real("norms/glasgow_norms.csv").open() as file:
        expected = {row["Word"]: (float(row["Valence"]),) for row in csv.DictReader(file)}
    assert dict(api.Norms().points()) == expected
    assert len(api.Norms(coordinates=api.Norms.scales).items) == 5553
    assert len(api.Objects().concepts) == 1854
    assert len(api.Objects(coordinates=api.Objects.scales).concepts) == 1847
    assert "arousing" not in api.Objects(coordinates="all").axes
    real("norms/lancaster_norare.tsv")
    assert len(api.Sensorimotor(coordinates="all").concepts) == 2708
    places = api.Places(names="all")
    assert len(places.items) == 39_585
    assert sum("," in item.label for item in places.items) == 11_698
    at = dict(places.points())
    assert places.distance(at["London"], at["Tokyo"]) == pytest.approx(9560, rel=0.005)
