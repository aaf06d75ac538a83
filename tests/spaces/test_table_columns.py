"""A table's gaps, tails and other columns, and lists of names that have no values."""

import json

import numpy as np
import pytest
from scipy.stats import pearsonr, spearmanr

from grounding import api
from grounding.spaces.tails import find_lopsided
from grounding.spaces.unrated import read_unrated
from grounding.text.sentences import say
from tests.support.files import put
from tests.support.notes import noted
from tests.support.table_files import table, workbook


def column(values, heading="mass"):
    return f"name,{heading}\n" + "".join(f"w{i},{x}\n" for i, x in enumerate(values))


@pytest.mark.parametrize(("code", "uses"), [(-999, 1), (99, 1), (-999, 12)])
def test_a_code_for_a_gap_is_named_and_then_left_out(tmp_path, code, uses):
    values = np.random.default_rng(0).normal(5, 1.5, 60).round(2)
    content = column([*values, *[float(code)] * uses])
    (found,) = table(tmp_path, content, missing=()).lopsided_axes
    assert (found.axis, found.name) == ("mass", "w60")
    outlier = noted(table(tmp_path, content, missing=()).notes())["spaces.outlier"]
    assert (outlier["value"], bool(outlier["transforms"])) == (code, True)
    mended = table(tmp_path, content, missing=[code])
    assert len(mended.left_out()[say("files.problems.marked_missing")]) == uses
    assert mended.lopsided_axes == []
    assert mended.checksum == table(tmp_path, column(values)).checksum


def test_a_code_is_no_latitude_and_no_sd(tmp_path):
    places = "name,lat,lon\na,1,2\nb,3,4\nc,5,6\nd,-999,-999"
    assert table(tmp_path, places, geometry="sphere", missing=-999).concepts == ("a", "b", "c")
    rated = "name,x,sd,n\na,1,1,9\nb,3,1,9\nc,5,1,9\nd,7,-1,9"
    assert table(tmp_path, rated, sd="sd", n="n", missing=-1).concepts == ("a", "b", "c")


@pytest.mark.parametrize("size", [4, 10, 20, 50, 500])
def test_ordinary_values_are_seldom_called_lopsided(size):
    random = np.random.default_rng(0)
    samples = [*random.normal(size=(300, size)), *random.uniform(size=(100, size))]
    assert np.mean([bool(find_lopsided("x", x, str, True)) for x in samples]) <= 0.02


def test_a_heavy_tail_is_offered_a_transform_that_mends_it(tmp_path):
    masses = 10 ** np.linspace(-3, 3, 121)
    (found,) = table(tmp_path, column(masses)).lopsided_axes
    assert (found.name, found.sentence.figures["transforms"]) == (None, ["log", "rank"])
    for transform, expected in (("log", np.linspace(-3, 3, 121)), ("rank", np.arange(1, 122))):
        domain = table(tmp_path, column(masses), transform=transform)
        assert [dict(domain.points())[f"w{i}"][0] for i in range(121)] == pytest.approx(expected)
        assert domain.lopsided_axes == []


def test_each_axis_has_the_ceiling_that_the_true_values_reach(tmp_path):
    random = np.random.default_rng(0)
    true = random.normal(100, 3, size=(2000, 2))
    means = random.normal(true, [1, 3])
    lines = [f"w{i},{x:.2f},{y:.2f},4,12,16\n" for i, (x, y) in enumerate(means)]
    content, settings = "word,Calm,Noisy,a,b,n\n" + "".join(lines), {"sd": ("a", "b"), "n": "n"}
    for transform in (None, "log"):
        domain = table(tmp_path, content, transform=transform, **settings)
        for axis, ours, theirs in zip(("Calm", "Noisy"), true.T, means.T, strict=True):
            ceiling = domain.axis_ceiling(axis)
            assert ceiling["pearson"] == pytest.approx(pearsonr(ours, theirs)[0], abs=0.03)
            assert ceiling["spearman"] == pytest.approx(spearmanr(ours, theirs)[0], abs=0.03)
    assert table(tmp_path, content, transform="rank", **settings).axis_ceiling("Calm") == {}


@pytest.mark.parametrize("bad_rows", ["refuse", "skip"])
def test_a_column_that_is_mostly_empty_costs_no_rows(tmp_path, bad_rows):
    content = "name,x,ward\n" + "".join(f"p{i},{i},{'' if i % 4 else 7}\n" for i in range(12))
    with pytest.raises(api.GroundingError, match=r"ward.* 9 of the 12 rows.*domain.coordinates"):
        table(tmp_path, content, bad_rows=bad_rows).points()
    assert len(table(tmp_path, content, coordinates="x").items) == 12


@pytest.mark.parametrize(
    ("row", "is_kept"),
    [("mean,2.2", True), ("total,6", True), ("Mean,5.1", False), ("Sum,20.5", False)],
)
def test_a_summary_is_known_by_its_values(tmp_path, row, is_kept):
    domain = table(tmp_path, f"word,x\nwarm,8.5\nkind,7\ncold,3\nvile,2\n{row}", bad_rows="skip")
    assert len(domain.items) == 4 + is_kept
    assert ("files.not_summaries" in noted(domain.notes())) == is_kept


SENSES = """word;Sense;lang;concept;count;size
seal;stamp;en;STAMP;1,5;2,0
seal;animal;en;SEAL;NA;6,5
Robbe;Tier;de;seal;-1;6,0
Siegel;Stempel;de;STAMP;30;2,5
"""


def test_the_other_columns_follow_the_items(tmp_path):
    domain = table(tmp_path, SENSES, label="word", coordinates="size", missing=-1)
    columns = domain.item_columns
    assert [item.world[0] for item in domain.items] == [6, 2.5, 2, 6.5]
    assert columns.text("sense", "carriers") == ["Tier", "Stempel", "stamp", "animal"]
    counts = columns.numbers("count", "controls")
    assert counts == pytest.approx([np.nan, 30, 1.5, np.nan], nan_ok=True)
    with pytest.raises(api.GroundingError, match=r"carriers .*'gloss'.*Choose from: word, Sense"):
        columns.text("gloss", "carriers")
    with pytest.raises(api.GroundingError, match=r"controls needs numbers .* 'Robbe' has 'de'"):
        columns.numbers("lang", "controls")
    with pytest.raises(api.GroundingError, match="domain=months has no columns"):
        api.Months().item_columns.text("sense", "carriers")
    edited = table(tmp_path, SENSES.replace("Tier", "Säuger"), label="word", coordinates="size")
    assert edited.item_columns.checksum(["sense"]) != columns.checksum(["sense"])
    assert edited.item_columns.checksum(["lang"]) == columns.checksum(["lang"])


def test_rows_of_one_concept_are_known_in_each_of_two_groups(tmp_path):
    domain = table(tmp_path, SENSES, coordinates="size", concept="concept", group="lang")
    assert list(domain.concept_ids.values()) == ["SEAL", "STAMP", "STAMP", "SEAL"]
    assert list(domain.groups.values()) == ["de", "de", "en", "en"]
    by_word = table(
        tmp_path, SENSES, coordinates="size", label="word", concept="word", group="lang"
    )
    assert by_word.concept_ids["seal #2"] == by_word.concept_ids["seal"]
    assert by_word.checksum != domain.checksum


WORDS = ["zebra", "ice cream", "word", "Paris, Texas", "#metoo", "zebra"]
SAVED = {
    "plain.txt": "\n".join(WORDS),
    "pasted.txt": "\n".join(["```text", *WORDS, "```"]),
    "headed.txt": "\ufeffWord\r\n\r\n# A comment\r\n" + "\r\n".join(WORDS),
    "table.csv": "My list\nid;word\n" + "".join(f"{i};{w}\n" for i, w in enumerate(WORDS)),
    "own heading.tsv": "note\tStimulus\n" + "".join(f"x\t{word}\n" for word in WORDS),
    "records.json": json.dumps([{"name": word} for word in WORDS]),
    "book.xlsx": workbook(Words=[[word] for word in WORDS if word != "word"]),
}


@pytest.mark.parametrize("file", SAVED)
def test_names_without_values_keep_their_order(tmp_path, file):
    like = table(tmp_path, "stimulus,x\na,1\nb,2\nc,4")
    expected = [word for word in WORDS if word != "word" or file != "book.xlsx"]
    assert read_unrated(put(tmp_path / file, SAVED[file]), like).names == expected


def test_names_without_values_have_their_context(tmp_path):
    read = read_unrated(put(tmp_path / "new.csv", SENSES))
    assert read.columns.text("sense", "carriers") == ["stamp", "animal", "Tier", "Stempel"]
    assert (
        read.checksum
        != read_unrated(put(tmp_path / "new.csv", SENSES.replace("Tier", "Zoo"))).checksum
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no names"),
        ("word\n", "holds no names"),
        ("bank,river\nbark,tree\n", "no heading says which"),
        ("bank\triver\nbark\ttree\n", "no heading says which"),
        ("word,sense\nbank,river\n,tree\n", "line 3 has no name"),
    ],
)
def test_a_doubtful_list_of_names_is_refused(tmp_path, content, message):
    with pytest.raises(api.GroundingError, match=message):
        read_unrated(put(tmp_path / "new.txt", content))


def test_a_fault_of_the_reader_is_not_blamed_on_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr("grounding.spaces.table.find_layout", None)
    with pytest.raises(TypeError):
        table(tmp_path, column([1, 2, 4])).points()
