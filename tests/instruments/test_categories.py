"""Categories: one property with one finding, scored level by level across the concepts."""

import re

import numpy as np
import pytest
from sklearn.metrics import r2_score, roc_auc_score

from grounding import api
from grounding.instruments.categories import level_folds
from tests.support import build_tokenizer, tiny_model
from tests.support.geometry_files import write_table, write_vectors
from tests.support.raters import made_up_words, noise

LEVELS = ("animal", "plant", "tool")
NAMES = list(made_up_words(120))
KINDS = np.random.default_rng(0).choice(LEVELS, 120, p=[0.5, 0.35, 0.15])
KIND_OF = dict(zip(NAMES, KINDS, strict=True))


def kinds(folder, values=KINDS, **settings):
    return write_table(folder, settings or {"coordinates": "kind"}, word=NAMES, kind=values)


def vectors(folder, strength):
    noisy = np.random.default_rng(1).normal(size=(120, 8))
    noisy[:, :3] += strength * (KINDS[:, None] == LEVELS)
    return write_vectors(folder, NAMES, noisy)


def belief(query, word):
    name = next(each for each in re.findall(r"\w+", query) if each in KIND_OF)
    return 2.0 * (KIND_OF[name] == word) + noise(name, word) - 9


class Base(api.LanguageModel):
    def score_words(self, request):
        yield {
            index: np.array([belief(query, word) for word in request.labels], np.float32)
            for index, query in enumerate(request.queries)
        }


class Chat(api.LanguageModel):
    def score(self, request):
        yield {
            index: [api.Answer(word, word, belief(query, word) + 4) for word in request.labels]
            for index, query in enumerate(request.queries)
        }


def main_findings(run):
    return [finding for finding in run.findings if finding.is_main]


def test_the_scores_are_those_of_scikit_learn_on_the_same_folds(tmp_path, probe):
    run = probe(vectors(tmp_path, 2), kinds(tmp_path))
    true, predicted, folds = (
        np.array([i[key] for i in run.items]) for key in ("world", "predicted", "fold")
    )
    areas = [roc_auc_score(true[folds == n], predicted[folds == n], average=None) for n in range(5)]
    assert run.metrics["probe_auc"]["value"] == pytest.approx(np.mean(areas))
    assert run.metrics["kind: tool/probe_auc"]["value"] == pytest.approx(np.mean(areas, axis=0)[2])
    assert run.metrics["kind: tool/probe_r2"]["value"] == pytest.approx(
        r2_score(true[:, 2], predicted[:, 2])
    )
    assert [finding.reply for finding in main_findings(run)] == ["yes"]
    assert run.facts["axes"] == ["kind"]


def test_states_that_hold_nothing_give_no_yes(tmp_path, probe):
    run = probe(vectors(tmp_path, 0), kinds(tmp_path))
    assert run.metrics["probe_auc"]["low"] < 0.5
    assert run.facts["verdict"]["reply"] != "yes"


def test_a_category_beside_a_number_is_one_of_two_properties(tmp_path):
    size = np.random.default_rng(2).normal(size=120)
    settings = {"coordinates": ("kind", "valence")}
    domain = write_table(tmp_path, settings, word=NAMES, kind=KINDS, valence=size)
    probed = api.probe(vectors(tmp_path, 2), domain, permutations=99, out=tmp_path)
    for run in (probed, api.rate(Base(), domain, out=tmp_path)):
        replies = {finding.axis: finding.reply for finding in main_findings(run)}
        assert list(replies) == ["", "kind", "valence"]
        assert replies["kind"] == "yes" != replies["valence"]


def test_a_rare_level_is_always_in_training():
    shares = np.eye(3)[[2, 0, 0, 0, 0, 2, *[0, 1] * 20]]
    folds = level_folds(shares, np.arange(len(shares)), 5)
    assert all(shares[train].any(axis=0).all() for train, _ in folds.each)


@pytest.mark.parametrize("model", [Base, Chat])
@pytest.mark.usefixtures("blank_figures")
def test_the_answers_are_the_levels_own_words(tmp_path, model):
    run = api.rate(model(), kinds(tmp_path), out=tmp_path)
    (finding,) = main_findings(run)
    each = [run.metrics[f"kind: {level}/spearman"]["value"] for level in LEVELS]
    assert (finding.reply, finding.score["n"]) == ("yes", 120)
    assert finding.score["value"] == pytest.approx(np.mean(each))
    assert min(each) > 0.4


def test_codes_are_categories_if_a_setting_says_so_and_have_no_words(tmp_path):
    domain = kinds(tmp_path, [LEVELS.index(kind) + 1 for kind in KINDS], categories="kind")
    assert domain.axes == ("kind: 1", "kind: 2", "kind: 3")
    with pytest.raises(api.Refused, match="are codes"):
        api.rate(Base(), domain, out=tmp_path)


@pytest.mark.parametrize(
    ("values", "cause"), [(NAMES[::-1], "120 distinct values"), (["tol", *KINDS[1:]], "'tol'")]
)
def test_a_category_that_cannot_be_scored_gets_one_line(tmp_path, values, cause):
    with pytest.raises(api.GroundingError, match=cause) as refusal:
        _ = kinds(tmp_path, values).items
    assert "\n" not in str(refusal.value)


def test_too_many_columns_to_rate_name_the_limit(tmp_path):
    columns = dict(zip(NAMES[:33], np.random.default_rng(0).normal(size=(33, 120)), strict=True))
    with pytest.raises(api.Refused, match=r"32 .*domain\.coordinates"):
        api.rate(Chat(), write_table(tmp_path, word=NAMES, **columns), out=tmp_path)


@pytest.mark.usefixtures("blank_figures")
def test_steering_gives_the_mean_over_levels_at_one_layer(tmp_path, monkeypatch):
    # Random weights express nothing, so the check that there is something to move is lifted.
    monkeypatch.setattr("grounding.studies.steering.unedited.Unedited.obstacle", None)
    tokenizer = build_tokenizer()
    model = api.InMemory(tiny_model("gpt2", len(tokenizer)), tokenizer)
    settings = {"frames": "So {name} is", "layers": 1, "tested": 12, "shuffles": 20, "dose": 0.1}
    run = api.steer(model, kinds(tmp_path), verdict_only=True, out=tmp_path, **settings)
    (finding,) = run.findings
    each = [run.metrics[f"kind: {level}/effect_probe"]["value"] for level in LEVELS]
    assert finding.score["value"] == pytest.approx(np.mean(each))
    assert sum(finding.influences.values()) == pytest.approx(0, abs=1e-6)
