"""Every template compiles, and golden files hold the words of the notes."""

import copy
import json
import pickle

import numpy as np
import pytest

from grounding.instruments.sample import Sample
from grounding.report.methods.drafting import environment
from grounding.studies.thesis.datasets.demo import Demo
from grounding.studies.thesis.datasets.user_data import UserTable
from grounding.text.references import references
from grounding.text.sentences import TEMPLATES, _compiled, entry, note
from tests.support.golden_files import assert_golden
from tests.support.matrix_files import LIST, SQUARE, matrix, text
from tests.support.notes import noted
from tests.support.table_files import CLEAN, ISLANDS, numbered, table

FILES = sorted(path.name.removesuffix(".yaml") for path in TEMPLATES.glob("*.yaml"))


def ids_under(entry_id):
    if not isinstance(found := entry(entry_id), dict):
        return [entry_id]
    return [each for key in found for each in ids_under(f"{entry_id}.{key}")]


def column(values):
    return "name,mass\n" + "".join(f"w{i},{value}\n" for i, value in enumerate(values))


@pytest.mark.parametrize("name", FILES)
def test_every_sentence_compiles(name):
    for sentence_id in ids_under(name):
        assert _compiled(sentence_id), sentence_id


def test_every_paragraph_compiles():
    names = environment().list_templates(["jinja"])
    assert names
    for name in names:
        environment().get_template(name)


def test_every_credit_names_a_known_paper():
    papers = {credit["paper"] for credit in entry("credits").values() if "paper" in credit}
    assert papers <= set(references())


def test_a_note_is_its_sentence_wherever_it_is_sent():
    said = note("spaces.unrated_pairs", missing=2, total=15)
    for twin in (pickle.loads(pickle.dumps(said)), copy.deepcopy(said)):
        assert (twin, twin.code, twin.figures) == (said, said.code, said.figures)
    assert json.loads(json.dumps({said: [said]})) == {said: [said]}


def test_a_study_without_answers_has_no_note_on_them(tmp_path):
    domain = matrix(tmp_path, SQUARE)
    assert noted(domain.notes()).keys() - noted(Sample.of(domain).notes()) == {"spaces.penalty"}


def test_the_notes_on_tables(tmp_path):
    cases = [
        (("Title\n# note\n" + numbered(CLEAN, "id,")).encode("cp1252"), {"encoding": "cp1252"}),
        (ISLANDS, {"coordinates": (2, 3)}),
        ("night,23\ndawn,5\nnoon,12\nmidnight,0", {"geometry": "circle", "period": 60}),
        (column([1, 2, 3, 4, 5, 6, -999]), {"missing": ()}),
        (column([1, 2, 3, 4, 5, "", -999]), {"missing": -999, "bad_rows": "skip"}),
        (column(10 ** np.linspace(-3, 3, 121)), {}),
        (column([1, 10, 100]), {"transform": "log"}),
    ]
    notes = ("\n".join(table(tmp_path, content, **given).notes()) for content, given in cases)
    assert_golden("notes/tables", "\n\n".join(notes))


def test_the_notes_on_matrices(tmp_path):
    cases = [
        (SQUARE, {"dimensions": 1}),
        (text(LIST), {"values": "distances", "transform": "rank", "dimensions": 1}),
        ("a,b,similarity\n1,2,9\n2,3,5\n1,3,4\n4,5,2", {"pair": ("a", "b"), "penalty": 9}),
    ]
    notes = ("\n".join(matrix(tmp_path, content, **given).notes()) for content, given in cases)
    assert_golden("notes/matrices", "\n\n".join(notes))


def test_the_notes_on_data_sets_and_their_size(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("Wave 2\ntarget,relation,landmark,by\ncat,on,mat,me\n...,in,box,me\n")
    triples, demo = UserTable(path=str(path)).triples(), Demo().phrases()
    assert (triples.size, demo.size) == ({"count": 1, "units": "triples"}, None)
    notes = [*triples.notes, *triples.problems.notes(), *demo.notes]
    assert_golden("notes/data_sets", "\n".join(notes))
