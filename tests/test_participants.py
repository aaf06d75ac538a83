"""People's data as it was collected: participants, spreads and counts, codes and choices."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import r2_score

from grounding import api
from grounding.instruments.controls import Controls
from grounding.report.outputs import Sweep
from grounding.report.tables.printed import PrintedTable
from grounding.spaces.unrated import read_unrated
from tests.geometry_support import write_table, write_vectors
from tests.raters import WordRater, made_up_words


def answers(words=60, raters=8, each=8, seed=0):
    """Synthetic ratings by raters with offsets of their own, and each word's true value."""
    rng, truth = np.random.default_rng(seed), made_up_words(words, seed)
    offsets = rng.normal(0, 0.4, raters)
    rows = [
        (f"p{rater}", word, round(value + offsets[rater] + rng.normal(0, 1.5), 1))
        for word, value in truth.items()
        for rater in rng.choice(raters, each, replace=False)
    ]
    return pd.DataFrame(rows, columns=["participant", "word", "valence"]), truth


def table(folder, frame, file="long.csv", **settings):
    frame.to_csv(folder / file, index=False)
    return api.Table(path=folder / file, **settings)


def worlds(domain):
    return {item.unit: item.world for item in domain.items}


@pytest.mark.parametrize("rater", [None, "participant"])
def test_a_long_table_scores_as_the_table_of_its_means(tmp_path, probe, rater):
    frame, truth = answers()
    means = frame.groupby("word", as_index=False).valence.mean().round(9)
    states = np.random.default_rng(0).normal(np.c_[list(truth.values())], 1, (60, 5))
    vectors = write_vectors(tmp_path, truth, states)
    domains = table(tmp_path, frame, rater=rater), table(tmp_path, means, "means.csv")
    runs = [probe(vectors, domain) for domain in domains]
    ceiling = domains[0].axis_ceiling("valence").get("spearman")
    assert runs[0].findings[0].as_correlation.ceiling == ceiling
    long, short = (run.metrics for run in runs)
    for key in ("probe_r2", "rsa"):
        assert long[key] == pytest.approx(short[key])
    assert ("probe_r2_ceiling" in long) == bool(rater)
    model, ends = (
        WordRater(truth, {"bad": -1, "good": 1}.get),
        {"low_words": "bad", "high_words": "good"},
    )
    long, short = (api.rate(model, d, out=tmp_path, **ends).metrics for d in domains)
    assert long["spearman"] == pytest.approx(short["spearman"])
    assert long["spearman"]["n"] == 60


@pytest.mark.parametrize(("raters", "each"), [(6, 6), (60, 3)])
def test_the_ceiling_from_split_halves_is_what_the_truth_scores(tmp_path, raters, each):
    gaps = []
    for seed in range(6):  # One table's own scores are off by about 0.02.
        frame, truth = answers(600, raters, each, seed)
        domain = table(tmp_path, frame, rater="participant")
        means, true = np.transpose([(item.world[0], truth[item.label]) for item in domain.items])
        ceiling, r2 = (
            domain.axis_ceiling("valence"),
            r2_score(means - means.mean(), true - true.mean()),
        )
        gaps.append((ceiling["probe_r2"] - r2, ceiling["spearman"] - spearmanr(means, true)[0]))
    assert np.abs(np.mean(gaps, axis=0)).max() < 0.03


def test_a_column_for_each_participant_is_the_same_data(tmp_path):
    frame, _ = answers(each=5)
    wide = frame.pivot(index="word", columns="participant", values="valence")
    wide = wide.assign(mean=wide.mean(axis=1)).reset_index()
    with pytest.raises(api.GroundingError, match=r"domain\.rater=columns"):
        worlds(table(tmp_path, wide))
    by_column = table(tmp_path, wide, "wide.csv", rater="columns", name="valence")
    by_row = table(tmp_path, frame.sample(frac=1, random_state=0), rater="participant")
    assert by_column.axes == by_row.axes == ("valence",)
    assert by_column.checksum == by_row.checksum


@pytest.mark.parametrize("gap", [-99, None])
def test_a_gap_costs_a_participant_only_that_answer(tmp_path, gap):
    frame, truth = answers()
    frame["arousal"], unrated = frame.valence[::-1].to_numpy(), next(iter(truth))
    frame.loc[::7, "valence"] = np.nan
    frame.loc[frame.word == unrated, "arousal"] = np.nan
    settings = {"rater": "participant", "missing": gap, "coordinates": ["valence", "arousal"]}
    domain = table(tmp_path, frame.fillna(gap) if gap else frame, **settings)
    means = frame.groupby("word")[["valence", "arousal"]].mean().drop(unrated)
    found = pd.DataFrame(worlds(domain), index=means.columns).T
    pd.testing.assert_frame_equal(found.loc[means.index], means, check_names=False)
    assert len(found) == len(means)
    assert [unrated] in domain.left_out().values()
    one = frame[frame.word != unrated].drop(columns="arousal")
    alone = table(tmp_path, one, "alone.csv", rater="participant")
    assert domain.axis_ceiling("valence") == pytest.approx(alone.axis_ceiling("valence"))


def test_a_sweeps_plan_says_how_the_table_was_read(cli, tiny, tmp_path):
    path = table(tmp_path, answers()[0]).path
    job = ["domain=table", f"domain.path={path}", "domain.rater=participant", "dry_run=true"]
    said = " ".join(cli("sweep=scorecard", f"model={tiny}", "study=ratings", *job).out.split())
    assert said.count("column 1 (participant)") == 1


def test_a_column_for_each_word_is_refused(tmp_path):
    wide = answers()[0].pivot(index="participant", columns="word", values="valence")
    with pytest.raises(api.GroundingError, match="transpose"):
        worlds(table(tmp_path, wide.reset_index()))


def test_rows_stay_apart_if_the_model_reads_what_parts_them(tmp_path):
    columns = {"word": [*"aaaabc"], "sense": [*"xxyyzz"], "v": [1, 2, 5, 6, 3, 4], "f": [2, 4] * 3}
    domain = write_table(tmp_path, {"coordinates": "v"}, **columns)
    assert len(domain.items) == 6
    merged, apart = domain.with_repeats_averaged(), domain.with_repeats_averaged(["sense"])
    assert worlds(merged) == {"a": (3.5,), "b": (3,), "c": (4,)}
    assert worlds(apart) == {"a": (1.5,), "a #2": (5.5,), "b": (3,), "c": (4,)}
    assert merged.item_columns.numbers("f", "controls").tolist() == [3, 2, 4]


def test_angles_are_averaged_on_their_circle(tmp_path):
    domain = write_table(tmp_path, {"geometry": "circle"}, word=[*"aabc"], x=[350, 30, 90, 200])
    assert worlds(domain.with_repeats_averaged())["a"] == pytest.approx((10,))


def test_ratings_on_two_scales_are_never_averaged_together(tmp_path):
    frame = answers()[0].assign(dimension=["valence", "arousal"] * 240)
    with pytest.raises(api.GroundingError, match=r"domain\.filter=dimension:"):
        worlds(table(tmp_path, frame, rater="participant"))


def test_columns_about_the_study_are_no_properties(tmp_path):
    frame = answers()[0]
    number = frame.participant.str[1:].astype(int)
    frame = frame.assign(
        participant=number, age=20 + number, trial=range(480), RT=np.arange(480) % 7
    )
    assert table(tmp_path, frame).axes == ("valence",)
    assert table(tmp_path, frame, coordinates="RT").axes == ("RT",)


@pytest.mark.parametrize(("sd", "n"), [("valence_sd", "n"), ("SD", "N"), ("ValenceSD", "n_raters")])
def test_sd_and_n_give_the_ceiling_with_no_setting(tmp_path, sd, n):
    columns = {"word": [*"abcd"], "valence": [1, 3, 5, 8], sd: [1, 1, 2, 2], n: [10, 10, 20, 20]}
    domain = write_table(tmp_path, **columns)
    assert domain.axes == ("valence",)
    assert domain.noise_ceiling["probe_r2"] == pytest.approx(
        1 - 0.15 / np.var([1, 3, 5, 8], ddof=1)
    )


def test_an_n_with_decimals_is_no_count(tmp_path):
    assert write_table(tmp_path, word=[*"abc"], E=[1, 2, 4], N=[1.5, 2.1, 3]).axes == ("E", "N")


@pytest.mark.parametrize(
    ("codes", "decimals"),
    [
        ([-999] * 120, 2),
        ([0] * 15, 2),
        ([99], 2),
        ([98, 99] * 5, 0),
        ([-1] * 15, 0),
        ([555] * 4, 2),
    ],
)
def test_a_code_that_would_decide_the_fit_stops_the_run(tmp_path, codes, decimals):
    values = [*np.random.default_rng(0).normal(5, 1.5, 100).clip(1, 9).round(decimals), *codes]
    columns = {"word": list(made_up_words(len(values))), "valence": values}
    with pytest.raises(api.GroundingError, match=rf"domain\.missing=\[.*{codes[0]}"):
        worlds(write_table(tmp_path, **columns))
    assert len(write_table(tmp_path, {"missing": codes[:2]}, **columns).items) == 100
    assert len(write_table(tmp_path, {"missing": ()}, **columns).items) == len(values)


def test_real_zeros_and_nines_are_no_codes(tmp_path):
    rng = np.random.default_rng(0)
    columns = {
        "count": rng.poisson(1, 300),
        "steps": rng.integers(0, 10, 300),
        "strength": rng.normal(0.5, 1, 300).clip(0).round(2),
        "flag": rng.integers(0, 2, 300),
        "percent": rng.integers(0, 100, 300),
    }
    assert write_table(tmp_path, word=list(made_up_words(300)), **columns).axes == tuple(columns)


@pytest.mark.parametrize("kind", [api.Table, api.Matrix])
@pytest.mark.parametrize(
    "columns",
    [
        ["word1", "word2", "word3"],
        ["rt", "word1", "word2", "word3", "pick"],
        ["rt", "word1", "word2", "pick"],
        ["word1", "word2", "choice"],
    ],
)
def test_triplets_and_forced_choices_are_refused_by_name(tmp_path, kind, columns):
    rng, names = np.random.default_rng(0), list(made_up_words(12))
    rows = [rng.choice(names, 3, replace=False) for _ in range(60)]
    frame = pd.DataFrame(rows, columns=["word1", "word2", "word3"])
    frame = frame.assign(rt=rng.integers(300, 900, 60), choice=rng.integers(1, 3, 60))
    frame["pick"] = frame.word1.where(frame.choice == 1, frame.word2)
    frame[columns].to_csv(tmp_path / "trials.csv", index=False)
    with pytest.raises(api.GroundingError, match="forced choices") as refusal:
        worlds(kind(path=tmp_path / "trials.csv"))
    assert "domain." not in str(refusal.value)


def test_other_programs_files_are_read_or_named(tmp_path):
    frame = pd.DataFrame({"word": [*"abc"], "size": [1.5, 2.25, 4]})
    frame.to_stata(tmp_path / "t.dta", write_index=False)
    assert worlds(api.Table(path=tmp_path / "t.dta")) == {"a": (1.5,), "b": (2.25,), "c": (4,)}
    for ending in ("rds", "ods", "parquet"):
        (tmp_path / f"t.{ending}").write_bytes(b"\x1f\x8b broken")
        with pytest.raises(api.GroundingError, match="Save it as CSV"):
            worlds(api.Table(path=tmp_path / f"t.{ending}"))


@pytest.mark.parametrize("heading", ["stimulus", "Wort", "target_word"])
def test_a_list_with_an_unknown_heading_is_refused(tmp_path, heading):
    (path := tmp_path / "new.csv").write_text(f"{heading}\napple\nbread\nchair\n")
    with pytest.raises(api.GroundingError, match="could be a heading"):
        read_unrated(path)
    path.write_text(f"name\n{heading}\napple\nbread\n")
    assert read_unrated(path).names == [heading, "apple", "bread"]


def test_frequencies_are_of_single_words_in_the_language_asked_for(tmp_path):
    domain = write_table(tmp_path, word=["cat", "dog", "hot dog"], x=[1, 2, 3])
    values = Controls.read(domain, "frequency", "en-GB").values["frequency"]
    assert np.isnan(values[:, 0]).tolist() == [False, False, True]
    for language in ("sw", "lb", "English words"):
        with pytest.raises(api.GroundingError, match="has no list"):
            Controls.read(domain, "frequency", language)


def test_a_heading_is_never_explained_as_a_setting(tmp_path, probe):
    names, rng = list(made_up_words(30)), np.random.default_rng(0)
    domain = write_table(tmp_path, word=names, **{"sour scale=9": rng.normal(size=30)})
    run = probe(write_vectors(tmp_path, names, rng.normal(size=(30, 3))), domain)
    sweep = Sweep(name="card", title="", runs=[run], out=tmp_path, notes=[])
    sweep.write(PrintedTable("", [], ["sour scale=9 at seed=1"]))
    terms = json.loads((tmp_path / "tables" / "card.json").read_text())["terms"]
    assert set(terms) == {"seed="}


def test_the_real_colours_of_things_also_read_as_a_table(real):
    path = real("object_colours/annotations.jsonl")
    colours = api.ObjectColours(path=str(path))
    assert (len(colours.items), list(colours.axes_by_property)) == (521, ["colour of things"])
    banana = dict(zip(colours.axes, worlds(colours)["banana"], strict=True))
    assert max(banana, key=banana.get) == "colour of things: yellow"
    assert sum(banana.values()) == pytest.approx(1)
    words = next(iter(colours.level_of.values())).words
    own = api.Table(path=path, label="display_name", rater="worker_id", coordinates=words)
    assert len(own.items) == 526
    assert own.noise_ceiling["probe_r2"] > 0.5


def test_a_default_geometry_that_is_plainly_wrong_stops_the_run(tmp_path):
    with pytest.raises(api.GroundingError, match=r"domain\.geometry=sphere"):
        worlds(write_table(tmp_path, name=[*"abc"], lat=[1, 5, 2], lon=[179, -179, 20]))
    with pytest.raises(api.GroundingError, match=r"domain\.period"):
        worlds(write_table(tmp_path, {"geometry": "circle"}, name=[*"abc"], hour=[23, 1, 12]))
