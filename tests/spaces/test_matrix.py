"""Similarities and distances, in the layouts that people keep them in."""

import io
import itertools
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import savemat
from scipy.spatial.distance import pdist, squareform
from scipy.stats import rankdata
from sklearn.manifold import smacof

from grounding import api
from grounding.spaces.scaling import scale, stress
from grounding.text.sentences import code_of
from tests.support.matrix_files import (
    HEADER,
    KM,
    LIST,
    NAMES,
    PAIRS,
    POINTS,
    SQUARE,
    matrix,
    rows,
    text,
)
from tests.support.notes import noted
from tests.support.table_files import PIECES, workbook


def saved(save, value):
    save(file := io.BytesIO(), value)
    return file.getvalue()


BELOW = rows(keep=lambda i, j: j < i)
FORMS = {
    "square.csv": SQUARE,
    "corner.csv": "Road distances\n\ntown" + SQUARE,
    "capital headings.csv": text([map(str.upper, HEADER), *rows()]),
    "no corner.csv": SQUARE[1:],
    "decimal commas.csv": SQUARE.replace(",", ";").replace(".", ","),
    "rows reversed.csv": text([HEADER, *rows()[::-1]]),
    "no row names.csv": text([NAMES, *KM.tolist()]),
    "no header.tsv": text(rows(), "\t"),
    "lower.csv": text([HEADER, *rows(keep=lambda i, j: j <= i)]),
    "upper.csv": text([HEADER, *rows(keep=lambda i, j: j >= i, empty="NA")]),
    "upper without diagonal.csv": text([HEADER, *rows(keep=lambda i, j: j > i)]),
    "zeros above.csv": text([HEADER, *rows(keep=lambda i, j: j < i, empty=0)]),
    "as R prints it.csv": text([NAMES[:-1], *BELOW[1:]]),
    "lower without header.txt": text(rows(keep=lambda i, j: j <= i), " "),
    "lower without header or diagonal.csv": text(BELOW),
    "book.xlsx": workbook(Km=[["Title"], *([None, *row] for row in [HEADER, *rows()])]),
    "nested.json": json.dumps({n: dict(zip(NAMES, row, strict=True)) for n, *row in rows()}),
    "pairs.csv": text(LIST),
    "pairs without header.tsv": text(LIST[1:], "\t"),
    "pairs between spaces.txt": text(LIST, " ").replace("Cole Bay", '"Cole Bay"'),
    "pairs with a code.csv": text([*LIST, ["Bex", "Ayr", "-999.0"], ["Gow", "Ayr", -999]]),
    "pairs in both orders.csv": text([*LIST, *([b, a, km] for a, b, km in LIST[1:])]),
    "pairs after a gap.csv": text([LIST[0], ["Bex", "Ayr", "NA"], *LIST[1:]]),
    "pairs with a loose accent.csv": text(LIST).replace("É", "E\u0301", 1),
    "pairs.json": json.dumps([dict(zip(LIST[0], row, strict=True)) for row in LIST[1:]]),
}


def in_given_order(domain):
    return domain.dissimilarities([domain.concepts.index(name) for name in NAMES])


@pytest.mark.parametrize("file", FORMS)
def test_every_layout_gives_the_same_space(tmp_path, file):
    domain = matrix(tmp_path, FORMS[file], file, values="distances", missing=-999)
    assert in_given_order(domain).tolist() == KM.tolist()
    assert domain.checksum == matrix(tmp_path, SQUARE).checksum


UNNAMED = {
    "commas.csv": text(KM),
    "spaces.txt": saved(np.savetxt, KM),
    "upper.csv": text(np.where(np.tri(6, k=-1), "", KM)),
    "array.npy": saved(np.save, np.where(KM > 0, KM, np.nan).astype(np.float32)),
    "infinite diagonal.npy": saved(np.save, np.where(KM > 0, KM, -np.inf)),
    "workspace.mat": saved(savemat, {"km": KM, "towns": 6, "title": "km"}),
}


@pytest.mark.parametrize("file", UNNAMED)
def test_a_square_of_numbers_alone_takes_its_names_from_the_labels(tmp_path, file):
    domain = matrix(tmp_path, UNNAMED[file], file, labels=tuple(NAMES), values="distances")
    assert in_given_order(domain).tolist() == KM.tolist()


def test_a_numeric_corner_is_a_header_if_the_setting_says_so(tmp_path):
    square = text([[0, *range(1, 7)], *([i, *row] for i, row in enumerate(KM, 1))])
    domain = matrix(tmp_path, square, header=True, labels=tuple(NAMES))
    assert in_given_order(domain).tolist() == KM.tolist()


def test_distances_below_zero_keep_their_order(tmp_path):
    shifted = np.where(KM > 0, KM - 20, 0).round(1)
    domain = matrix(tmp_path, text([HEADER, *rows(shifted)]), values="distances")
    assert in_given_order(domain).tolist() == shifted.tolist()
    at = dict(domain.points())
    assert np.corrcoef(pdist([at[name] for name in NAMES]), squareform(KM))[0, 1] > 0.95


def test_a_transform_of_pairs_is_measured_from_the_closest_pair(tmp_path):
    alike = text([HEADER, *rows(10 ** (-KM / 10))])
    logged = in_given_order(matrix(tmp_path, alike, transform="log"))
    assert squareform(logged) == pytest.approx((squareform(KM) - 10) / 10)
    ranked = in_given_order(matrix(tmp_path, alike, transform="rank"))
    assert squareform(ranked).tolist() == (rankdata(squareform(KM)) - 1).tolist()


def test_a_code_among_the_pairs_is_named_even_where_raters_would_hide_it(tmp_path):
    lines = [[f"p{rater}", *line] for rater in range(4) for line in LIST[1:]]
    lines[1][3] = -999
    content = text([["rater", "a", "b", "distance"], *lines])
    with pytest.raises(api.GroundingError, match=r"domain\.missing=\[-999\]"):
        _ = matrix(tmp_path, content).items
    (found,) = matrix(tmp_path, content, missing=()).lopsided_axes
    assert (found.name, found.sentence.code) == ("Ayr – Cole Bay", "spaces.outlier")
    assert found.sentence.figures["value"] == -999
    assert found.sentence.figures["transforms"] == ["rank"]
    mended = matrix(tmp_path, content, missing=(-999,))
    assert (in_given_order(mended).tolist(), mended.lopsided_axes) == (KM.tolist(), [])


# Synthetic pairs, in the layouts of well-known lists.
WORDS = ["owl hen 3.86", "hen cod 5.8", "cod owl 7", "run walk 1.5", "jog run 9.25", "owl owl 10"]
LISTS = {
    "between spaces": ("", "{} {} {}\n", {}),
    "with a header": ("Word 1,Word 2,Human (mean)\r\n", "{},{},{}\r\n", {}),
    "under comments": ("# A list\n# Word 1\tWord 2\tHuman (mean)\n", "{}\t{}\t{}\n", {}),
    "between tags": ("", "{}\t{}\tV\t{}\tSYNONYMS\n", {}),
    "among other numbers": ("w1\tw2\tPOS\tscore\tSD\n", "{}\t{}\tA\t{}\t1\n", {"value": "score"}),
}


@pytest.mark.parametrize("form", LISTS)
def test_pairs_that_do_not_connect_give_their_values_and_no_prompt(tmp_path, form):
    top, line, settings = LISTS[form]
    content = top + "".join(line.format(*words.split()) for words in WORDS)
    domain = matrix(tmp_path, content, "pairs.txt", values="similarities", **settings)
    pairs = zip(*domain.rated_pairs, strict=True)
    assert {(domain.items[i].label, domain.items[j].label): x for i, j, x in pairs} == {
        ("hen", "owl"): 6.14, ("cod", "hen"): 4.2, ("cod", "owl"): 3, ("run", "walk"): 8.5,
        ("jog", "run"): 0.75,
    }  # fmt: skip
    assert domain.highest_similarity == 10
    assert noted([domain.doubt_on_points]) == {"spaces.unjoined_sets": {"sets": 2}}
    with pytest.raises(api.Refused, match="study=geometry"):
        domain.question(domain.items[0].world)


@pytest.mark.parametrize(
    ("share", "has_structure", "doubt"),
    [(0.6, True, ""), (0.6, False, "spaces.poor_prediction"), (0.03, True, "spaces.loose_names")],
)
def test_points_are_trusted_only_if_the_pairs_fix_them(tmp_path, share, has_structure, doubt):
    random = np.random.default_rng(0)
    values = pdist(random.normal(size=(30, 2)))
    values = values if has_structure else random.permutation(values)
    pairs = zip(itertools.combinations(range(30), 2), values, strict=True)
    lines = [[f"w{i}", f"w{j}", x] for (i, j), x in pairs if j == i + 1 or random.random() < share]
    found = matrix(tmp_path, text([["a", "b", "distance"], *lines])).doubt_on_points
    assert code_of(found) == doubt if doubt else not found


def test_the_points_keep_the_distances_and_the_notes_say_how_well(tmp_path):
    domain = matrix(tmp_path, SQUARE)
    at = dict(domain.points())
    assert pdist([at[name] for name in NAMES]) == pytest.approx(pdist(POINTS), abs=0.2)
    fit = noted(domain.notes())["spaces.scaling"]
    assert (fit["dimensions"], fit["stress"] < 0.0095, fit["is_poor"]) == (2, True, False)
    assert noted(matrix(tmp_path, SQUARE, dimensions=1).notes())["spaces.scaling"]["is_poor"]


def test_similarities_are_turned_round_and_a_small_edit_is_a_new_run(tmp_path):
    alike = (100 - KM).round(1)
    domain = matrix(tmp_path, text([HEADER, *rows(alike)]))
    assert in_given_order(domain).tolist() == KM.tolist()
    alike[0, 1] = alike[1, 0] = 90.00001
    edited = matrix(tmp_path, text([HEADER, *rows(alike)]))
    assert (edited.items == domain.items, edited.checksum == domain.checksum) == (True, False)


def test_a_missing_pair_stays_missing_and_is_placed_by_the_others(tmp_path):
    domain = matrix(tmp_path, SQUARE.replace("10.0", ""), values="distances")
    assert np.argwhere(np.isnan(in_given_order(domain))).tolist() == [[0, 1], [1, 0]]
    assert domain.distance(*(item.world for item in domain.items[:2])) == pytest.approx(10, abs=0.5)


def test_scaling_fits_as_well_as_scikit_learns():
    values = squareform(pdist(np.random.default_rng(0).normal(size=(25, 5)), "cityblock"))
    theirs, _ = smacof(values, n_components=3, n_init=4, eps=1e-7, random_state=0)
    by_hand = np.linalg.norm(pdist(theirs) - squareform(values)) / np.linalg.norm(
        squareform(values)
    )
    assert stress(values, theirs) == pytest.approx(by_hand)
    assert stress(values, scale(values, 3)) < by_hand + 0.005


def test_a_sparse_list_is_scaled_as_a_dense_one_is(monkeypatch):
    random = np.random.default_rng(0)
    values = pdist(random.normal(size=(120, 2)))
    values = squareform(np.where(random.random(len(values)) < 0.035, values, np.nan))
    sparse = scale(values, 2)
    monkeypatch.setattr("grounding.spaces.scaling._SPARSE", 1)
    assert sparse == pytest.approx(scale(values, 2), abs=0.011)


def test_raters_give_a_ceiling_in_rows_or_in_columns(tmp_path):
    given = (squareform(KM) + np.random.default_rng(0).uniform(0, 40, (8, 15))).round(1)
    long = [[f"p{r}", *LIST[p + 1][:2], given[r, p]] for r in range(8) for p in range(15)]
    wide = [[*LIST[p + 1][:2], *given[:, p]] for p in range(15)]
    in_rows = matrix(tmp_path, text([["participant", "a", "b", "distance"], *long]), "long.csv")
    in_columns = matrix(tmp_path, text(wide), value=tuple(range(3, 11)), values="distances")
    assert squareform(in_given_order(in_rows)) == pytest.approx(given.mean(axis=0))
    assert in_rows.checksum == in_columns.checksum
    assert 0.8 < in_rows.noise_ceiling["rsa"] < 1
    assert matrix(tmp_path, SQUARE).noise_ceiling == {}


def test_numbered_stimuli_take_names_from_a_list_or_a_table(tmp_path):
    numbered = text([["i", "j", "distance"], *([i + 7, j + 7, KM[i, j]] for i, j in PAIRS)], ";")
    (tmp_path / "names.csv").write_text(text([["id", "name"], *enumerate(NAMES, 7)]), "utf-8")
    for labels in (tuple(NAMES), str(tmp_path / "names.csv")):
        domain = matrix(tmp_path, numbered.replace(".", ","), pair=("i", "j"), labels=labels)
        assert in_given_order(domain).tolist() == KM.tolist()
    square = text([["", *range(6)], *([i, *row] for i, row in enumerate(KM))])
    assert "files.bare_numbers" in noted(matrix(tmp_path, square).notes())
    assert in_given_order(matrix(tmp_path, square, labels=tuple(NAMES))).tolist() == KM.tolist()


ALIKE = np.where(KM > 0, (1 - KM / 70).round(2), 0)
MIXED = np.tril(KM) + np.triu(ALIKE)


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        (text(LIST), {}, "Set domain.values"),
        (text([HEADER, *rows(ALIKE)]), {}, "Set domain.values"),
        (text([HEADER, *rows(100 - KM)]), {"values": "distances"}, "diagonal holds the highest"),
        (SQUARE.replace("Dun", "Dunn", 1), {}, "Only a row: 'Dun'. Only a column: 'Dunn'"),
        (SQUARE.replace("Dun", "Bex"), {}, "more than one row is named Bex"),
        (SQUARE.replace("Dun", "ayr"), {}, "differ only in case"),
        (SQUARE.replace("25.0", "far", 1), {}, "line 2 has 'far'"),
        (text([HEADER, *rows(MIXED)]), {}, "two triangles seem to hold different things"),
        (text([HEADER, *([n, *KM[i, i:]] for i, n in enumerate(NAMES))]), {}, "grow shorter"),
        (text(BELOW[1:]), {}, "Put the first name on a row above"),
        (text(KM), {}, "no names. Give them in domain.labels"),
        (text(KM, " "), {}, "no names. Give them in domain.labels"),
        (text(np.where(KM > 0, KM, "")), {}, "no names. Give them in domain.labels"),
        (text(KM), {"labels": tuple("abcde")}, "domain.labels has 5 names"),
        (saved(np.save, KM), {}, "no names. Give them in domain.labels"),
        (saved(np.save, squareform(KM)), {}, r"shape \(15,\)"),
        (saved(np.save, KM.astype(object)), {}, "holds a pickle"),
        (saved(np.save, KM)[:-9], {}, "damaged"),
        (saved(savemat, {"km": KM, "miles": KM / 1.6}), {}, "domain.sheet .*: km, miles"),
        (saved(savemat, {"km": KM})[:200], {}, "damaged"),
        (
            SQUARE.replace("10.0", "0"),
            {"transform": "log", "values": "distances"},
            "'Ayr – Bex' has 0",
        ),
        (text([*row, 1] for row in LIST), {}, "domain.header|domain.value"),
        (text(LIST), {"labels": ("a", "b")}, "domain.labels has 2 names"),
        (SQUARE, {"dimensions": 6}, "5 at most"),
    ],
    ids=range(24),
)
def test_a_doubtful_file_names_its_cause(tmp_path, content, settings, message):
    with pytest.raises(api.GroundingError, match=message):
        matrix(tmp_path, content, **settings).points()


@pytest.mark.parametrize("file", ["square.csv", "no corner.csv", "lower.csv", "no header.tsv"])
def test_a_table_that_is_a_matrix_is_sent_on(tmp_path, file):
    (tmp_path / file).write_text(FORMS[file], "utf-8")
    with pytest.raises(api.GroundingError, match="Use domain=matrix"):
        api.Table(path=tmp_path / file).points()


@settings(max_examples=300)
@given(
    content=st.sampled_from([form for form in FORMS.values() if isinstance(form, str)]),
    edits=st.lists(st.tuples(st.integers(0, 300), st.integers(0, 60), st.sampled_from(PIECES))),
)
def test_a_damaged_file_gives_a_space_or_a_clear_error(tmp_path_factory, content, edits):
    for start, length, piece in edits[:3]:
        content = content[:start] + piece + content[start + length :]
    domain = matrix(tmp_path_factory.getbasetemp(), content, values="distances")
    try:
        outcome = len(domain.items)
    except api.GroundingError as error:
        outcome = str(error)
    assert outcome >= 3 if isinstance(outcome, int) else " as a table: " not in outcome


def test_a_matrix_serves_the_mapping_study(cli, tmp_path):
    matrix(tmp_path, SQUARE)
    job = ["domain=matrix", "domain.path=matrix.csv", "domain.name=towns", "model=nearest"]
    original, rotated = cli("-m", *job, "world_transform=original,rotated").runs
    assert original.titles["domain"] == "towns"
    assert rotated.metrics["distance"]["value"] == pytest.approx(
        original.metrics["distance"]["value"]
    )


def test_the_published_files(real):
    ekman = api.Matrix(path=real("similarity/ekman.csv"))
    assert (len(ekman.items), ekman.dissimilarities([0, 1])[0, 1]) == (14, 0.14)
    towns = api.Matrix(path=real("similarity/north_island_km.csv"))
    assert (len(towns.items), towns.dissimilarities([0, 1])[0, 1]) == (11, 505)
    pitch = api.Matrix(
        path=real("similarity/pitch_ratings.csv"),
        pair=("idx_1", "idx_2"),
        value="answer",
        values="similarities",
        labels=api.Pitch().concepts[24:49],
    )
    assert len(pitch.items) == 25
    # Marjieh et al. (2024) give a split-half reliability of 0.95.
    assert pitch.noise_ceiling["rsa"] ** 2 == pytest.approx(0.95, abs=0.01)


def test_the_published_lists_of_pairs(real):
    men = api.Matrix(path=real("similarity/men.txt"), values="similarities")
    simlex = api.Matrix(
        path=real("similarity/simlex999.txt"), value="SimLex999", values="similarities"
    )
    assert len(men.rated_pairs.values) == 3000
    assert len(simlex.rated_pairs.values) == 998  # One pair is listed in both orders.
    assert len(simlex.items) == 1028
