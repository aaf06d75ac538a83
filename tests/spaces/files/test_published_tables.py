"""Published files load as they are. The counts are those of Python's csv module."""

import csv

import pytest

from grounding import api
from grounding.spaces.files.headed import read_table
from grounding.spaces.files.sheet import TableFile
from grounding.studies.thesis.datasets.user_data import UserTable
from grounding.studies.thesis.datasets.vectors import Vectors

# The separator, the heading of the names, those of the coordinates, and the number of rows.
POINTS = {
    "colour_lists/wcs_chips.txt": ("\t", "cnum", ("L*", "a*", "b*"), 330),
    "colour_lists/many_languages.csv": (",", "commonName", ("avgL", "avgA", "avgB"), 1097),
    "norms/glasgow_norms.csv": (",", "Word", ("Valence", "Arousal"), 5553),
    "norms/things_size.csv": (";", "word", ("meanSize",), 1854),
    "norms/things_properties.csv": (",", "uniqueID", ("heavy_mean",), 1854),
    "places/world_place.csv": (",", "name", ("latitude", "longitude"), 39_585),
    "relations/authors_perplexity_matrix_sltc2018.tsv": ("\t", "inserted_relation", ("in",), 97),
}


def rows_of(path, separator="\t"):
    quoting = csv.QUOTE_NONE if separator == "\t" else csv.QUOTE_MINIMAL
    lines = path.read_text("utf-8-sig").removeprefix("#").split("\n")
    return list(csv.DictReader(lines, delimiter=separator, quoting=quoting))


@pytest.mark.parametrize("name", POINTS)
def test_a_table_of_points(real, name):
    separator, label, coordinates, count = POINTS[name]
    expected = [
        (" ".join(row[label].split()), tuple(float(row[column]) for column in coordinates))
        for row in rows_of(real(name), separator)
    ]
    assert len(expected) == count
    domain = api.Table(path=real(name), label=label, coordinates=coordinates)
    assert [point for _, point in domain.points()] == [point for _, point in sorted(expected)]


def test_colours_that_are_written_as_rgb(real):
    path = real("colour_lists/many_languages.csv")
    domain = api.Table(path=path, label="commonName", coordinates="avgColorRGBCode")
    assert (len(domain.items), domain.out_of_domain_distance) == (1097, 500)
    assert ("green", (94, 179, 80)) in domain.points()


@pytest.mark.parametrize("name", ["vg150_test_boxes.tsv", "vrd_boxes.tsv"])
def test_triples_with_images(real, name):
    path = real(f"relations/{name}")
    rows = rows_of(path)
    assert len(rows) == {"vg150_test_boxes.tsv": 41_324, "vrd_boxes.tsv": 37_993}[name]
    behind = {(r["image"], r["subject"], r["object"]) for r in rows if r["predicate"] == "behind"}
    counts = UserTable(path=str(path)).triples().content
    assert sum(counts[triple] for triple in counts if triple.relation == "behind") == len(behind)


def test_the_other_tables_of_the_thesis(real):
    def user(name):
        return UserTable(path=str(real(name)))

    assert user("relations/vg150_triple_counts.tsv").triples().content.total() == 862_490
    assert user("photos/region_pairs.tsv").triples().content.total() == 20_798
    assert len(user("relations/vg_region_phrases_factual.tsv").descriptions().content) == 40_369
    assert len(user("templates/logan_sadler_1996.csv").templates().content) == 10
    lexicon = TableFile(real("relations/spatial_lexicon.tsv"))
    assert len(read_table(lexicon, {"surface": (), "relation": ()}).rows) == 3389
    phrases = user("metaphor/AN-phrase-annotations.csv").phrases().content
    vectors = Vectors(path=str(real("metaphor/word2vec_gnews_subset.txt")))
    known = vectors.of({word for phrase in phrases for word in phrase[:2]})
    covered = [phrase for phrase in phrases if phrase.adjective in known and phrase.noun in known]
    assert (len(phrases), len(covered)) == (8592, 8492)
