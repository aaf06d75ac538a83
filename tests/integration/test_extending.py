"""The seams at which a study, a model or a setting is added."""

import math
import shutil
from dataclasses import dataclass

import numpy as np
import pytest
from transformers import AutoModelForCausalLM, PreTrainedTokenizerFast

from grounding import api
from grounding.report import __main__ as report
from grounding.report.naming.names import variants
from grounding.runs.options import added
from grounding.runs.verdicts import verdict
from tests.own.options import Constant
from tests.support import OWN, ROOT, plain_logprob, tiny_model

pytestmark = pytest.mark.usefixtures("blank_figures")


def test_a_users_study_on_a_domain_and_a_model_gets_its_tables_in_the_report(
    cli, tiny, tokenizer, tmp_path
):
    folder = shutil.copytree(tiny, tmp_path / "mine")
    job = [*OWN, "study=likelihoods", "model=hf", "model.name=mine"]
    run = cli(*job).run
    model = AutoModelForCausalLM.from_pretrained(tiny)
    expected = [plain_logprob(model, [0], tokenizer.encode(f"It is {i['id']}.")) for i in run.items]
    assert [item["logprob"] for item in run.items] == pytest.approx(expected, abs=1e-3)
    assert cli(*job).run.facts["cached"] == 12
    assert cli(main=report.main).status == 0
    page = (tmp_path / "results" / "report" / "index.html").read_text()
    assert "How likely each name is" in page
    assert f"{-sum(expected) / 12:.1f}" in page
    tiny_model("gpt2", len(tokenizer), seed=1).save_pretrained(folder)
    assert len(cli(*job).runs) == 2
    assert cli(*OWN, "study=likelihoods", "model=constant").fails_with("cannot score whole texts")


def test_a_users_study_with_a_finding_gets_a_verdict_a_table_and_a_place_on_the_page(cli, tiny):
    assert len((ROOT / "tests" / "own" / "context.py").read_text().splitlines()) < 60
    done = cli(*OWN, "study=context", "model=hf", f"model.name={tiny}")
    asked = done.run.metrics["asked"]
    score = "{value:.3f} [{low:.3f}, {high:.3f}]".format(**asked).replace("-", "−")
    own = api.probe(
        api.Causal(name=str(tiny)), carriers="Where is {name}?", permutations=19, out="o"
    )
    assert asked["value"] == pytest.approx(own.metrics["probe_r2"]["value"])
    reply = "yes" if asked["low"] > 0 else "no" if asked["high"] < 0.05 else "cannot tell"
    assert done.run.findings[0].reply == reply
    said = verdict(done.run.findings[0])
    assert score in said
    assert said in done.out
    assert (
        f"| Colours | tiny | {reply} | {score} |"
        in (done.folder / "tables/run_context.md").read_text()
    )
    page = api.write_report(done.folder).read_text()
    assert "Colours. Is it there in a question? <span>tiny</span></h3>" in page
    assert "tiny: a plain sentence" in page
    assert api.load_results(done.folder).findings["reply"].tolist() == [reply]


def test_a_model_supports_the_operations_that_it_has_written(tmp_path):
    class Parrot(api.LanguageModel):
        def generate(self, request):
            yield {i: [api.Answer("red", "red", None)] for i in range(len(request.queries))}

    operations = ("generate", "score", "score_texts")
    models = [Parrot(), Constant("red"), api.Causal(name="x"), api.Api(name="x")]
    assert [[m.supports(name) for name in operations] for m in models] == [
        [True, False, False], [True, True, False], [True, True, True], [True, True, False],
    ]  # fmt: skip
    assert api.evaluate(Parrot(), limit=2, out=tmp_path).metrics["in_domain"]["value"] == 1
    with pytest.raises(api.Refused, match="no decoding=ranked"):
        api.evaluate(Parrot(), decoding=api.Ranked(), out=tmp_path)


@pytest.mark.parametrize("logprob", [None, math.nan])
def test_a_text_with_no_log_probability_is_not_taken_to_be_certain(logprob):
    class Unsure(api.LanguageModel):
        def score_texts(self, request):
            yield {0: [api.Answer("", "", logprob)]}

    with pytest.raises(api.GroundingError, match=f"'red' the log-probability {logprob}"):
        api.score_texts(Unsure(), ["red"], api.Runtime())


def test_numpys_log_probabilities_are_cached_as_plain_ones(tmp_path):
    class Narrow(api.LanguageModel):
        def identity(self):
            return {"weights": 1}

        def score_texts(self, request):
            yield {0: [api.Answer("", "", np.float32(-1.5))]}

    for _ in ("computed", "cached"):
        assert api.score_texts(Narrow(), ["red"], api.Runtime(tmp_path)) == [-1.5]
    assert list(tmp_path.rglob("*.json"))


def test_labels_that_are_only_put_in_order_give_a_rank_and_no_probability(tmp_path):
    class Ordering(api.LanguageModel):
        def score(self, request):
            answers = [api.Answer(label, label, None) for label in request.labels]
            yield dict.fromkeys(range(len(request.queries)), answers)

    run = api.evaluate(Ordering(), api.Months(), decoding=api.Ranked(), out=tmp_path)
    assert run.metrics["gold_rank"]["value"] > 1
    assert {item["scores"]["gold_probability"] for item in run.items} == {None}


def test_only_a_list_of_whole_texts_is_scored(tiny):
    model, runtime = api.Causal(name=str(tiny)), api.Runtime(devices="cpu")
    assert api.score_texts(model, [], runtime) == []
    for texts, cause in [("red", "a list of texts"), (["red", ""], "an empty text")]:
        with pytest.raises(api.GroundingError, match=cause):
            api.score_texts(model, texts, runtime)


def test_a_run_leaves_a_models_settings_alone_and_tokenises_an_input_once(
    tiny, tmp_path, monkeypatch
):
    texts, call = [], PreTrainedTokenizerFast.__call__

    def counting(self, text, **options):
        texts.extend(text if isinstance(text, list) else [])
        return call(self, text, **options)

    monkeypatch.setattr(PreTrainedTokenizerFast, "__call__", counting)
    model = api.Causal(name=str(tiny))
    before = dict(vars(model))
    run = api.evaluate(model, api.Months(), out=tmp_path)
    assert vars(model) == before
    assert [sum(text.endswith(item["query"]) for text in texts) for item in run.items] == [1] * 6


def test_an_added_setting_changes_a_hash_and_a_key_only_away_from_its_default(tmp_path):
    def run(**settings):
        return api.evaluate(api.Nearest(), Dial(**settings), out=tmp_path)

    @dataclass(frozen=True, kw_only=True)
    class Dial(api.Months):
        pass

    before = run()

    @dataclass(frozen=True, kw_only=True)
    class Dial(api.Months):  # noqa: F811  (The same class, a release later.)
        tilt: int = added(0)

    assert run().path == before.path != run(tilt=1).path
    assert list(variants([before, run(tilt=1)]).values()) == ["", "the domain's tilt: 1"]
