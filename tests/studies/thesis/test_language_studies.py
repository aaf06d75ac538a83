"""Studies 1 to 4: each finds the effect that was planted, and none where none was."""

import math
from collections import Counter

import numpy as np
import pytest
from scipy.stats import spearmanr

from grounding.report.tables.pooling import merge
from grounding.studies.thesis.bias import frog
from grounding.studies.thesis.bias.folds import divide, frequencies, has_enough, without_rare_words
from grounding.studies.thesis.compose.corpus import compose, hold_out, make_corpus
from grounding.studies.thesis.compose.study import Compose
from grounding.studies.thesis.datasets.base import Triple
from grounding.studies.thesis.datasets.demo import Demo
from grounding.studies.thesis.datasets.templates import LoganSadler
from grounding.studies.thesis.metaphor import protocols
from grounding.studies.thesis.pvectors.geometry import (
    analogies,
    cluster,
    normalise,
    odd_one_out,
    own_relation_best,
)
from grounding.studies.thesis.pvectors.study import perplexity_matrix

pytestmark = pytest.mark.usefixtures("blank_figures")

PLANTED = pytest.mark.parametrize("planted", [True, False])
BIAS = ("study=bias", "data=demo", "folds=2", "train_per_relation=100", "test_per_relation=40")


@PLANTED
def test_compose(cli, planted):
    done = cli(
        "study=compose", "data=demo", f"data.planted={planted}", "training.learning_rate=0.02"
    )
    values, item = done.values, done.run.items[9]
    if planted:
        assert values["spearman_all"] > 0.6
        assert values["spearman_single"] > 0.8
    else:
        assert abs(values["spearman_all"]) < 0.2
    assert abs(values["untrained_all"]) < 0.2
    assert item["spearman"] == pytest.approx(spearmanr(item["template"], item["logprobs"])[0])


def test_phrases_that_were_never_seen_are_composed(cli, monkeypatch):
    """The demo's four relations leave only three AND phrases to hold out, so here are eight."""
    compass = {"n": (-1, 0), "e": (0, 1), "s": (1, 0), "w": (0, -1)}
    for first, second in ("ne", "se", "sw", "nw"):
        compass[first + second] = np.add(compass[first], compass[second]) / np.sqrt(2)
    monkeypatch.setattr("grounding.studies.thesis.datasets.demo._DIRECTIONS", compass)
    quick = ("training.epochs=15", "training.learning_rate=0.02", "holdout=0.25")
    values = cli("study=compose", "data=demo", *quick).values
    assert min(values["spearman_all"], values["spearman_and_unseen"]) > 0.5


def test_distractors_are_scored_bare_and_framed(cli):
    done = cli("study=compose", "data=demo", "distractors=true", "training.epochs=2")
    items = done.run.items
    chances = np.exp([item["logprobs"] for item in items]).reshape(5, -1, 48)
    templates = [item["template"] for item in items if item["frame"] == 0]

    def rho(by_phrase):
        return np.mean([spearmanr(*pair)[0] for pair in zip(by_phrase, templates, strict=True)])

    assert done.values["spearman_all"] == pytest.approx(rho(chances[0]))
    assert done.values["spearman_framed"] == pytest.approx(np.mean(list(map(rho, chances))))
    size = 5 * len(make_corpus(compose(Demo().templates().content), frames=1))
    assert f"The corpus has {size:,} sentences." in done.out


def test_distractors_share_a_table_with_simple_phrases_but_not_with_their_first_protocol(
    cli, monkeypatch
):
    def tables(done):
        found = merge(done.runs)
        assert {len(cell.by_seed) for table in found for cell in table.cells.values()} == {1}
        return {table.variant: table.columns[::2] for table in found}

    job = ["study=compose", "data=demo", "training.epochs=1", "training.epoch_size=256"]
    done = cli("-m", *job, "distractors=false,true")
    assert {variant: sorted(names) for variant, names in tables(done).items()} == {
        "": ["Simple phrases", "With distractors"]
    }
    monkeypatch.setattr(Compose, "protocol_version", 1)
    assert set(tables(cli(*job, "distractors=true", "seed=1"))) == {
        "version of the method: 1",
        "version of the method: 2",
    }


def test_phrases_are_composed_and_held_out_exactly():
    phrases = compose({name: [0.9, 0.5] for name in "bcdefghijk"})
    scores = {phrase.text: phrase.scores.tolist() for phrase in phrases}
    assert len(scores) == 200
    assert [*scores["not b"], *scores["b and c"], *scores["either b or c"]] == pytest.approx(
        [0.1, 0.5, 0.81, 0.25, 0.99, 0.75]
    )
    removed = hold_out(phrases, 0.3, seed=0)
    assert Counter(text.split()[-2] for text in removed) == {"and": 27, "or": 27}
    assert hold_out(phrases, 0.1, seed=0) < removed != hold_out(phrases, 0.3, seed=1)
    corpus = Counter(make_corpus(phrases, frames=1))
    assert (corpus[("b",), 0], corpus[("b",), 1]) == (4, 2)
    frames = ["b", "it is b", "it is b the box", "the ball is b the box", "the object is b the box"]
    assert Counter(make_corpus(phrases[:1], frames=5)) == {
        (tuple(text.split()), cell): count for text in frames for cell, count in enumerate([4, 2])
    }


def test_the_real_corpus_has_the_published_size(real):
    real("templates/logan_sadler.npy")
    phrases = compose(LoganSadler().templates().content)
    assert len(make_corpus(phrases, frames=1)) == 16_548
    sums = {phrase.text: phrase.scores.sum() for phrase in phrases}
    assert sums["above and below"] == pytest.approx(2.5298, abs=1e-4)


@PLANTED
@pytest.mark.parametrize("model", ["cat-relu", "sum-linear", "mul-relu"])
def test_metaphor(cli, planted, model):
    done = cli("study=metaphor", "data=demo", f"data.planted={planted}", f"model={model}")
    accuracy = done.values["accuracy"]
    assert accuracy > 0.95 if planted else abs(accuracy - 0.5) < 0.06
    assert accuracy == pytest.approx(
        np.mean([(i["probability"] > 0.5) == i["is_metaphor"] for i in done.run.items])
    )
    if planted and model != "mul-relu":
        ranked = [int(noun[4:]) % 2 for noun in done.run.facts["abstractness"]]
        assert ranked == [0] * 60 + [1] * 60


def test_a_random_w_stays_as_it_was(cli):
    import torch

    done = cli("-m", "study=metaphor", "data=demo", "model.random_w=true", "training.epochs=1,2")
    one, two = (torch.load(path)["weights"] for path in done.folder.rglob("*.pt"))
    assert torch.equal(one["w.weight"], two["w.weight"])
    assert not torch.equal(one["q.weight"], two["q.weight"])


@pytest.mark.parametrize(
    ("protocol", "times_tested"),
    [
        (protocols.RandomPairs(), {0, 1}),
        (protocols.CrossValidation(), {1}),
        (protocols.CrossValidation(flipped=True), {9}),
        (protocols.Disjoint(), {1}),
        (protocols.Category(), {7}),
    ],
)
def test_no_protocol_tests_what_it_trained_on(protocol, times_tested):
    phrases = Demo().phrases().content
    folds = protocol.divide(phrases, seed=0)
    tested = Counter(index for fold in folds for index in fold.test)
    assert {tested[index] for index in range(len(phrases))} == times_tested
    apart = {"disjoint": (0, 1), "category": (0,)}.get(protocol.title, ())
    for fold in folds:
        assert not set(fold.train) & set(fold.test)
        for part in apart:
            assert not {phrases[i][part] for i in fold.train} & {
                phrases[i][part] for i in fold.test
            }


def test_metaphor_on_the_real_pairs_and_word2vec(cli, real):
    done = cli("study=metaphor", f"vectors.path={real('metaphor/word2vec_gnews_subset.txt')}")
    assert done.values["accuracy"] >= 0.9
    assert done.run.metrics["accuracy"]["n"] == 8492 - 500


@PLANTED
def test_bias(cli, planted):
    done = cli(
        *BIAS, f"data.planted={planted}", "training.epochs=10", "training.learning_rate=0.03"
    )
    run = done.run
    for key in ("class_ratio", "class_ratio_balanced", "class_ratio_balanced_reversed"):
        ratio = run.metrics[key]
        assert ratio["low"] > 1.15 if planted else ratio["low"] < 1 < ratio["high"]
    natural = [item["logprob"] for item in run.items if item["reader"] == "natural"]
    assert done.values["perplexity"] == pytest.approx(math.exp(-np.mean(natural) / 4))
    assert (done.values["swap_rise"] > 1.1) == planted


def test_each_triple_is_tested_in_one_fold_and_trained_on_in_the_others():
    counts = Counter({Triple(str(n), "on" if n % 3 else "at", "x"): 1 for n in range(90)})
    counts[Triple("rare", "by", "x")] = 2
    folds = list(divide(counts, ["on", "at"], folds=3, train=20, test=10, seed=0))
    for fold in folds:
        assert not set(fold.test) & set(fold.natural)
        assert fold.balanced <= fold.natural
        assert frequencies(fold.balanced) == {"on": 20, "at": 20}
        assert Counter(triple.relation for triple in fold.test) == {"on": 10, "at": 10}
    assert sum((fold.natural for fold in folds), Counter()) == counts + counts
    assert [has_enough(total, 10, 200, 20) for total in (222, 223)] == [False, True]
    assert without_rare_words(counts, 1)[0] == {("rare", "by", "x"): 2}


def test_the_frog_test_takes_out_a_mere_liking_for_one_order():
    small = {pair[0] for pair in frog.PAIRS}

    def lead(per_sentence):
        scored = frog.judge(
            lambda all_words: [per_sentence(w) * (w[1] in small) for w in all_words]
        )
        return [metric["value"] for metric in frog.tabulate(scored)[0].values()]

    assert lead(lambda words: 2.0) == pytest.approx([1, 2, 0])
    assert lead(lambda words: 2.0 + (words[2] != "and")) == pytest.approx([1, 3, 1])


def test_a_pretrained_model_needs_no_training_and_takes_the_frog_test(cli, tiny, tmp_path):
    rows = [f"{t},{r},{m},5" for t in ("red", "blue") for r in ("on", "above") for m in ("x", "y")]
    (tmp_path / "triples.csv").write_text("\n".join(["subject,predicate,object,count", *rows]))
    job = ["study=bias", "data=table", "data.path=triples.csv", "model=hf", f"model.name={tiny}"]
    job += ["folds=2", "train_per_relation=5", "test_per_relation=5"]
    assert cli(*job).run.metrics["frog_lead"]["n"] == 24 * 7
    again = cli(*job, "training.epochs=3").run
    assert again.facts["computed"] == 0
    assert again.facts["model_revision"]
    assert cli(*job, "model.chat=true").fails_with("model.chat=false")


@PLANTED
def test_pvectors(cli, planted):
    quick = ("model.units=32", "training.learning_rate=0.02", "training.dropout=0", "holdout=0.3")
    done = cli("study=pvectors", "data=demo", f"data.planted={planted}", "clusters=7", *quick)
    clusters = {item["id"]: item["cluster"] for item in done.run.items}
    is_family = {name for name in clusters if clusters[name] == clusters["above"]} == {
        "above", "below", "over", "under",
    }  # fmt: skip
    assert is_family == planted
    assert done.values["odd_one_out"] > 0.95 if planted else done.values["odd_one_out"] < 0.55
    assert done.values["analogy"] > 0.8 if planted else done.values["analogy"] < 0.35


def test_the_perplexity_matrix_and_its_scaling_match_a_case_worked_by_hand():
    bins = {"on": [(("a",), ("b",)), ((), ("c",))], "next to": [(("d",), ())]}
    matrix = perplexity_matrix(
        bins, lambda sentences: [-7.0 if "on" in s else -9.0 for s in sentences]
    )
    assert np.log(matrix) == pytest.approx(np.array([[14 / 7, 7 / 3], [18 / 9, 9 / 4]]))
    assert normalise(np.array([[3.0, 8.0], [7.0, 12.0]]))[0] == pytest.approx([0.6, 0.8])


def test_the_checks_count_their_questions_and_their_chance():
    names = "left right above below front back with without in out up down".split()
    names += ["on top of", "on bottom of", "on the left of", "on the right of", "next to"]
    vectors = {
        name: np.append(np.eye(9)[n // 2], 0.5 if n % 2 else -0.5) / 1.25**0.5
        for n, name in enumerate(names)
    }
    assert analogies(vectors, multiword=False) == (1, 1 / 9, 60)
    assert analogies(vectors, multiword=True) == (1, 1 / 13, 112 - 60)
    assert odd_one_out(vectors, multiword=False) == (1, 1 / 3, 4 * 6)
    assert analogies({"left": vectors["left"]}, multiword=False) == (None, None, 0)


def test_a_relation_that_is_easy_in_every_bin_is_not_their_best():
    perplexities = np.array([[50.0, 90, 90], [9, 5, 9], [90, 90, 50]])
    assert perplexities.argmin(axis=0).tolist() == [1, 1, 1]
    vectors = dict(zip(("on", "on the side of", "in"), normalise(perplexities), strict=True))
    assert own_relation_best(vectors) == (1, 1 / 3, 3)


def test_the_authors_matrix_is_scaled_and_clustered(real):
    from sklearn.preprocessing import normalize

    lines = real("relations/authors_perplexity_matrix_sltc2018.tsv").read_text().splitlines()
    names, *columns = zip(*(line.split("\t") for line in lines[1:]), strict=True)
    matrix = np.array(columns, dtype=float).T
    assert normalise(matrix) == pytest.approx(normalize(normalize(matrix, "l1", axis=0)))
    vectors = dict(zip(names, normalise(matrix), strict=True))
    assert len(cluster(vectors, 30, seed=0)) == 30
    assert odd_one_out(vectors, multiword=False).accuracy > 0.5


@pytest.mark.parametrize(
    "protocol", [protocols.RandomPairs(train_pairs=501), protocols.CrossValidation()]
)
def test_a_pair_that_is_listed_twice_is_never_on_both_sides(protocol):
    phrases = sorted(Demo().phrases().content * 2)
    for fold in protocol.divide(phrases, seed=0):
        assert not {phrases[i] for i in fold.train} & {phrases[i] for i in fold.test}


def test_held_out_phrases_are_reported_apart_from_seen_ones_and_from_mirrored_ones(cli):
    run = cli("study=compose", "data=demo", "training.epochs=1", "holdout=0.5").run
    held = {item["id"] for item in run.items if item["held_out"] and item["kind"] == "and"}
    both = [text for text in held if " ".join(text.split()[::-1]) in held]
    counts = [run.metrics[f"spearman_and_{part}"]["n"] for part in ("seen", "unseen", "unmirrored")]
    assert counts == [6, 6, len(both)]
    size = sum(int(5 * s) for item in run.items if not item["held_out"] for s in item["template"])
    assert f"The corpus has {size:,} sentences." in run.facts["notes"]
