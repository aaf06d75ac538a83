"""Files that invite a wrong reading. Each gives its right values, or a stop that names why."""

import gzip
import io
import json
import math
import struct
import zipfile

import pytest
import regex

from grounding import api
from grounding.spaces.text import WORD
from grounding.studies.thesis.datasets.flickr import Flickr
from grounding.studies.thesis.datasets.user_data import UserFolder, UserTable
from grounding.studies.thesis.datasets.vectors import Vectors
from grounding.studies.thesis.datasets.visual_genome import VisualGenome
from grounding.studies.thesis.datasets.vrd import Vrd
from tests.support.files import image, put
from tests.support.matrix_files import matrix
from tests.support.notes import noted
from tests.support.table_files import table, workbook

ROWS = "moss,0.84,0.76\nfern,0.26,0.51\nreed,0.78,0.3\npine,0.58,0.91\noak,0.28,0.76\n"
POINTS = {
    "moss": (0.84, 0.76), "fern": (0.26, 0.51), "reed": (0.78, 0.3), "pine": (0.58, 0.91),
    "oak": (0.28, 0.76),
}  # fmt: skip
INDEXED = "".join(f"{40 - 7 * i},{line}\n" for i, line in enumerate(ROWS.split()))
TAGGED = POINTS | {"#metoo": (0.5, 0.5)}
SKIP = {"bad_rows": "skip"}
FORMULAS = [
    ["name", "x", "y"],
    *([n, x, f"=B{i}*2"] for i, (n, (x, _)) in enumerate(POINTS.items(), 2)),
]
XS = {name: point[:1] for name, point in POINTS.items()}

# The content, what the stop says, the settings that get past it, and the points then.
STOPS = {
    "wavelengths as a header": (
        "pigment,400,500\n" + ROWS,
        "domain.header",
        {"header": True},
        POINTS,
    ),
    "years beside an id": (
        "id,plant,2019,2020\n" + INDEXED,
        "domain.header",
        {"header": True},
        POINTS,
    ),
    "years among grouped numbers": (
        "plant;2019;2020\n" + "".join(f"p{i};{i},500.5;-{i},000.5\n" for i in range(1, 6)),
        "domain.header",
        {"header": True},
        {f"p{i}": (1000 * i + 500.5, -1000 * i - 0.5) for i in range(1, 6)},
    ),
    "a hashtag": (
        ROWS + "#metoo,0.5,0.5",
        "line 6 .* domain.comments",
        {"comments": False},
        TAGGED,
    ),
    "a hashtag under a comment": (
        "# made in May, 2024\n#metoo,0.5,0.5\n" + ROWS,
        "line 2",
        {"comments": False},
        TAGGED,
    ),
    "a row that was commented out": ("#gone,1,2\n" + ROWS, "line 1", {"comments": True}, POINTS),
    "a first row without values": ("apple,,\n" + ROWS, "line 1 has nothing", SKIP, POINTS),
    "a first row of a name alone": ("apple\n" + ROWS, "line 1 has nothing", SKIP, POINTS),
    "a first row of NA": ("apple,NA,NA\n" + ROWS, "line 1 has 'NA'", SKIP, POINTS),
    "formulas": (workbook(Data=FORMULAS), "no stored values, in C2", {"coordinates": "x"}, XS),
    "a column with units": (
        "name,x,y\n" + "".join(f"{name},{x},{y} kg\n" for name, (x, y) in POINTS.items()),
        "has numbers with units or marks, such as '0.76 kg'",
        {"coordinates": 2},
        XS,
    ),
    "negatives in brackets": (
        "name,x,y\n" + "".join(f"{name},{x},({y})\n" for name, (x, y) in POINTS.items()),
        r"has numbers with units or marks, such as '\(0.76\)'",
        {"coordinates": 2},
        XS,
    ),
    "one comma among points": (
        "a;1.250\nb;2.125\nc;3,5\nd;4.375",
        "1.250 on line 1 could be a decimal or thousands",
        {"decimal": "point", **SKIP},
        {"a": (1.25,), "b": (2.125,), "d": (4.375,)},
    ),
    "closing statistics": (
        ROWS + "Mean,0.55,0.648\nSD,3,4",
        "(?s)line 6 .*line 7 .* summary",
        SKIP,
        POINTS,
    ),
    "a total on top": ("name,x,y\nTotal,2.74,3.24\n" + ROWS, "line 2 .* summary", SKIP, POINTS),
    "a broken row under the header": (
        "name,x,y\nash,n.d.,n.d.\n" + ROWS,
        "lines 1 and 2 .* domain.header=true",
        {"header": True, **SKIP},
        POINTS,
    ),
    "twins": (
        "word,x\nmarch,1\nMarch,2\npolish,3\nPolish,4\nmoss,5\nfern,6",
        "(?s)domain.bad_rows=skip.*line 3 has 'March'.*line 5 has 'Polish'",
        SKIP,
        {"march": (1,), "polish": (3,), "moss": (5,), "fern": (6,)},
    ),
    "faults of several kinds": (
        ROWS + ",1,2\nMoss.,1,2\nash,1\n#N/A,1,2\nyew,1,2,3",
        "(?s)line 6 has no name.*line 7 has 'Moss.'.*line 8 has nothing.*line 9 .*line 10 has 4",
        SKIP,
        POINTS,
    ),
}


@pytest.mark.parametrize("case", STOPS)
def test_a_stop_names_its_cause_and_a_setting_gives_the_right_points(tmp_path, case):
    content, message, settings, points = STOPS[case]
    with pytest.raises(api.GroundingError, match=message):
        table(tmp_path, content).points()
    assert dict(table(tmp_path, content, **settings).points()) == points


@pytest.mark.parametrize("header", [None, True])
@pytest.mark.parametrize(
    "content",
    [
        ("#id,name,x,y\n" + INDEXED).replace(",", "\t"),
        ("# Made in May\n# name,x,y\n" + ROWS).replace(",", " "),
        workbook(Data=[["#name", "x", "y"], *([name, *point] for name, point in POINTS.items())]),
    ],
    ids=["tabs", "as numpy writes it", "workbook"],
)
def test_a_header_may_start_with_a_hash(tmp_path, content, header):
    domain = table(tmp_path, content, header=header)
    assert (dict(domain.points()), domain.axes) == (POINTS, ("x", "y"))


def test_a_promised_header_may_have_both_a_hash_and_numbers(tmp_path):
    assert dict(table(tmp_path, "# pigment,400,500\n" + ROWS, header=True).points()) == POINTS


def test_a_header_with_a_hash_never_costs_the_row_under_it(tmp_path):
    with pytest.raises(api.GroundingError, match="lines 1 and 2 could both be the header"):
        table(tmp_path, "#word,x,y\nname,1,2\n" + ROWS, header=True).points()


def test_bars_separate_where_commas_mark_decimals(tmp_path):
    domain = table(tmp_path, "a|1,5\nb|2,25\nc|3,5")
    assert dict(domain.points()) == {"a": (1.5,), "b": (2.25,), "c": (3.5,)}


GROUPS = [
    {"name": name, "hex": code, "members": [{"name": f"{name} {i}", "hex": code} for i in (1, 2)]}
    for name, code in (("reds", "#c02020"), ("greens", "#20c020"), ("blues", "#2020c0"))
]


@pytest.mark.parametrize(
    ("content", "code", "figures"),
    [
        (json.dumps({"groups": GROUPS}), "files.inner_records", {"count": 6}),
        (
            json.dumps({"scale": 2, "data": POINTS}),
            "files.keys_beside_records",
            {"keys": ["'scale'"]},
        ),
        ("name,x,y,z\n" + ROWS, "files.table", {"empty": ["column 4 (z)"]}),
        ("name,mean,mean_sd\n" + ROWS, "files.table", {"set_aside": ["column 3 (mean_sd)"]}),
        (
            json.dumps({f"k{n}": {"name": n, "x": x} for n, (x,) in XS.items()}),
            "files.table",
            {"unused": ["column 3 (id)"]},
        ),
    ],
    ids=range(5),
)
def test_what_is_passed_over_or_doubtful_is_in_the_notes(tmp_path, content, code, figures):
    found = noted(table(tmp_path, content).notes())[code]
    assert {key: found[key] for key in figures} == figures


def test_skipped_rows_are_counted_and_recorded(cli, tmp_path):
    blanks = "".join(f",{i},1\n" for i in range(7))
    table(tmp_path, ROWS + blanks)
    job = ["domain=table", "domain.path=table.csv", "model=nearest"]
    assert cli(*job).fails_with("7 faults", "line 6 has no name", "line 12 has no name")
    done = cli(*job, "domain.bad_rows=skip")
    assert "bad_rows=skip: 7" in " ".join(done.out.split())
    (named,) = done.run.facts["problems"].values()
    assert named == [f"line {number} has no name" for number in range(6, 13)]
    assert sorted(done.run.facts["concepts"]) == sorted(POINTS)


def test_groups_that_differ_in_case_are_one(tmp_path):
    domain = table(tmp_path, "name,land,x\na,Peru,1\nb,peru,2\nc,Mali,4", group="land")
    assert domain.groups == {"a": "Peru", "b": "Peru", "c": "Mali"}


@pytest.mark.parametrize(
    "cells",
    [
        ("rgb(255,0,0)", "rgb(0,255,0)", "rgb(0,0,128)"),
        ("RGB(100%, 0%, 0%)", "hsl(120, 100%, 50%)", "#000080"),
        ("rgba(255, 0, 0, 1)", "rgb(0 255 0)", "rgb(0, 0, 128)"),
    ],
)
def test_colour_functions_are_colours(tmp_path, cells):
    names = ("red", "lime", "navy")
    domain = table(tmp_path, "".join(f'{n},"{c}"\n' for n, c in zip(names, cells, strict=True)))
    assert dict(domain.points()) == {"red": (255, 0, 0), "lime": (0, 255, 0), "navy": (0, 0, 128)}
    assert (domain.out_of_domain_distance, domain.default_world_prefix()) == (500, "RGB:")


def test_one_odd_channel_is_named_and_leaves_the_others_colours(tmp_path):
    content = "name,r,g,b\nred,255,0,0\nlime,0,2555,0\nnavy,0,0,128\ngrey,9,9,9"
    with pytest.raises(api.GroundingError, match=r"line 3 .* from 0 to 255"):
        table(tmp_path, content).points()
    assert table(tmp_path, content, **SKIP).out_of_domain_distance == 500


TOWNS = ("Ayr", "Bex", "Cole", "Dun", "Ely", "Fyfe")


@pytest.mark.parametrize(
    "value", [lambda gap: 10 * gap, lambda gap: 100 - 10 * gap], ids=["distances", "similarities"]
)
def test_a_matrix_is_no_table_of_points(tmp_path, value):
    rows = [[town, *(value(abs(i - j)) for j in range(6))] for i, town in enumerate(TOWNS)]
    content = "\n".join(",".join(map(str, row)) for row in [["", *TOWNS], *rows])
    with pytest.raises(api.GroundingError, match="domain=matrix"):
        table(tmp_path, content).points()
    domain = matrix(tmp_path, content)
    at = dict(domain.points())
    assert domain.dissimilarities([0, 1])[0, 1] == math.dist(at["Ayr"], at["Bex"]) == 10


def test_a_list_of_pairs_names_all_its_faults_and_skips_the_rarer_spelling(tmp_path):
    content = "a,b,distance\nx,y,3\nx,z,4\ny,z,5\nX,y,9\ny,,1\nx,z,far"
    with pytest.raises(api.GroundingError, match=r"(?s)3 faults.*'X'.*line 6.*line 7 has 'far'"):
        matrix(tmp_path, content).points()
    domain = matrix(tmp_path, content, **SKIP)
    assert domain.concepts == ("x", "y", "z")
    assert domain.dissimilarities(range(3)).tolist() == [[0, 3, 4], [3, 0, 5], [4, 5, 0]]


def test_a_stimulus_is_one_whether_or_not_its_number_has_a_point(tmp_path):
    domain = matrix(tmp_path, "i,j,distance\n1,2.0,3\n1,3.0,4\n2,3.0,5", pair=("i", "j"))
    assert domain.concepts == ("1", "2", "3")


@pytest.mark.parametrize(
    "words", [("दिल", "दाल"), ("ข้าว", "ขาว"), ("كَتَبَ", "كُتُب"), ("می\u200cروم", "می\u200cآیم")]
)
def test_words_stay_whole_in_every_script(tmp_path, words):
    rows = "".join(f"{word},in,घर\n" for word in words)
    loaded = UserTable(path=str(put(tmp_path / "t.csv", "target,relation,landmark\n" + rows)))
    assert loaded.triples().content == {(word, "in", "घर"): 1 for word in words}
    assert regex.findall(WORD, ", ".join(words)) == list(words)


@pytest.mark.parametrize(
    ("content", "last"),
    [
        ('phrase\na cat on a mat\n"a dog\nin a box"\n', "a dog in a box"),
        ('id;text\r\n1;a cat on a mat\r\n2;"a dog;\r\n\r\n# in a box"\r\n', "a dog in a box"),
        ("phrase\r\na cat on a mat\r\nthe man’s hat\r\n".encode("cp1252"), "the man's hat"),
        ("phrase\na cat on a mat\nкошка сидит на столе\n".encode("cp1251"), "кошка сидит на столе"),
    ],
    ids=range(4),
)
def test_a_description_is_one_whatever_its_lines_and_its_encoding(tmp_path, content, last):
    loaded = UserTable(path=str(put(tmp_path / "d.csv", content))).descriptions()
    assert [" ".join(words) for words in loaded.content] == ["a cat on a mat", last]
    encoding = noted(loaded.notes).get("files.encoding", {})
    assert encoding.get("group") == (None if content.isascii() else "data")


def test_the_thesis_studies_skip_bad_rows_and_record_them(tmp_path):
    content = "target,relation,landmark,count\ncat,on,mat,2\n#NAME?,on,mat,1\ndog,on,mat,#N/A"
    path = str(put(tmp_path / "t.csv", content))
    with pytest.raises(api.GroundingError, match=r"(?s)data.bad_rows=skip.*line 3.*line 4"):
        UserTable(path=path).triples()
    loaded = UserTable(path=path, **SKIP).triples()
    assert loaded.content == {("cat", "on", "mat"): 2}
    assert [len(faults) for faults in loaded.problems.named.values()] == [2]


def test_an_index_of_vrd_never_counts_from_the_end(tmp_path):
    put(tmp_path / "objects.json", '["sky", "tree"]')
    put(tmp_path / "predicates.json", '["above"]')
    triple = {"subject": {"category": 0}, "predicate": 0, "object": {"category": -1}}
    with pytest.raises(api.GroundingError, match=r"a\.jpg has -1"):
        Vrd(path=str(put(tmp_path / "A.JSON", json.dumps({"a.jpg": [triple]})))).triples()


SHARES, PIXELS = "0.1;0.1;0.5;0.5;0.2;0.5;0.9;0.9", "20;10;100;50;40;50;180;90"
BOXES = ((0.1, 0.1, 0.5, 0.5), (0.2, 0.5, 0.9, 0.9))


def boxes_of(folder, *rows, **settings):
    edges = [f"{role}_{edge}" for role in "tl" for edge in ("x1", "y1", "x2", "y2")]
    header = ";".join(["image;target;relation;landmark", *edges, "width;height"])
    image(folder / "a.jpg")
    put(folder / "t.csv", "\n".join([header, *(f"a.jpg;cup;on;table;{row}" for row in rows)]))
    (photo,) = UserFolder(path=str(folder), **settings).photos().content
    return [pair[1:] for pair in photo.pairs]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ((SHARES, SHARES.replace("0.9", "9", 1)), "line 3 has '9' under landmark_x2"),
        ((SHARES, PIXELS, SHARES), "line 3 has '100' under target_x2"),
        ((PIXELS, SHARES, PIXELS), "line 3 has '0.5' under target_x2"),
        (("20,0" + PIXELS[2:], PIXELS.replace("180", "1.800")), "line 3 has 1.800 .* thousands"),
    ],
    ids=range(4),
)
def test_one_odd_box_is_named_and_changes_no_other(tmp_path, rows, message):
    with pytest.raises(api.GroundingError, match=message):
        boxes_of(tmp_path, *rows)
    assert boxes_of(tmp_path, *rows, **SKIP) == [BOXES] * (len(rows) - 1)


def test_each_pair_is_scaled_by_its_own_size_or_by_the_one_that_its_image_has(tmp_path):
    doubled = "40;20;200;100;80;100;360;180"
    assert boxes_of(tmp_path, f"{PIXELS};200;100", f"{doubled};400;200") == [BOXES] * 2
    assert boxes_of(tmp_path, doubled, f"{doubled};400;200") == [BOXES] * 2


def in_zip(content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("inside", content)
    return file.getvalue()


TEXT = b"2 2\ncat 0.125 0.25\ndog 0.375 0.5\n"
BINARY = b"2 2\ncat %s\ndog %s\n" % (
    struct.pack("<2f", 0.125, 0.25),
    struct.pack("<2f", 0.375, 0.5),
)


@pytest.mark.parametrize("name", ["v.bin", "v.txt", "v.zip", "v.gz"])
@pytest.mark.parametrize("pack", [bytes, in_zip, gzip.compress], ids=["plain", "zip", "gzip"])
@pytest.mark.parametrize("content", [TEXT, BINARY], ids=["text", "binary"])
def test_vectors_are_read_by_content_and_not_by_name(tmp_path, name, pack, content):
    found = Vectors(path=str(put(tmp_path / name, pack(content)))).of({"cat", "dog"})
    assert {w: v.tolist() for w, v in found.items()} == {"cat": [0.125, 0.25], "dog": [0.375, 0.5]}


@pytest.mark.parametrize("mark", ["\t", " ", "|"])
def test_points_that_could_group_thousands_are_not_taken_for_decimals(tmp_path, mark):
    sizes = "name,x\nmoss,800\nfern,1.200\nreed,45.002\n".replace(",", mark)
    with pytest.raises(api.GroundingError, match=r"1\.200 on line 3 could be .* thousands"):
        table(tmp_path, sizes).points()
    read = dict(table(tmp_path, sizes, decimal="comma").points())
    assert read == {"moss": (800,), "fern": (1200,), "reed": (45_002,)}
    assert dict(table(tmp_path, sizes.replace("800", "8.000")).points())["fern"] == (1.2,)
    square = "km,a,b,c\na,0,1.200,800\nb,1.200,0,950\nc,800,950,0".replace(",", mark)
    with pytest.raises(api.GroundingError, match=r"domain\.decimal"):
        matrix(tmp_path, square, values="distances").points()
    domain = matrix(tmp_path, square, values="distances", decimal="comma")
    assert domain.dissimilarities(range(3))[0].tolist() == [0, 1200, 800]


@pytest.mark.parametrize("decimal", [None, "comma"])
@pytest.mark.parametrize("name", ["t.xlsx", "t.json"])
def test_a_stored_number_among_decimal_commas_is_no_thousands(tmp_path, name, decimal):
    def read(retyped):
        rows = [["name", "x"], ["moss", "0,5"], ["fern", retyped], ["reed", "2,75"]]
        put(tmp_path / name, workbook(Data=rows) if name == "t.xlsx" else json.dumps(rows))
        return dict(api.Table(path=tmp_path / name, decimal=decimal).points())

    with pytest.raises(api.GroundingError, match=r"1\.234 on \w+ 3 is stored as a number"):
        read(1.234)
    assert read("1.234")["fern"] == (1234,)
    assert read(2.0 if name == "t.xlsx" else 2)["fern"] == (2,)


def as_r_writes(mark, *rows):
    return "".join(mark.join(map(json.dumps, row)) + "\n" for row in rows)


@pytest.mark.parametrize("mark", [" ", "\t"])
def test_tables_as_r_writes_them(tmp_path, mark):
    points = POINTS | {"route 66": (0.5, 0.25)} | ({'a 6" nail': (1, 2)} if mark == " " else {})
    rows = [[name, *point] for name, point in points.items()]
    numbered = [[str(2 * number), *row] for number, row in enumerate(rows, 1)]
    for lines in ([["x", "y"], *rows], [["plant", "x", "y"], *numbered]):
        domain = table(tmp_path, as_r_writes(mark, *lines))
        assert (dict(domain.points()), domain.axes) == (points, ("x", "y"))


def test_geojson_has_the_longitude_first(tmp_path):
    places = {"Fiji": (-17.7, 178.0), "Samoa": (-13.8, -172.1), "Oslo": (59.9, 10.7)}
    features = [
        {"properties": {"name": name}, "geometry": {"type": "Point", "coordinates": point[::-1]}}
        for name, point in places.items()
    ]
    domain = table(tmp_path, json.dumps({"features": features}), geometry="sphere")
    assert dict(domain.points()) == places
    assert domain.distance(places["Fiji"], places["Samoa"]) == pytest.approx(1140, rel=0.01)
    unnamed = table(tmp_path, ROWS, geometry="sphere", coordinates=(2, 3))
    first = {"name": "moss", "latitude": 0.84, "longitude": 0.76}
    assert noted(unnamed.notes())["spaces.unnamed_axes"] == first


def test_a_list_with_decimal_commas_is_not_read_as_twice_as_many_numbers(tmp_path):
    content = "moss\t[1,5 2,5]\nfern\t[2,25 3,5]\nreed\t[4,1 1,1]"
    with pytest.raises(api.GroundingError):
        table(tmp_path, content).points()
    assert dict(table(tmp_path, content.replace(",", ".")).points())["moss"] == (1.5, 2.5)


def test_a_name_alone_is_not_offered_as_a_header_which_would_cost_a_row(tmp_path):
    with pytest.raises(api.GroundingError, match="line 1 has nothing") as refusal:
        table(tmp_path, "apple,,\n" + ROWS).points()
    assert "domain.header" not in str(refusal.value)


def test_excels_hint_of_the_separator_is_no_row(tmp_path):
    assert dict(table(tmp_path, "sep=;\n" + ROWS.replace(",", ";")).points()) == POINTS


HEADER = "target,relation,landmark\n"


def triples(folder, content, **settings):
    return UserTable(path=str(put(folder / "t.csv", content)), **settings).triples()


def test_rows_above_the_header_are_never_lost_in_silence(tmp_path):
    with pytest.raises(api.GroundingError, match=r"header is on line 3, .* line 1, 2"):
        triples(tmp_path, f"cat,on,mat\ndog,in,box\n{HEADER}zebra,on,grass")
    titled = triples(tmp_path, f"Second wave\nExported,May\n{HEADER}cat,on,mat")
    assert titled.content == {("cat", "on", "mat"): 1}
    assert noted(titled.notes)["files.above_header"] == {"noun": "line", "numbers": [1, 2]}


@pytest.mark.parametrize("again", [HEADER.title(), "\ufeff" + HEADER])
def test_the_header_of_a_second_file_is_no_triple(tmp_path, again):
    loaded = triples(tmp_path, f"\ufeff{HEADER}cat,on,mat\n{again}cat,on,mat".encode())
    assert loaded.content == {("cat", "on", "mat"): 2}


def test_what_r_writes_for_an_empty_cell_is_no_word_and_no_image(tmp_path):
    rows = [["1", "cat", "on", "mat", "NA"], ["2", "cat", "on", "mat", "NA"]]
    rows += [["3", "dog", "on", "mat", 7], ["4", "dog", "on", "mat", 7.0]]
    rows += [["5", "NA", "on", "mat", 8]]
    content = as_r_writes("\t", ["target", "relation", "landmark", "image"], *rows)
    with pytest.raises(api.GroundingError, match="line 6 has no target, only NA"):
        triples(tmp_path, content)
    counts = triples(tmp_path, content, **SKIP).content
    assert counts == {("cat", "on", "mat"): 2, ("dog", "on", "mat"): 1}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.json", json.dumps([{"image": "a.jpg", "caption": ["a café", "a dog"]}])),
        ("t.csv", "image,caption\na.jpg,\"['a café', 'a dog']\""),
    ],
)
def test_a_list_of_captions_is_not_run_together_into_one(tmp_path, name, content):
    image(tmp_path / "a.jpg")
    path = str(put(tmp_path / name, content))
    for read in (UserFolder(path=path).photos, UserTable(path=path).descriptions):
        with pytest.raises(api.GroundingError, match="give each text its own row"):
            read()


def test_descriptions_without_words_are_counted(tmp_path):
    regions = [{"id": 1, "regions": [{"phrase": text} for text in ("a cat", None, "...")]}]
    loaded = VisualGenome(path=str(put(tmp_path / "r.json", json.dumps(regions)))).descriptions()
    assert loaded.content == [("a", "cat")]
    assert list(loaded.problems.named.values()) == [["''", "'...'"]]


def test_a_broken_line_of_flickr_and_a_folder_of_vectors_are_named(tmp_path):
    lines = json.dumps({"id": 1, "entity_sentences": []}) + "\n\n{,}\n"
    with pytest.raises(api.GroundingError, match="line 3 is not valid JSON"):
        Flickr(path=str(put(tmp_path / "f.jsonl", lines))).photos()
    with pytest.raises(api.GroundingError, match="is a folder"):
        Vectors(path=str(tmp_path)).of({"cat"})
