"""Ratings as contrasts of words: what is asked, what comes out, and who earns a yes."""

import csv
import shlex

import numpy as np
import pytest
import torch
from scipy.stats import rankdata, spearmanr, ttest_ind

from benchmarks.ratings_simulation import explanations_of, outcome_of
from grounding import api
from grounding.instruments.rating.design import Design
from grounding.instruments.rating.ends import EndsApart
from grounding.instruments.rating.properties import built_in
from grounding.instruments.rating.questions import FRAMES, Contrast
from grounding.instruments.rating.stimuli import Stimuli
from tests.support import plain_logprob, raters, tiny_model
from tests.support.findings import caveats_of, reason_of
from tests.support.raters import ENDS, WordRater

VALUES = raters.made_up_words(300)
FEW = dict(list(VALUES.items())[:40])
VALENCE = built_in(api.Norms(), "valence")


def table(folder, **columns):
    rows = [",".join([name, *(f"{each[name]:.3f}" for each in columns.values())]) for name in FEW]
    (folder / "t.csv").write_text("\n".join([",".join(["name", *columns]), *rows]), "utf-8")
    return api.Table(path=folder / "t.csv")


def by_valence(word):
    return (word in VALENCE.high_words) - (word in VALENCE.low_words) + 0.1 * raters.noise(word)


@pytest.fixture(scope="module")
def words():
    return explanations_of(raters.Words(VALUES))


def test_a_rating_is_that_of_plain_passes_for_words_of_any_length(tmp_path, tokenizer):
    network, low, high = tiny_model("gpt2", len(tokenizer)), ["red", "greyish"], ["blue", "zinc"]
    assert len({len(tokenizer.encode(f" {word}")) for word in low + high}) > 1
    model, domain = api.InMemory(network, tokenizer), table(tmp_path, worth=FEW)
    run = api.rate(model, domain, low_words=low, high_words=high, limit=6, out=tmp_path)

    def plain(name, words):
        texts = (tokenizer.encode(frame.format(name=name)) for frame in FRAMES)
        return np.mean(
            [plain_logprob(network, t, tokenizer.encode(f" {w}")) for t in texts for w in words]
        )

    for item in run.items:
        expected = plain(item["name"], high) - plain(item["name"], low)
        assert item["rating"] == pytest.approx(expected, abs=1e-3)
    assert "on_scale" not in run.metrics
    assert "saw none of people's values" in str(api.methods_of(run))


def test_a_masked_model_fills_a_mask_at_the_frames_end(tmp_path):
    from transformers import BertConfig, BertForMaskedLM, BertTokenizer

    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", "is", "low", "high", "##er", *FEW]
    tokenizer = BertTokenizer(vocab={piece: number for number, piece in enumerate(pieces)})
    torch.manual_seed(0)
    shape = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    network = BertForMaskedLM(BertConfig(vocab_size=len(pieces), initializer_range=0.3, **shape))
    settings = {"low_words": ["low"], "high_words": ["higher"], "frames": ["{name} is"], "limit": 6}
    model = api.InMemory(network.eval(), tokenizer)
    run = api.rate(model, table(tmp_path, worth=FEW), **settings, out=tmp_path)

    def plain(name, *ending):
        encoded = tokenizer(f"{name} is {'[MASK] ' * len(ending)}.", return_tensors="pt")
        logprobs = network(**encoded).logits[0, 3:].log_softmax(-1)
        return sum(
            logprobs[place, pieces.index(piece)].item() for place, piece in enumerate(ending)
        )

    for item in run.items:
        expected = plain(item["name"], "high", "##er") - plain(item["name"], "low")
        assert item["rating"] == pytest.approx(expected, abs=1e-4)
    with pytest.raises(api.GroundingError, match="'lowest'"):
        api.rate(model, table(tmp_path, worth=FEW), **settings | {"low_words": ["lowest"]})


def test_one_pass_serves_every_property(tmp_path):
    domain = table(tmp_path, valence=FEW, size={name: len(name) for name in FEW})
    run = api.rate(WordRater(FEW, by_valence), domain, out=tmp_path)
    assert run.facts["computed"] == len(FRAMES) * len(FEW)
    assert {path.stem for path in run.figures} == {"ratings", "questions"}


@pytest.mark.parametrize(
    ("loading", "reply", "reason"),
    [
        (raters.by_meaning(), "yes", None),
        (lambda word: -raters.by_meaning()(word), "cannot tell", "ratings.reversed"),
        # One word follows the values, and the others do not.
        (lambda word: 3.0 * (word == "rich"), "cannot tell", "chance"),
    ],
)
def test_each_planted_rater_gets_its_verdict(words, loading, reply, reason):
    (finding,) = outcome_of(WordRater(VALUES, loading), words, **ENDS).findings
    assert (finding.reply, reason_of(finding)) == (reply, reason)
    assert sum(finding.influences.values()) == pytest.approx(0, abs=1e-9)


def test_an_interval_that_only_the_words_widen_says_so(words):
    (finding,) = outcome_of(
        WordRater(VALUES, lambda w: 3.0 * (w == "rich")), words, **ENDS
    ).findings
    assert (
        finding.score["low"] < 0 < caveats_of(finding)["ratings.wide_by_wording"]["as_asked"]["low"]
    )


def test_a_no_names_its_words():
    values = raters.made_up_words(1500)
    rater = WordRater(values, lambda word: 0.0)
    (finding,) = outcome_of(rater, explanations_of(raters.Words(values)), **ENDS).findings
    assert finding.reply == "no"
    assert caveats_of(finding)["ratings.holds_for_words"] == ENDS


def test_the_test_of_the_ends_is_a_t_test_over_words():
    rng = np.random.default_rng(0)
    truth = rng.standard_normal(50)
    low, high = (rng.standard_normal((n, 50)) + lean * truth for n, lean in ((3, 0), (5, 0.4)))
    ends, ranks = EndsApart.of(truth, low, high), rankdata(truth) - 25.5
    assert ends.p == pytest.approx(ttest_ind(high @ ranks, low @ ranks).pvalue)
    assert ends.value == pytest.approx(np.corrcoef(ranks, high.mean(0) - low.mean(0))[0, 1])


def test_a_column_turned_end_for_end_gets_no_yes(tmp_path):
    rater = WordRater(FEW, by_valence)
    for sign, reply in ((1, "yes"), (-1, "cannot tell")):
        domain = table(tmp_path, Pleasantness={name: sign * x for name, x in FEW.items()})
        assert outcome_of(rater, explanations_of(domain)).findings[0].reply == reply


def test_a_question_that_follows_another_property_is_marked(tmp_path):
    rng, rater = np.random.default_rng(0), WordRater(FEW, by_valence)
    unrelated = dict(zip(FEW, rng.standard_normal(len(FEW)), strict=True))
    ends = f"{{low_words: {list(VALENCE.low_words)}, high_words: {list(VALENCE.high_words)}}}"
    (tmp_path / "q.yaml").write_text(f"luck: {ends}")
    explained = explanations_of(table(tmp_path, valence=FEW, luck=unrelated))
    outcome = outcome_of(rater, explained, questions=tmp_path / "q.yaml")
    across, ratings = outcome.across_axes, outcome.rated["luck"].ratings.mean
    truth = [item["truth"] for item in outcome.items if item["axis"] == "valence"]
    assert across.matrix["luck"]["valence"] == pytest.approx(spearmanr(ratings, truth)[0])
    assert across.strays == {"luck": "valence"}
    lead = across.tables()[1].cells[0]
    assert (lead.row, lead.low > 0) == ("valence over luck", True)


def test_words_in_another_language_go_with_frames_in_it(tmp_path):
    seen = set()

    class Reader(WordRater):
        def score_words(self, request):
            seen.update(request.queries)
            return super().score_words(request)

    ends = {"low_words": ["übel", "mies", "öde"], "high_words": ["schön", "süß", "gut"]}
    rater = Reader(FEW, lambda word: (word in ends["high_words"]) + 0.05 * raters.noise(word))
    frames = ["Ich finde {name} sehr", "Alle sagen, {name} sei "]
    run = api.rate(rater, table(tmp_path, Güte=FEW), **ends, frames=frames, out=tmp_path)
    assert seen == {frame.strip().format(name=name) for frame in frames for name in FEW}
    assert run.metrics["spearman"]["value"] > 0.5


def test_predictions_are_on_peoples_scale(tmp_path):
    (tmp_path / "new.txt").write_text("zig\nmoa\n")
    values = {name: 20 * x for name, x in FEW.items()} | {"zig": -20.0, "moa": 20.0}
    domain = table(tmp_path, worth={name: 5 + x for name, x in FEW.items()})
    rater = WordRater(values, raters.by_meaning())
    run = api.rate(rater, domain, **ENDS, predict=tmp_path / "new.txt", out=tmp_path)
    with (run.path / "predictions.csv").open() as file:
        predicted = [float(row["predicted"]) for row in csv.DictReader(file)]
    assert predicted == pytest.approx([4, 6], abs=0.2)
    alone = api.rate(rater, **ENDS, predict=tmp_path / "new.txt", out=tmp_path)
    assert alone.items[0]["rating"] < 0 < alone.items[1]["rating"]


def test_the_line_that_names_the_ends_can_be_pasted(cli, noted, tiny, tmp_path):
    table(tmp_path, **{"how chewy (1-9)": FEW, "crunch": {name: len(name) for name in FEW}})
    job = ["study=ratings", f"model={tiny}", "domain=table", "domain.path=t.csv", "limit=20"]
    assert "how chewy (1-9)/spearman_unnamed" in cli(*job, "prompts=1").run.metrics
    done = cli(*job, *shlex.split(noted["ratings.notes.name_the_ends"]["line"]), "out=pasted")
    assert done.status == 0, done.err
    (run,) = api.load_results(tmp_path / "pasted").runs
    assert (run.facts["axes"], run.findings[0].measure) == (["how chewy (1-9)"], "Contrast ρ")


@pytest.mark.parametrize(
    ("settings", "takes_contrasts", "examples"),
    [
        ({}, True, None),
        ({}, False, 0),
        ({"examples": 3}, False, 3),
        ({"examples": 0}, True, 0),
        ({"scale": (1, 2, 3)}, True, 12),
        ({"question": "{name}:"}, True, 12),
        ({"instruction": "Rate."}, True, 12),
        ({"low_words": "flat", "high_words": "sharp"}, False, 0),
    ],
)
def test_which_way_a_model_is_asked(settings, takes_contrasts, examples):
    domain = api.Pitch()
    (way,) = Design(**settings).asking(domain, Stimuli.of(domain), takes_contrasts).values()
    assert (None if isinstance(way, Contrast) else way.examples) == examples


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"low_words": ["bad", "Odd"], "high_words": ["odd"]}, "in low_words and in high_words"),
        ({"low_words": ["bad", "bad"], "high_words": ["good"]}, "given twice"),
        ({"low_words": ["bad"]}, "Give both"),
        (ENDS | {"frames": ["It is"]}, "must hold {name}"),
        (ENDS | {"frames": ["{name} is {worth} and"]}, "gives its own answer away"),
        (ENDS | {"examples": 4}, "one or the other"),
        ({"frames": ["{name} is"]}, "frames need words"),
    ],
)
def test_bad_ends_are_refused_before_any_model(tmp_path, settings, message):
    with pytest.raises(api.GroundingError, match=message):
        api.rate(WordRater({}, None), table(tmp_path, worth=FEW), **settings, out=tmp_path)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("{low_words: [bad]}", "under worth: Give both"),
        ("{low_words: 'bad, poor', high_words: [good]}", "square brackets"),
        ("{low_words: [bad], high_words: [good], scale: [1, 2]}", "Take out scale"),
        ("{low_words: [bad], high_words: [good], frames: [{name}]}", "in quotes"),
    ],
)
def test_a_fault_in_a_files_contrast_is_named(tmp_path, entry, message):
    (tmp_path / "q.yaml").write_text(f"worth: {entry}")
    with pytest.raises(api.GroundingError, match=message):
        Design(questions=tmp_path / "q.yaml").asking(None, Stimuli.of(raters.Words(FEW)), True)


def test_every_built_in_property_has_three_words_or_more_at_each_end():
    axes = [(kind(), s) for kind in (api.Norms, api.Objects, api.Sensorimotor) for s in kind.scales]
    axes += [(d, a) for d in (api.Xkcd(), api.Cielab(), api.Cities(), api.Pitch()) for a in d.axes]
    for domain, axis in axes:
        about = built_in(domain, axis)
        contrast = Contrast.of(about.low_words, about.high_words)
        assert min(len(contrast.low_words), len(contrast.high_words)) >= 3
