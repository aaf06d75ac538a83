"""The command line: run folders, bad input and sweeps."""

import csv
import json
import sys
import weakref

import pytest
from hydra import compose, initialize_config_dir
from omegaconf import OmegaConf

from grounding.cli.arguments import parse_override, prepare_arguments
from grounding.cli.building import build
from grounding.cli.plan import plan
from grounding.models import hub
from grounding.models.local import weights
from grounding.models.local.pretrained import unload
from tests.support import OWN, ROOT, command

GROUPS = [p.name for p in sorted((ROOT / "conf").glob("*/")) if p.name not in ("hydra", "study")]
OPTIONS = [f"{g}={p.stem}" for g in GROUPS for p in sorted((ROOT / "conf" / g).glob("*.yaml"))]


@pytest.mark.parametrize("option", OPTIONS)
def test_every_option_builds_and_goes_by_its_file_name(option):
    group, name = option.split("=")
    study = "study=metaphor" if group in ("data", "protocol") else "study=mapping"
    with initialize_config_dir(str(ROOT / "conf"), version_base="1.3"):
        config = compose("config", [study, option, *["model.name=x/y"] * (name == "hf")])
    for key in OmegaConf.missing_keys(config[group]):
        OmegaConf.update(config, key, "x" if key == "model.name" else name)
    title = build(OmegaConf.to_container(config[group]), group).title
    expected = {"hf": "x/y", "api": "api/x", "vllm": "api/x", "smollm2": title}
    expected |= {"bert": "bert-base-uncased", "minilm": "all-minilm-l6-v2"}
    chats = ("openai", "openai-reasoning", "claude", "gemini", "ollama")
    expected |= dict.fromkeys(chats, "api/x-chat")
    assert expected.get(name, name) in (title, title.rpartition("/")[2].lower())


def test_a_run_folder_has_the_documented_form(cli, tiny):
    done = cli("model=hf", f"model.name={tiny}", "domain.shots=8", "limit=5")
    run = done.run
    files = ["config.yaml", "items.jsonl", "metrics.json", "prompts.jsonl", "run.json"]
    assert sorted(path.name for path in run.path.iterdir()) == files
    assert run.prompts[0].keys() >= {"id", "fold", "rotation", "draw", "prefix", "shots"}
    assert run.items[0].keys() >= {"id", "prompt", "world", "query", "gold", "answers", "scores"}
    assert list(run.items[0]["answers"][0]) == ["text", "raw", "logprob"]
    assert all(list(metric) == ["value", "low", "high", "n"] for metric in run.metrics.values())
    assert [run.facts[key] for key in ("format", "computed", "cached")] == [2, 5, 0]
    assert run.facts["inference_seconds"] > 0
    assert run.config["domain"]["shots"] == 8
    for shown in (
        "exact_top1",
        "nearest_anchor",
        "limit=5 kept 5 of 359 queries",
        "these examples",
    ):
        assert shown in done.out


def test_the_hash_covers_settings_but_not_how_they_are_run(cli, tiny):
    job = ["model=hf", f"model.name={tiny}", "domain.shots=8", "limit=2"]
    cli(*job)
    same = ["devices=cpu", "model.chunk_tokens=64", "wandb.project=x", "decoding.temperature=1"]
    assert len(cli(*job, *same).runs) == 1
    assert len(cli(*job, "seed=1").runs) == 2


def test_the_papers_figure_stands_beside_ours(cli):
    rows = [line.split() for line in cli("model=random_domain").out.splitlines()]
    assert next(row for row in rows if row[:1] == ["distance"])[-1] == "174.9"
    assert "174.9" not in cli("model=random_domain", "domain.notation=hex").out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["domain=color"], ["no domain=color", "Did you mean colour?"]),
        (["model=llama"], ["model=org/name", "model=hf model.name="]),
        (["domian=colour"], ["no setting domian"]),
        (["domain.shotz=3"], ["no setting domain.shotz"]),
        (["+domain.shotz=3"], ["Did you mean shots?"]),
        (["+sed=3"], ["Did you mean seed?"]),
        (["domain.shots=many"], ["domain.shots is 'many'", "integer"]),
        (["domain.shots=true"], ["integer"]),
        (["limit=2.5"], ["limit is 2.5"]),
        (["limit=0"], ["limit must be 1 or more"]),
        (["decoding.top_p=nan"], ["finite"]),
        (["decoding.top_p=1.5"], ["at most 1"]),
        (["devices=cuda"], ["'auto' or 'cpu'"]),
        (["devices=0"], ["CUDA_VISIBLE_DEVICES"]),
        (
            ["split=compositions"],
            ["domain=colour has no split=compositions", "Use domain=cardinal"],
        ),
        (["domain.shots=400"], ["no queries left"]),
        (["domain=cardinal", "domain.shots=200"], ["max_example_side"]),
        (["model=hf"], ["model.name has no value"]),
        (["model=hf", "model.name=./nowhere"], ["no folder './nowhere'"]),
        (["model=gpt2,distilgpt2"], ["Add -m"]),
        (["sweep=table99"], ["table2"]),
        (["model=api", "+model.api_key=secret"], ["OPENAI_API_KEY"]),
        (["model=nearest", "out=/dev/null/x"], ["Cannot use /dev/null/x"]),
    ],
)
def test_bad_input_ends_in_a_few_lines(cli, arguments, words):
    done = cli(*arguments)
    assert done.fails_with(*words)
    assert len(done.err.splitlines()) <= 4
    assert not done.runs


def test_a_prompt_that_does_not_fit_is_refused_or_loses_whole_examples(cli, tiny, monkeypatch):
    job = ["model=hf", f"model.name={tiny}", "domain.shots=90"]
    with monkeypatch.context() as patch:
        patch.setattr(weights, "load_weights", None)
        assert cli(*job).fails_with("does not fit", "holds 1024", "domain.shots", "overflow=drop")
    run = cli(*job, "overflow=drop", "limit=2").run
    labels = {shot["label"] for shot in run.prompts[0]["shots"]}
    assert run.facts["examples"] == len(labels) == run.prompts[0]["prefix"].count("Answer:") < 90
    assert labels >= {"red", "blue", "yellow", "green", "orange", "violet"}


def test_a_dry_run_counts_tokens_without_weights(cli, tiny, tokenizer, monkeypatch):
    unload()
    monkeypatch.setattr(weights, "load_weights", None)
    done = cli("model=hf", f"model.name={tiny}", "domain.shots=8", "limit=1", "dry_run=true")
    prompt, _, counts = done.out.partition("\n\n")
    assert "queries: 1\n" in counts
    assert f"tokens per input: {len(tokenizer.encode(prompt))} to" in counts
    assert not done.folder.exists()


def test_a_sweep_goes_on_after_failures_and_lists_them_all(cli, monkeypatch):
    def forbidden(*_, **__):
        raise OSError("Check your connection") from PermissionError("403 Forbidden")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", forbidden)
    hub.fetch_file.cache_clear()
    done = cli("model=gpt2-xl,nope,nearest", "-m", "split=unseen_concepts,compositions")
    closing = done.err.partition("5 of 6 jobs failed.")[2]
    assert done.fails_with()
    for cause in ("download the model openai-community/gpt2-xl: 403", "no model=nope", "no split="):
        assert cause in closing
    assert [run.titles["model"] for run in done.runs] == ["nearest"]


def test_a_sweep_may_set_keys_that_only_its_own_options_have(cli):
    done = cli("-m", "domain=spatial,cardinal", "domain.marker=b", "model=nearest", "limit=1")
    assert [" b." in run.items[0]["world"].replace("[", " ") for run in done.runs] == [True, True]


@pytest.mark.parametrize(
    "value", ["null", "", "1e-4", "true", "'0123'", "'1e5'", "'null'", "'a,b'", "a b", "[1,null]"]
)
def test_a_single_value_means_the_same_in_a_sweep(value):
    *overrides, _ = prepare_arguments([f"key={value}", "-m"])
    ((swept,),) = plan(overrides).jobs
    assert repr(parse_override(swept).value()) == repr(parse_override(f"key={value}").value())


def test_a_sweep_loads_each_model_once_and_frees_it_first(cli, tiny, tmp_path, monkeypatch):
    (tmp_path / "twin").symlink_to(tiny)
    unload()
    load, loaded = weights.load_weights, []

    def counting(*arguments):
        assert all(body() is None for body in loaded)
        model = load(*arguments)
        loaded.append(weakref.ref(model.base_model))
        return model

    monkeypatch.setattr(weights, "load_weights", counting)
    axes = ["domain=colour,months", "domain.shots=6,90", "model.precision=float32,bfloat16"]
    done = cli("-m", *axes, "model=hf", f"model.name={tiny}", "limit=1")
    assert (len(done.runs), len(loaded)) == (4, 2)


def test_tables_that_share_cells_share_jobs():
    jobs = {name: set(plan([f"sweep={name}"]).jobs) for name in ("table2", "table3", "table12")}
    assert jobs["table3"] < jobs["table2"] == jobs["table12"]
    paper = plan(["sweep=paper", "model=gpt2,distilgpt2"]).jobs
    models = [next(o for o in job if o.startswith("model=")) for job in paper]
    assert len(set(paper)) == len(paper)
    assert models == sorted(models, key=models.index)


@pytest.mark.parametrize("path", sorted((ROOT / "multirun").glob("*.yaml")), ids=lambda p: p.stem)
def test_each_sweep_gives_the_users_model_settings_to_no_other_model(path):
    jobs = plan([f"sweep={path.stem}", "model=hf", "model.name=x"]).jobs
    assert jobs
    assert all(("model=hf" in job) == ("model.name=x" in job) for job in jobs)


def test_a_table_is_filled_from_its_own_sweep_alone(cli, tiny):
    cli("model=random_domain", "seed=7")
    job = ["sweep=table3", "model=hf", f"model.name={tiny}", "domain.shots=8", "limit=4"]
    done = cli(*job, "decoding.top_p=0.5,0.9")
    assert done.status == 0, done.err
    rows = list(csv.DictReader((done.folder / "tables" / "table3.csv").open()))
    rows = {(r["model"], r["settings"]): r for r in rows if r["metric"] == "distance"}
    cell = rows["random_domain", "decoding.top_p=0.5"]
    folder = done.folder / "runs" / cell["run"]
    assert (
        float(cell["value"])
        == json.loads((folder / "metrics.json").read_text())["distance"]["value"]
    )
    assert (cell["n"], cell["limit"], cell["paper"]) == ("4", "4", "174.9")
    assert (rows["gpt2-xl", ""]["value"], rows["gpt2-xl", ""]["paper"]) == ("", "190.7")
    assert (
        rows[str(tiny), "decoding.top_p=0.5"]["run"] != rows[str(tiny), "decoding.top_p=0.9"]["run"]
    )
    markdown = (done.folder / "tables" / "table3.md").read_text()
    for shown in ("| gpt2-xl | – (190.7) |", "(334.9†1)", "†1 Erratum", "was cut", "limit=4"):
        assert shown in markdown


def test_the_descriptive_tables_and_figures_come_from_the_runs(cli, tiny):
    job = ["model=hf", f"model.name={tiny}", "limit=4", "domain=colour", "overflow=drop"]
    done = cli("sweep=table4,table5,table6,table7,table8,figure2", *job, "decoding.top_p=0.5")
    assert done.status == 0, done.err
    tables = {n: (done.folder / "tables" / f"table{n}.md").read_text() for n in range(4, 9)}
    assert "| dark red | wine | 76.5 (76.5) |" in tables[4]
    assert "| 0.1M | 2 |" in tables[5]
    assert "| decoding.top_p | 0.5 (0.85) |" in tables[6]
    assert "| colour | 367 (367) |" in tables[7]
    ours = next(run for run in done.runs if not run.facts["is_baseline"])
    assert sum(item["world"] in tables[8] for item in ours.items) == 3
    assert cli("sweep=figure6", *job, "domain.shots=5,10").status == 0
    for name in ("figure2", "figure6"):
        assert (done.folder / "figures" / f"{name}.png").read_bytes().startswith(b"\x89PNG")


def test_own_options_from_outside_the_package_can_be_swept(cli):
    done = cli(
        "-m", *OWN, "domain=planets", "metric=same_initial,exact", "model=constant,nearest",
        "split=inner_half", "world_transform=doubled", "model=constant", "model.says=saturn",
    )  # fmt: skip
    assert done.status == 0, done.err
    scores = {key: m["value"] for run in done.runs for key, m in run.metrics.items()}
    assert scores == {"same_initial": 0.25, "exact_top1": 0.25, "exact_top3": None}
    assert done.runs[0].prompts[0]["prefix"].count("Point: (2, 2)\nAnswer: mercury") == 1
    assert cli(*OWN, "metric=same_initial", "metric.letters=x").fails_with("metric.letters is 'x'")


def test_an_own_option_may_not_hide_behind_a_built_in_name(cli, tmp_path):
    (tmp_path / "mine" / "domain").mkdir(parents=True)
    (tmp_path / "mine" / "domain" / "colour.yaml").touch()
    assert cli("--config-dir", "mine").fails_with("Rename it")


def test_only_inference_imports_torch(cli, tiny, tmp_path):
    job = ["model=hf", f"model.name={tiny}", "domain.shots=8", "limit=2"]
    cli(*job)
    for arguments, status in [(["--help"], 0), (["limit=x"], 1), (["model=nearest"], 0), (job, 0)]:
        done = command(tmp_path, *arguments, launcher=[sys.executable, "-X", "importtime"])
        assert done.status == status
        assert " hydra\n" in done.err
        assert not any(f" {name}\n" in done.err for name in ("torch", "transformers"))


def test_a_figure_that_cannot_be_drawn_does_not_stop_the_tables(cli):
    narrow = ["model=nearest", "domain=colour", "domain.shots=5", "limit=2"]
    done = cli("sweep=figure6,table7", *narrow)
    assert done.fails_with("Could not write figure6")
    assert (done.folder / "tables" / "table7.md").exists()
