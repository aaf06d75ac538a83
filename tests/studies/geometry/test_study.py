"""study=geometry as a whole: planted spaces, false findings, messages and outputs."""

import csv
import shutil

import numpy as np
import pytest

from benchmarks.geometry_simulation import listed, outcome_of
from grounding import api
from grounding.cli.plan import plan
from grounding.instruments.sample import Sample
from grounding.report import __main__ as report
from grounding.studies.geometry import maps
from grounding.studies.geometry.analysis import Analysis
from grounding.studies.geometry.design import Design
from grounding.studies.geometry.method import Method
from tests.support import ROOT, command, tiny_model
from tests.support.findings import reason_of
from tests.support.planted_states import Planted

TASTES = ("domain=table", f"domain.path={ROOT / 'examples' / 'tastes.csv'}")


def made_up(count, seed=0):
    rng = np.random.default_rng(seed)
    return ["".join(rng.choice(list("abcdefghijklmnop"), 7)) for _ in range(count)]


@pytest.fixture
def probe(tmp_path, monkeypatch):
    monkeypatch.setattr("grounding.runs.folder.save_figure", lambda *_: [])  # It takes a second.
    monkeypatch.setattr("grounding.models.cache.write_atomically", write_quickly)
    return lambda *given, **settings: api.probe(*given, permutations=99, out=tmp_path, **settings)


def write_quickly(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


@pytest.mark.parametrize(
    ("strength", "embedded", "reply", "replies"),
    [
        (1, 0, "yes", {"chance": "yes", "spelling": "yes", "embeddings": "yes"}),
        (1, 1.2, "yes", {"chance": "yes", "spelling": "yes", "embeddings": "no"}),
        (0, 0, "no", {"chance": "no"}),
    ],
)
def test_a_planted_space_gets_its_verdict(probe, strength, embedded, reply, replies):
    domain = listed(made_up(300), np.random.default_rng(1).normal(size=(300, 2)))
    run = probe(Planted(domain=domain, strength=strength, embedded=embedded), domain)
    assert run.facts["verdict"]["reply"] == reply
    assert replies.items() <= run.findings[0].replies.items() <= run.facts["verdict"].items()
    if strength:
        chosen = run.facts["chosen_layers"]
        assert (chosen["probe_r2"], chosen["rsa"], chosen["neighbours"]) == ([1] * 5, 1, 1)
        assert (
            run.metrics["probe_r2"]["value"]
            > 0.9
            > 0.05
            > run.metrics["probe_r2_spelling"]["value"]
        )
        assert [run.metrics[f"{m}_p"]["value"] for m in ("probe_r2", "rsa", "neighbours")] == [
            0.01
        ] * 3


def test_a_space_made_of_spelling_is_called_so():
    names, rng = made_up(300), np.random.default_rng(1)
    points = [
        [name.count("a") + name.count("b"), name.count("c") - name.count("d")] for name in names
    ]

    counts = np.array([[name.count(letter) for letter in "abcdefghijklmnop"] for name in names])
    states = counts + rng.normal(scale=0.4, size=counts.shape)
    verdict = outcome_of(listed(names, points), states).findings[0]
    assert (verdict.above_chance, verdict.reply) == ("yes", "no")
    assert reason_of(verdict) == "spelling"


@pytest.mark.parametrize(
    "domain", [api.Cities(), api.Months(), api.Pitch(), api.Cardinal(), api.Spatial()]
)
def test_every_shape_of_space_is_recovered(probe, noted, domain):
    run = probe(Planted(domain=domain, strength=3), domain)
    assert run.metrics["rsa"]["value"] > 0.6
    assert run.facts["permutation_p"]["rsa"] <= 0.05
    if len(run.items) < 20:
        assert "probe_r2" not in run.metrics
        assert "geometry.notes.no_probe" in noted
        return
    errors = [domain.distance(item["world"], item["predicted"]) for item in run.items]
    assert run.metrics["probe_error"]["value"] == pytest.approx(np.mean(errors))
    assert np.mean(errors) < 0.05 * domain.diameter


def test_twins_and_names_with_several_points_share_a_fold(probe):
    names, points = made_up(60), np.random.default_rng(0).normal(size=(66, 2))
    names[1] = f"{names[0]}s"
    domain = listed([*names, *names[2:5], *map(str.upper, names[5:8])], points)
    items = probe(Planted(domain=domain), domain).items
    folds = {name: {i["fold"] for i in items if i["name"].lower() == name} for name in names}
    assert len(items) == 66
    assert all(len(found) == 1 for found in folds.values())
    assert folds[names[0]] == folds[names[1]]


def test_words_that_give_each_other_away_can_be_held_out():
    heads, points = made_up(30), np.random.default_rng(0).normal(size=(30, 2))
    names = [f"{tail} {head}" for head, tail in zip(heads * 4, made_up(120, 1), strict=True)]
    domain = listed(names, np.tile(points, (4, 1)) + np.arange(120)[:, None] / 1e4)

    one_hot = np.tile(np.eye(30), (4, 1))
    usual, strict = (outcome_of(domain, one_hot, hold_out=h).metrics for h in ("concepts", "words"))
    assert min(usual["probe_r2"]["value"], usual["probe_r2_spelling"]["value"]) > 0.8
    assert max(strict["probe_r2"]["value"], strict["probe_r2_spelling"]["value"]) < 0.1


def test_a_model_that_knows_only_the_groups_fails_on_new_ones(probe, tmp_path):
    rng, names, group = np.random.default_rng(0), made_up(200), np.arange(200) % 20
    points = rng.normal(size=(20, 2))[group] + rng.normal(scale=0.2, size=(200, 2))
    table, vectors = tmp_path / "table.csv", tmp_path / "vectors.txt"
    rows = [f"{n},{x},{y},g{g}" for n, (x, y), g in zip(names, points, group, strict=True)]
    table.write_text("\n".join(["name,x,y,land", *rows]))
    states = np.eye(20)[group] + rng.normal(scale=0.05, size=(200, 20))
    vectors.write_text(
        "\n".join(
            f"{n} {' '.join(map(str, s))}" for n, s in zip(names[1:], states[1:], strict=True)
        )
    )
    model, domain = api.WordVectors(path=vectors), api.Table(path=table, group="land")
    run = probe(model, domain, sample=100)
    assert (
        run.metrics["probe_r2"]["value"] > 0.8 > 0.1 > run.metrics["probe_r2_new_groups"]["value"]
    )
    assert run.facts["verdict"]["group"] == "no"
    assert (run.metrics["probe_r2"]["n"], run.metrics["rsa"]["n"]) == (199, 100)
    assert f"no known token or vector: '{names[0]}'." in " ".join(run.facts["notes"])
    strict = probe(model, domain, hold_out="groups")
    assert strict.metrics["probe_r2"]["value"] == run.metrics["probe_r2_new_groups"]["value"]
    assert len({(item["group"], item["fold"]) for item in strict.items}) == 20


def test_a_map_is_the_right_way_up_and_colours_keep_their_colours():
    def drawn(domain):
        concepts = Sample.of(domain, 0, None)
        analysis = Analysis(Design(concepts, concepts.names, Method()))
        figure = maps.recovered_space(concepts, analysis.measure([concepts.points]), [], "")
        return concepts.items, [axes.collections[0] for axes in figure.axes]

    items, panels = drawn(api.Cities())
    for panel in panels:
        east_and_north = np.array([item.world[::-1] for item in items])
        assert np.asarray(panel.get_offsets()) == pytest.approx(east_and_north, abs=0.1)
    items, panels = drawn(api.Colour())
    assert panels[1].get_facecolors()[:, :3] * 255 == pytest.approx(
        np.array([i.world for i in items])
    )


@pytest.mark.parametrize(
    ("overrides", "words"),
    [
        (["model=nearest"], "nearest gives no states"),
        (["limit=4"], "needs 5 concepts"),
        (["carriers=['No name.']"], "needs {name} once"),
        (["permutations=5"], "p cannot reach 0.05"),
        (["hold_out=groups"], "colour has none"),
        (["domain.nonsense=true"], "reads the real names"),
        (["domain=table", "domain.path=three.csv"], "can be told apart: 3,"),
        (["domain=table", "domain.path=reds.csv", "hold_out=words"], "too little to train on"),
        (["model=vectors", "model.path=none.txt"], "There is no file none.txt"),
        (["model=vectors", "model.path=two.txt"], "can be told apart: 1,"),
    ],
)
def test_what_cannot_work_is_said(cli, tmp_path, overrides, words):
    (tmp_path / "three.csv").write_text("a,1\nb,2\nc,4\n")
    (tmp_path / "reds.csv").write_text("".join(f"{n} red,{i}\n" for i, n in enumerate(made_up(30))))
    (tmp_path / "two.txt").write_text("teal 1 2\nochre 5 1\n")
    assert cli("study=geometry", *overrides).fails_with(words)


def test_names_with_the_same_tokens_are_named(probe, tmp_path):
    names = made_up(25)
    vectors = tmp_path / "vectors.txt"
    vectors.write_text("".join(f"{name} {i} {i * i % 7}\n" for i, name in enumerate(names)))
    domain = listed([*names, names[0] + "!"], np.arange(26)[:, None])
    run = probe(api.WordVectors(path=vectors), domain)
    assert "reads 2 names as the same tokens" in run.facts["notes"][0]
    assert len({item["fold"] for item in run.items if item["name"].startswith(names[0])}) == 1


def test_python_ranks_and_the_cache_all_give_the_command_lines_run(cli, tiny, tmp_path):
    job = ["study=geometry", "model=hf", f"model.name={tiny}", "domain=pitch", "limit=30"]
    first = cli(*job, "devices=cpu")
    folder, values = first.run.path, first.values
    assert {"probe_r2", "rsa_untrained", "neighbours_embeddings", "rsa_spelling"} <= set(values)
    assert [path.stem for path in first.run.figures] == ["layers", "layers", "space", "space"]
    assert "input embeddings" in first.out

    cached = command(tmp_path, *job, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert (cached.run.facts["computed"], cached.values) == (0, values)
    assert not any(f" {name}\n" in cached.err for name in ("torch", "transformers"))
    model = api.Causal(name=str(tiny))
    pitch = api.Pitch(shots=30, world_prefix="Key:")
    assert api.probe(model, pitch, limit=30, out=first.folder).path == folder

    shutil.rmtree(first.folder)
    spread = command(tmp_path, *job, "devices=2", "cache=null", env={"CUDA_VISIBLE_DEVICES": ""})
    assert spread.run.facts["processes"] == 2
    for key in ("probe_r2", "probe_r2_untrained", "probe_r2_embeddings"):
        assert spread.values[key] == pytest.approx(values[key], abs=1e-3)


def test_a_sweep_of_both_studies_gives_each_its_own_settings():
    jobs = plan(["sweep=geometry", "model=gpt2", "prompts=7", "folds=3", "limit=50"]).jobs
    assert ("folds=3", "limit=50", "model=gpt2", "study=geometry") in jobs
    others = [job for job in jobs if "study=geometry" not in job]
    assert others
    assert all({"prompts=7", "limit=50"} <= set(job) and "folds=3" not in job for job in others)
    assert plan(["sweep=geometry", "study=geometry"]).jobs == [("study=geometry",)]


def test_the_sweep_writes_its_tables_and_figures(cli, tiny, tokenizer, tmp_path):
    tiny_model("gpt2", len(tokenizer), hidden_size=48).save_pretrained(tmp_path / "wide")
    tokenizer.save_pretrained(tmp_path / "wide")
    done = cli("sweep=geometry", "study=geometry", *TASTES, "model=hf", f"model.name={tiny},wide")
    assert done.status == 0, done.err
    assert (done.folder / "figures" / "geometry_by_size.pdf").is_file()
    with (done.folder / "tables" / "geometry_scores.csv").open() as file:
        scores = {r["model"]: r["value"] for r in csv.DictReader(file) if r["metric"] == "probe_r2"}
    assert scores == {r.titles["model"]: str(r.metrics["probe_r2"]["value"]) for r in done.runs}
    assert cli(main=report.main).status == 0
    page = (done.folder / "report" / "index.html").read_text()
    assert all(run.facts["verdict"]["text"] in page for run in done.runs)


def test_the_instruments_give_a_score_with_its_interval_outside_the_study(probe):
    domain = listed(made_up(60), np.random.default_rng(1).normal(size=(60, 2)))
    model = Planted(domain=domain)
    assert api.probe_r2(model, domain, api.Runtime()) == probe(model, domain).metrics["probe_r2"]
