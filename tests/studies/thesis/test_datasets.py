"""Finding, downloading and reading the text data of the thesis's studies."""

import gzip
import hashlib
import io
import json
import pickle
import struct
import threading
import tracemalloc
import zipfile
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from grounding.errors import GroundingError
from grounding.spaces.templates import CELLS
from grounding.studies.thesis.datasets.base import Triple
from grounding.studies.thesis.datasets.lexicon import RELATIONS, canonical, find_relation, words_of
from grounding.studies.thesis.datasets.phrases import Gutierrez
from grounding.studies.thesis.datasets.templates import LoganSadler
from grounding.studies.thesis.datasets.user_data import UserTable
from grounding.studies.thesis.datasets.vectors import Vectors
from grounding.studies.thesis.datasets.visual_genome import VisualGenome
from grounding.studies.thesis.datasets.vrd import Vrd
from tests.support.files import put
from tests.support.notes import noted
from tests.support.table_files import workbook

NAME = "metaphor/AN-phrase-annotations.csv"
PAIRS = b"adjective,noun,metaphorical?,count\nbright_j,idea_n,y,#N/A\nbright_j,lamp_n,n,3\n"


def zipped(path, document):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(path.stem, json.dumps(document))
    return str(path)


def pin(monkeypatch, option, content):
    download = option.download._replace(sha256=hashlib.sha256(content).hexdigest())
    monkeypatch.setattr(option, "download", download)


@pytest.fixture
def server(monkeypatch):
    """Serves PAIRS, whose sum is pinned, whole or as the path says."""
    pin(monkeypatch, Gutierrez, PAIRS)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(404 if self.path == "/gone" else 200)
            self.send_header("Content-Length", str(len(PAIRS)))
            self.end_headers()
            self.wfile.write({"/cut": PAIRS[:40], "/other": PAIRS.upper()}.get(self.path, PAIRS))

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{httpd.server_port}", asked
        httpd.shutdown()


def test_a_file_is_downloaded_once_and_again_if_it_rots(server, tmp_path):
    address, asked = server
    data = Gutierrez(url=f"{address}/whole")
    assert data.phrases().content == [("bright", "idea", True), ("bright", "lamp", False)]
    data.phrases()
    assert len(asked) == 1
    put(tmp_path / "user-cache" / "data" / NAME, PAIRS.replace(b",y,", b",n,"))
    assert data.phrases().content[0].is_metaphor
    assert len(asked) == 2


@pytest.mark.parametrize(
    ("path", "cause"), [("other", "another SHA-256"), ("cut", "Incomplete"), ("gone", "404")]
)
def test_a_failed_download_leaves_nothing_and_says_what_to_fetch(
    server, cli, tmp_path, path, cause
):
    done = cli("study=metaphor", f"data.url={server[0]}/{path}")
    cache = tmp_path / "user-cache" / "data"
    assert done.fails_with(cause, *Gutierrez.download[1:], str(cache / NAME))
    assert not [file for file in cache.rglob("*") if file.is_file()]


def test_the_path_comes_first_then_the_variable_then_the_cache(server, tmp_path, monkeypatch):
    def first_noun(**settings):
        loaded = Gutierrez(url=f"{server[0]}/gone", **settings).phrases()
        return loaded.content[0].noun, "files.not_as_published" in noted(loaded.notes)

    put(tmp_path / "user-cache" / "data" / NAME, PAIRS)
    monkeypatch.setenv("GROUNDING_DATA", str(tmp_path / "data"))
    assert first_noun() == ("idea", False)
    put(tmp_path / "data" / NAME, PAIRS.replace(b"idea", b"day"))
    assert first_noun() == ("day", True)
    own = put(tmp_path / "own" / NAME, PAIRS.replace(b"idea", b"boy"))
    for path in (own, own.parent, tmp_path / "own"):
        assert first_noun(path=str(path)) == ("boy", True)
    with pytest.raises(GroundingError, match=r"Check data\.path"):
        first_noun(path=str(tmp_path / "nowhere"))
    assert not server[1]


def test_data_without_a_sum_is_not_fetched_and_other_data_is_refused(cli):
    assert cli("study=bias").fails_with("relationships.json.zip", "Put it at", "data=demo")
    assert cli("study=compose", "data=vrd").fails_with("has no spatial templates")


def pickled(tmp_path, content):
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(file, {"descr": "|O", "fortran_order": False, "shape": ()})
    file.write(pickle.dumps(np.array(content, dtype=object), protocol=2))
    return put(tmp_path / "templates.npy", file.getvalue())


def test_pickled_templates_need_the_right_sum_and_may_hold_arrays_only(tmp_path, monkeypatch):
    def load(content):
        path = pickled(tmp_path, content)
        pin(monkeypatch, LoganSadler, path.read_bytes())
        return LoganSadler(path=str(path)).templates().content

    grids = {"left": np.full((7, 7), 9.0), "above": np.full((7, 7), 3.0)}
    with pytest.raises(GroundingError, match="is a pickle, and its SHA-256"):
        LoganSadler(path=str(pickled(tmp_path, grids))).templates()
    assert load(grids) == {"above": [0.25] * 48, "left_of": [1.0] * 48}
    with pytest.raises(GroundingError, match=r"collections\.Counter"):
        load({"left": Counter()})


def test_a_table_of_templates_must_be_whole(tmp_path):
    rows = [f"{name};{r};{c};4,5\n" for name in ("near to", "far") for r, c in CELLS]

    def read(lines):
        path = put(tmp_path / "t.csv", "Ratings\n\nRelation;Row;Col;Rating\n" + "".join(lines))
        return UserTable(path=str(path)).templates().content

    assert read(rows)["near_to"] == [3.5 / 8] * 48
    for lines, cause in (
        (rows[1:], "no rating for near_to"),
        ([*rows, rows[0]], "line 100 .* already"),
        (["far;0;0;10\n"], "from 1 to 9"),
        (["far;0;0;1,234\n"], "decimal or thousands"),
    ):
        with pytest.raises(GroundingError, match=cause):
            read(lines)


TRIPLES = [["subject", "predicate", "object"], ["#café", "on", "mat"], ["a, b", "in", 'a 6" box']]
QUOTED = 'subject,predicate,object\n#café,on,mat\n"a, b",in,"a 6"" box"\n'
TABS = "".join("\t".join(row) + "\n" for row in TRIPLES)
FORMS = {
    "quoted.csv": QUOTED,
    "windows.csv": QUOTED.replace("\n", "\r\n").encode("utf-8-sig"),
    "titled.csv": 'My triples,,\n\n# a "note\n' + QUOTED + "# the end\n",
    "two lines.csv": QUOTED.replace("a, b", "a,\nb"),
    "tabs.tsv": TABS.encode("utf-16"),
    "stray quotes.tsv": TABS.replace("mat", '"mat').replace("a, b", 'a, b"'),
    "records.json": json.dumps([dict(zip(TRIPLES[0], row, strict=True)) for row in TRIPLES[1:]]),
    "book.xlsx": workbook(Notes=[["Year", 2024]], Data=TRIPLES),
}


@pytest.mark.parametrize("name", FORMS)
def test_a_table_is_read_in_every_form(tmp_path, name):
    loaded = UserTable(path=str(put(tmp_path / name, FORMS[name]))).triples()
    assert loaded.content == {("café", "on", "mat"): 1, ("a b", "in", "a 6 box"): 1}
    is_guessed = name not in ("book.xlsx", "records.json")  # JSON escapes its accents.
    encoding = noted(loaded.notes).get("files.encoding")
    assert bool(encoding and encoding["labels"] == ["#café"]) == is_guessed


def test_the_run_names_the_encoding_and_a_setting_overrides_it(cli, tmp_path):
    path = put(tmp_path / "d.csv", "phrase\na red cup\nthe man’s hat\n".encode("cp1252"))
    assert ("the", "man's", "hat") in UserTable(path=str(path)).descriptions().content
    job = ["study=pvectors", "data=table", f"data.path={path}", "dry_run=true"]
    assert "1252" in cli(*job).out
    assert "cp932" in cli(*job, "data.encoding=cp932").out
    assert "man痴" in cli(*job, "data.encoding=cp932").out
    for wrong in ("utf-8", "klingon"):
        assert cli(*job, f"data.encoding={wrong}").fails_with("d.csv", "data.encoding")


def test_the_ratings_metric_names_its_own_settings(cli, tmp_path):
    names = ("above", "below", "left of", "right of", "près")
    rows = [f"{name},{r},{c},5\n" for name in names for r, c in CELLS]
    put(tmp_path / "r.csv", ("relation,row,col,rating\n" + "".join(rows)).encode("cp850"))
    job = ["domain=spatial", "split=unseen_worlds", "model=nearest", "metric=ratings"]
    (run,) = cli(*job, "metric.path=r.csv", "metric.encoding=cp850").runs
    assert any("cp850: if 'près' looks wrong, set metric.enc" in n for n in run.facts["notes"])
    assert cli(*job, "metric.path=gone.csv").fails_with("Check metric.path")


def relationship(target, predicate, landmark):
    return {"subject": {"name": target}, "predicate": predicate, "object": {"names": [landmark]}}


def test_visual_genome_counts_a_triple_once_in_an_image(tmp_path):
    twice = [relationship("Cat", "ON", "mat"), relationship("cat ", "is on a", "mat")]
    images = [
        {"image_id": 1, "relationships": [*twice, relationship("", "on", "mat")]},
        {"image_id": 2, "relationships": [*twice, relationship("a", "to the left of", "b")]},
    ]
    loaded = VisualGenome(path=zipped(tmp_path / "relationships.json.zip", images)).triples()
    assert loaded.content == {("cat", "on", "mat"): 2, ("a", "left of", "b"): 1}
    assert [len(names) for names in loaded.problems.named.values()] == [1]


def test_visual_genome_is_streamed(tmp_path):
    images = [
        {"id": n, "regions": [{"phrase": "The cat's on a mat.", "other": "x" * 20_000}]}
        for n in range(1000)
    ]
    zipped(tmp_path / "region_descriptions.json.zip", images)
    tracemalloc.start()
    sentences = VisualGenome(path=str(tmp_path)).descriptions().content
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sentences == [("the", "cat's", "on", "a", "mat")] * 1000
    assert peak < 5_000_000  # The file unpacks to 20 MB.


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("r.json", '[{"image_id": 1, "relationships": []}, {"image_', "complete"),
        ("r.json", '[{"id": 1, "regions": []}]', "lacks 'relationships'"),
        ("r.json", '{"images": []}', "has no triples"),
        ("r.json.zip", "<html>Not found</html>", "complete"),
        ("r.csv", "a,b\n1,2", "needs a header with the columns target, relation, landmark"),
        ("r.csv", "subject,predicate,object,count\na,on,b,1.5", "line 2 .* whole number"),
        ("r.csv", 'subject,predicate,object\na,on,b\n"c,on,d\ne,on,f', "line 3 .* quotation"),
        ("r.csv", "subject,predicate,object,frequency\na,on,b", "has no count"),
        ("r.csv", "subject,predicate,object\na, red,on,b", "too many cells"),
    ],
)
def test_a_file_of_the_wrong_shape_is_named(tmp_path, name, content, cause):
    with pytest.raises(GroundingError, match=cause):
        VisualGenome(path=str(put(tmp_path / name, content))).triples()


def test_vrd_is_read_from_both_of_its_files(tmp_path):
    def one(target, predicate, landmark):
        nodes = [{"category": number, "bbox": [0, 1, 0, 1]} for number in (target, landmark)]
        return {"subject": nodes[0], "predicate": predicate, "object": nodes[1]}

    for name, content in {
        "objects": ["sky", "traffic light"],
        "predicates": ["above", "on the right of"],
        "annotations_train": {"a.jpg": [one(0, 0, 1), one(0, 0, 1)], "b.jpg": []},
        "annotations_test": {"c.jpg": [one(0, 0, 1), one(1, 1, 0)]},
    }.items():
        put(tmp_path / f"{name}.json", json.dumps(content))
    assert Vrd(path=str(tmp_path)).triples().content == {
        Triple("sky", "above", "traffic light"): 2,
        Triple("traffic light", "right of", "sky"): 1,
    }


VECTORS = {"café": [0.5, -1.25, 2.0], "Cat": [9.0, 9.0, 9.0], "cat": [2.0**-121 * 1.25, 0.0, 10.0]}
GLOVE = "".join(f"{word} {' '.join(map(str, values))} \n" for word, values in VECTORS.items())
BINARY = b"3 3\n" + b"".join(
    word.encode() + b" " + struct.pack("<3f", *values) + b"\n" for word, values in VECTORS.items()
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", GLOVE + "cat . flap 1 2 3\n"),
        ("word2vec.txt", "3 3\r\n" + GLOVE.replace("\n", "\r\n")),
        ("word2vec.bin", BINARY),
        ("word2vec.bin.gz", gzip.compress(BINARY, mtime=0)),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_vectors_are_read_in_each_form(tmp_path, name, content):
    found = Vectors(path=str(put(tmp_path / name, content))).of({"café", "cat", "dog"})
    assert {word: vector.tolist() for word, vector in found.items()} == {
        word: VECTORS[word] for word in ("café", "cat")
    }


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("v.bin", BINARY[:-5], "ends after 2 of its 3"),
        ("v.txt", "4 3\n" + GLOVE, "has 3 vectors, but its first line says 4"),
        ("v.txt", "dog 1 2 3\ncat 1 2\n", "has 2 numbers, not 3"),
        ("v.txt", "cat 1 2 nan\n", "not finite"),
    ],
    ids=range(4),
)
def test_damaged_vectors_are_refused(tmp_path, name, content, cause):
    with pytest.raises(GroundingError, match=cause):
        Vectors(path=str(put(tmp_path / name, content))).of({"cat"})


def test_a_models_vector_is_the_mean_over_the_words_tokens(tiny, tokenizer):
    from safetensors.numpy import load_file

    table, tokens = load_file(tiny / "model.safetensors"), tokenizer.encode(" saucepan")
    assert len(tokens) > 1
    expected = table["transformer.wte.weight"][tokens].mean(axis=0)
    assert Vectors(model=str(tiny)).of({"saucepan"})["saucepan"] == pytest.approx(expected)


def test_the_longest_relation_wins_and_variants_become_one():
    words = words_of("A cup in a box, on the left side of the table!")
    assert words[slice(*find_relation(words))] == ("on", "the", "left", "side", "of")
    assert find_relation(("a", "red", "cup")) is None
    lefts = ["to the left of", "ON LEFT SIDE OF", "left_of", "is left of the", "left"]
    assert set(map(canonical, lefts)) == {"left of"}
    assert [canonical(p) for p in ("in the front of", "sit on", "a")] == [
        "in front of",
        "sit on",
        "a",
    ]


def test_both_forms_of_the_real_templates_agree_with_the_published_sums(real):
    pickle_form = LoganSadler(path=str(real("templates/logan_sadler.npy"))).templates()
    table_form = LoganSadler(path=str(real("templates/logan_sadler_1996.csv"))).templates()
    assert pickle_form.checksum == table_form.checksum
    assert sum(pickle_form.content["above"]) == pytest.approx(18.7275)


def test_the_lexicon_has_all_relations_of_the_authors_matrix(real):
    with real("relations/authors_perplexity_matrix_sltc2018.tsv").open() as file:
        theirs = file.readline().strip().split("\t")[1:]
    assert [name for name in theirs if tuple(name.split()) not in RELATIONS] == []
