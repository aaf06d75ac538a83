"""Files as people save them."""

import csv
import json
import os
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grounding import api
from grounding.report.naming.names import variants
from grounding.spaces.files import limits
from tests.support.notes import noted
from tests.support.table_files import (
    CLEAN,
    ISLANDS,
    PIECES,
    POINTS,
    ROWS,
    numbered,
    table,
    workbook,
)

pytestmark = pytest.mark.usefixtures("blank_figures")

BODY = CLEAN.partition("\n")[2]
RECORDS = [dict(zip(["name", "x", "y"], row, strict=True)) for row in ROWS]


FORMS = {
    "clean.csv": CLEAN,
    "tabs.tsv": CLEAN.replace(",", "\t"),
    "semicolons.csv": CLEAN.replace(",", ";"),
    "bars.txt": CLEAN.replace(",", " | "),
    "spaces.txt": CLEAN.replace(",", "   "),
    "spaces without header.txt": "My tastes, as of last May\n" + BODY.replace(",", " "),
    "decimal commas.csv": "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas.tsv": BODY.replace(",", "\t").replace(".", ","),
    "quoted.csv": re.sub(r"[^,\n]+", lambda cell: f'"{cell[0].replace(".", ",")}"', CLEAN),
    "windows.csv": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac.csv": CLEAN.replace("\n", "\r"),
    "cp1252.csv": CLEAN.encode("cp1252"),
    "utf16.txt": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf16 unmarked.csv": CLEAN.encode("utf-16-le"),
    "title.csv": "Survey,2024,\nSecond wave,,\n,,\n" + CLEAN,
    "no header.csv": BODY,
    "numbered header.csv": ",0,1\n" + BODY,
    "comments.csv": "# by me, 2024\n" + CLEAN.replace("plum", "# gone,1,2\nplum"),
    "empty rows.csv": "\n" + CLEAN.replace("\n", ",\n,,,\n\n"),
    "pandas index.csv": numbered(CLEAN, ","),
    "id.csv": numbered(CLEAN, "ID,"),
    "hash index.csv": numbered(CLEAN, "#,"),
    "r index.csv": numbered(CLEAN, ""),
    "bare index.csv": numbered(CLEAN, "").partition("\n")[2],
    "row and column.csv": "name,row,column\n" + BODY,
    "notes.csv": CLEAN.replace("\n", ",some note\n"),
    "minus sign.csv": CLEAN.replace("-", "−"),
    "records.json": json.dumps(RECORDS),
    "wrapped.json": json.dumps({"title": "t", "data": RECORDS}),
    "object.json": json.dumps(POINTS),
    "nested.json": json.dumps({name: {"x": x, "y": y} for name, x, y in ROWS}),
    "rows.json": json.dumps(ROWS),
    "columns.json": json.dumps(
        {key: dict(enumerate(r[key] for r in RECORDS)) for key in RECORDS[0]}
    ),
    "lines.jsonl": "\n".join(map(json.dumps, RECORDS)) + "\n\n",
    "book.xlsx": workbook(
        Data=[["A title"], [], [None, "name", "x", "y"], *([None, *r] for r in ROWS)],
        Notes=[["Hello"]],
    ),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_clean_result(tmp_path, name):
    assert dict(table(tmp_path, FORMS[name], name).points()) == POINTS


def test_the_run_says_what_it_read_and_what_it_passed_over(tmp_path):
    content = ("Title\n# note\n" + numbered(CLEAN, "id,")).encode("cp1252")
    notes = noted(table(tmp_path, content).notes())
    read = {"rows": 4, "dimensions": 2, "label": "column 2 (name)", "unused": ["column 1 (id)"]}
    read |= {"noun": "line", "titles": [1], "comments": [2], "header": 3}
    assert {key: notes["files.table"][key] for key in read} == read
    assert [label[:2] for label in notes["files.encoding"]["labels"]] == ["ca", "na"]


@pytest.mark.parametrize(
    "content",
    [
        "red,#F00\nlime,#00ff00\nnavy,0x000080",
        "#ff0000 red\n#00ff00 lime\n#000080 navy",
        "name,hex\nred,ff0000\nlime,00ff00\nnavy,000080",
        "name,b,g,r\nred,0,0,255\nlime,0,255,0\nnavy,128,0,0",
        "red_1,red,#f00,255,0,0\nlime,lime,#0f0,0,255,0\nnavy,navy,#000080,0,0,128",
    ],
)
def test_colours(tmp_path, content):
    domain = table(tmp_path, content)
    assert dict(domain.points()) == {"red": (255, 0, 0), "lime": (0, 255, 0), "navy": (0, 0, 128)}
    assert domain.question((0.0, 0.0, 128.0)) == "RGB: (0, 0, 128)\nAnswer:"


@pytest.mark.parametrize(
    ("content", "message", "remedy"),
    [
        (CLEAN.replace("1.5", ""), r"line 2 has nothing in column 2 \(x\)", None),
        (BODY.replace("1.5", "n/a"), "column 2 where|line 1 has 'n/a'", None),
        (CLEAN.replace("30", "NaN"), "line 3 has 'NaN'", None),
        (CLEAN.replace("30", "1e999"), "line 3 has '1e999'", None),
        (CLEAN.replace(",", "\t").replace("30", "about 30"), "line 3 has 'about 30'", None),
        (CLEAN.replace("plum", ""), "line 5 has no name", None),
        (CLEAN.replace("plum", "Café"), "line 5 .* and line 2 .* only in case", None),
        (CLEAN.replace("plum", "plum, ripe"), "line 5 has 4 cells", None),
        (CLEAN.replace("plum", '"plum'), "line 5 has a stray or unclosed quot", None),
        (CLEAN + "Total,36.5,9.75", "line 6 .* summary", None),
        (CLEAN + "The end", "line 6 has nothing", None),
        ("a;1,5\nb;2.5\nc;3", "mixes decimal points", None),
        ('{"a": 1, "b": 2, "a": 3}', "'a' occurs twice", None),
        ('{"a": 1,\n"b": }', "line 2 is not valid JSON", None),
        ("name,x\na,1\n", "needs 3 or more", None),
        ("", "Each row needs both", None),
        (b"PK\x03\x04 torn", "not an xlsx workbook", None),
        ("a;1,234\nb;2,000\nc;3", "1,234 on line 1 could be", {"decimal": "comma"}),
        ("a 1,5\nb 2,5\nc 3,5", "domain.separator", {"separator": "space"}),
        ("en,fr,x\na,b,1\nc,d,2\ne,f,4", r"column 1 \(en\) or column 2", {"label": "fr"}),
        (
            "name,hex,size\na,#f00,1\nb,#0f0,5\nc,#00f,2",
            "domain.coordinates",
            {"coordinates": "hex"},
        ),
        ("rank,name,x\n1,a,7\n2,b,5\n3,c,2", "domain.coordinates", {"coordinates": (3,)}),
        ("city,2020,2021\na,1,7\nb,2,5\nc,4,2", "domain.header", {"header": True}),
        (",x,y\nsweet,NA,NA\n" + BODY, "line 2 has 'NA'", {"bad_rows": "skip"}),
        (",x,y\nunit,cm,kg\n" + BODY, "lines 1 and 2 both look like a header", None),
        ("index,name,x\n4,a,7\n9,b,5\n11,c,2", "domain.coordinates", {"coordinates": "x"}),
        ("name,2020,2021\na,1,7\nb,2,5\nc,4,2", "domain.header", {"header": True}),
        (workbook(A=ROWS, B=ROWS), "domain.sheet to one of: A, B", {"sheet": "B"}),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_doubtful_file_names_its_place_and_remedy(tmp_path, content, message, remedy):
    with pytest.raises(api.GroundingError, match=message):
        table(tmp_path, content, "table.txt").points()
    if remedy:
        assert len(table(tmp_path, content, "table.txt", **remedy).points()) >= 3


def test_an_accent_late_in_a_long_file_is_seen(tmp_path):
    rows = "".join(f"concept number {i},{i}\n" for i in range(12_000))
    domain = table(tmp_path, (rows + "crème brûlée,0.5\n").encode("cp1252"))
    assert dict(domain.points())["crème brûlée"] == (0.5,)


def test_a_file_past_the_limit_is_refused_unread(tmp_path, monkeypatch):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    monkeypatch.setattr(Path, "read_bytes", None)
    with pytest.raises(api.GroundingError, match="larger than 100 MB"):
        api.Table(path=tmp_path / "huge.csv").points()


SEEDS = [f if isinstance(f, bytes) else f.encode() for f in FORMS.values()]


@st.composite
def damaged(draw):
    data = bytearray(draw(st.sampled_from(SEEDS)))
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(data)))
        data[at : at + draw(st.integers(0, 6))] = draw(st.sampled_from(["", *PIECES])).encode()
    return bytes(data)


JSON = st.recursive(
    st.none() | st.floats() | st.integers() | st.sampled_from(PIECES),
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(PIECES), inner, max_size=4)
    ),
)


@settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", "500")))
@given(
    content=st.binary()
    | damaged()
    | st.lists(st.sampled_from(PIECES)).map("".join)
    | JSON.map(json.dumps),
    name=st.sampled_from(["a.csv", "a.txt", "a.json"]),
)
def test_any_bytes_give_a_table_or_a_clear_error(tmp_path_factory, content, name):
    domain = table(tmp_path_factory.getbasetemp(), content, name)
    try:
        outcome = len(domain.items)
    except api.GroundingError as error:
        outcome = str(error)
    assert outcome >= 3 if isinstance(outcome, int) else outcome.startswith("Cannot read")
    assert " as a table: " not in str(outcome), "an exception that no check foresaw"


@pytest.mark.parametrize("dimensions", [1, 2, 3, 12])
def test_the_whole_experiment_runs_in_any_number_of_dimensions(tmp_path, dimensions):
    points = {
        f"색 {i}": [(i * (k + 3) ** 2 % 89) / 10 for k in range(dimensions)] for i in range(80)
    }
    domain = table(tmp_path, json.dumps(points), "points.json")
    for split in (api.UnseenConcepts(), api.Subspace()):
        original, rotated, shuffled = (
            api.evaluate(api.Nearest(), domain, split=split, world_transform=world, out=tmp_path)
            for world in (api.Original(), api.Rotated(), api.Random())
        )
        assert rotated.metrics["distance"]["value"] == pytest.approx(
            original.metrics["distance"]["value"]
        )
        assert {i["world"] for i in shuffled.items} != {i["world"] for i in original.items}
    assert (
        max(domain.distance(a, b) for a in points.values() for b in points.values())
        < domain.out_of_domain_distance
    )
    assert (
        api.Causal(name="openai-community/gpt2")
        .tokenizer(original.prompts[0]["prefix"], return_length=True)
        .length[0]
        < 1024
    )
    assert "The worlds of points.json" in api.write_report(tmp_path).read_text()


def test_a_repeated_name_keeps_its_points_and_never_leaks(tmp_path):
    domain = table(tmp_path, "a,1\nb,2\nb,3\nc,4\nc,5\nd,6\nd,7\ne,9", shots=4)
    found = api.evaluate(api.Nearest(), domain, prompts=5, out=tmp_path)
    assert len(domain.items) == 8
    assert "'b' on line 2 and line 3" in noted(domain.notes())["files.table"]["repeats"]
    shown = {p["id"]: {shot["label"] for shot in p["shots"]} for p in found.prompts}
    assert not any(item["gold"] in shown[item["prompt"]] for item in found.items)


def test_a_path_needs_no_quotes_and_an_edited_file_is_a_new_run(cli, tmp_path):
    job = ["domain=table", "domain.path=내 표 (2).csv", "model=nearest"]
    table(tmp_path, CLEAN, "내 표 (2).csv")
    assert "4 rows with 2 values each" in cli(*job).out
    table(tmp_path, CLEAN.replace("30", "31"), "내 표 (2).csv")
    assert len(cli(*job).runs) == 2


@pytest.mark.parametrize(
    ("name", "count"),
    [("wikipedia.csv", 865), ("xkcd_rgb.txt", 949), ("css-color-names.json", 148)],
)
def test_published_colour_lists(real, name, count):
    path = real(f"colour_lists/{name}")
    text = path.read_text("utf-8")
    if name.endswith(".csv"):
        expected = [(row[1], tuple(map(int, row[3:]))) for row in csv.reader(text.splitlines())]
    else:
        pairs = re.findall(r'^\s*"?([^\t"\n]+)(?:": "|\t)#(\w{6})', text, re.MULTILINE)
        expected = [(label, tuple(bytes.fromhex(code))) for label, code in pairs]
    assert len(expected) == count
    assert api.Table(path=path).points() == sorted(expected)


def test_many_points_per_name_give_one_example_per_name(tmp_path):
    domain = table(tmp_path, "\n".join(f"term{i % 12},{i},{i % 7}" for i in range(120)))
    run = api.evaluate(api.Nearest(), domain, out=tmp_path)
    labels = [shot["label"] for shot in run.prompts[0]["shots"]]
    assert len(set(labels)) == len(labels) == 6
    assert set(labels) >= set(domain.anchors)
    assert len(run.items) == 60


def test_latitude_and_longitude_are_offered_a_sphere(tmp_path):
    assert table(tmp_path, ISLANDS, coordinates=(2, 3)).notes()[1].code == "spaces.flat_map"
    for columns in (None, ("lon", "lat"), ("lat", "lon")):
        globe = table(tmp_path, ISLANDS, geometry="sphere", coordinates=columns)
        at = dict(globe.points())
        assert (at["Oslo"], globe.unit) == ((59.9, 10.7), "km")
        assert globe.distance(at["Fiji"], at["Samoa"]) == pytest.approx(1144, abs=1)
    for axis in ("poles", "equator"):
        for turn in globe.rotations((45, 180), axis).values():
            assert globe.distance(turn(at["Fiji"]), turn(at["Samoa"])) == pytest.approx(1144, abs=2)


def test_a_circle_has_its_own_period(tmp_path):
    hours = "night,23\ndawn,5\nnoon,12\nmidnight,0"
    assert (
        table(tmp_path, hours, geometry="circle", period=60).notes()[1].code == "spaces.narrow_arc"
    )
    day = table(tmp_path, hours, geometry="circle", period=24)
    assert day.concepts == ("dawn", "midnight", "night", "noon")
    assert day.dissimilarities(range(4))[2].tolist() == [6, 1, 0, 11]
    assert day.rotations(None, None)["90"]((23,)) == (5,)
    assert day.world_at((0, -2)) == (18,)


RATED = """lang,word,kind,mean,sd,raters
en,joy,feeling,8,2,4
en,mud,thing,3,1,1
fr,joie,feeling,,,
EN,sun,thing,7,3,9
de,Wut,feeling,2,1,5
"""


def test_a_filter_groups_and_a_ceiling(tmp_path):
    english = table(tmp_path, RATED, filter="lang:en", group="kind", sd="sd", n="raters")
    assert english.points() == [("joy", (8,)), ("mud", (3,)), ("sun", (7,))]
    assert english.groups == {"joy": "feeling", "mud": "thing", "sun": "thing"}
    assert english.noise_ceiling["probe_r2"] == pytest.approx(1 - 1 / 7)
    plain = table(tmp_path, RATED, filter="lang:en", label="word", coordinates="mean")
    assert (plain.items, plain.groups) == (english.items, None)
    assert plain.checksum != english.checksum
    both = ("lang:en", "lang=de", "kind:thing", "kind:feeling")
    assert len(table(tmp_path, RATED, filter=both, label="word").items) == 4


def test_a_filter_and_a_name_are_easy_to_type(cli, tmp_path):
    table(tmp_path, RATED)
    job = ["domain=table", "domain.path=table.csv", "domain.label=word", "model=nearest"]
    (run,) = cli(*job, "domain.filter=[lang:en,lang:de]", "domain.name=mood").runs
    assert (run.titles["domain"], run.path.name[:5]) == ("mood", "mood-")
    assert "left out: 2" in cli(*job, "domain.filter=lang=en").out
    assert cli(*job, "domain.name=colour").fails_with("the paper's domain")


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        (RATED, {"filter": "lang:es"}, "has only 'en', 'fr', 'EN', 'de'"),
        (RATED, {"filter": "lang:de"}, "domain.filter leaves 1 rows"),
        (RATED, {"filter": "en"}, "Write COLUMN:VALUE"),
        (RATED, {"sd": "sd"}, "domain.sd and domain.n together"),
        (RATED.replace("thing,3", ",3"), {"filter": "lang:en", "group": "kind"}, "3 has no group"),
        (ISLANDS, {"sd": "lat", "n": "people", "coordinates": "lon"}, "line 2 has an SD below 0"),
        (CLEAN, {"geometry": "sphere"}, "which column is the latitude"),
        (ISLANDS.replace("59.9", "599"), {"geometry": "sphere"}, "'Oslo' .* from -90 to 90"),
        (ISLANDS, {"geometry": "circle"}, "one coordinate"),
        ("a,10\nb,200\nc,400", {"geometry": "circle"}, "'c' .* domain.period"),
    ],
    ids=range(10),
)
def test_a_setting_that_does_not_fit_the_table_is_named(tmp_path, content, settings, message):
    with pytest.raises(api.GroundingError, match=message):
        table(tmp_path, content, **settings).points()


def test_one_language_of_many(real):
    path = real("colour_lists/many_languages.csv")
    columns = {"label": "commonName", "coordinates": ("avgL", "avgA", "avgB")}
    assert len(api.Table(path=path, filter="lang_abv:ko", **columns).items) == 146


def test_two_versions_of_a_file_are_never_one_row(tmp_path):
    versions = [("a.csv", CLEAN), ("a.csv", CLEAN.replace("30", "31")), ("b.csv", CLEAN)]
    runs = [
        api.evaluate(api.Nearest(), table(tmp_path, text, name), out=tmp_path)
        for name, text in versions
    ]
    assert len(set(variants(runs).values())) == 3
