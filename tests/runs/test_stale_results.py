"""Nothing that an earlier run left behind stands in for today's result, or is lost to it."""

import json
import shutil
from dataclasses import dataclass

import pytest

from grounding import api, publish
from grounding.runs.folder import finished_runs
from grounding.spaces.templates import CELLS
from tests.support import answers_of, tiny_model

LINE = "".join(f"{name},{2**i}\n" for i, name in enumerate("abcdef"))


def test_a_reused_model_answers_with_its_new_weights_and_keeps_the_old_cache_clean(
    tmp_path, tokenizer
):
    def run_with_weights(seed, model, out="results"):
        tiny_model("gpt2", len(tokenizer), seed).save_pretrained(tmp_path / "m")
        return api.evaluate(model, api.Months(), decoding=api.Greedy(), out=tmp_path / out)

    tokenizer.save_pretrained(tmp_path / "m")
    model = api.Causal(name=str(tmp_path / "m"))
    old, new, old_again = (run_with_weights(seed, model) for seed in (0, 1, 0))
    fresh = run_with_weights(1, api.Causal(name=model.name), "elsewhere")
    assert answers_of(new) == answers_of(fresh) != answers_of(old) == answers_of(old_again)
    assert (new.path.name, old_again.facts["computed"]) == (fresh.path.name, 0)


def test_a_reused_table_reads_its_edited_file(tmp_path):
    path = tmp_path / "line.csv"
    table = api.Table(path=path, geometry="circle", period=100)
    runs = []
    for text in (LINE, LINE.replace("32", "90") + "g,50\n"):
        path.write_text(text)
        runs.append(api.evaluate(api.Nearest(), table, out=tmp_path))
    fresh = api.Table(path=path, geometry="circle", period=100)
    assert runs[1].items == api.evaluate(api.Nearest(), fresh, out=tmp_path / "fresh").items
    assert [len(run.facts["concepts"]) for run in runs] == [6, 7]
    assert dict(table.points())["f"] == (90,)


def test_a_reused_matrix_reads_its_edited_labels_and_a_reused_metric_its_ratings(tmp_path):
    (tmp_path / "m.csv").write_text("i,j,distance\n1,2,3\n1,3,4\n2,3,5\n")
    files = {"path": tmp_path / "m.csv", "labels": str(tmp_path / "names.csv")}
    matrix = api.Matrix(pair=("i", "j"), **files)
    metric = api.Ratings(path=str(tmp_path / "ratings.csv"))
    relations = ("above", "below", "left of", "right of")
    for name, rating in (("c", 9), ("z", 5)):
        (tmp_path / "names.csv").write_text(f"id,name\n1,a\n2,b\n3,{name}\n")
        assert name in api.evaluate(api.Nearest(), matrix, out=tmp_path).facts["concepts"]
        rows = [f"{relation},{r},{c},{rating}\n" for relation in relations for r, c in CELLS]
        (tmp_path / "ratings.csv").write_text("relation,row,col,rating\n" + "".join(rows))
        options = {"split": api.UnseenWorlds(), "metric": metric, "out": tmp_path}
        rated = api.evaluate(api.Nearest(), api.Spatial(min_query_side=7), limit=30, **options)
        assert rated.metrics["rating"]["value"] == (rating - 1) / 8


@dataclass(frozen=True, kw_only=True)
class Parrot(api.LanguageModel):
    """With no identity, its answers are never cached, as a user's own model's may not be."""

    says = "may"
    logprob = -1.0

    def generate(self, request):
        answer = api.Answer(self.says, self.says, self.logprob)
        yield {index: [answer] for index in range(len(request.queries))}


def ask(out):
    return api.evaluate(Parrot(), api.Months(), decoding=api.Greedy(), out=out)


def files_of(run):
    return {path.name: path.read_bytes() for path in run.path.iterdir()}


@pytest.mark.parametrize(
    ("owner", "member", "edited"),
    [(Parrot, "says", "june"), (api.Months, "default_world_prefix", lambda self: "Dial:")],
    ids=["answers", "prompts"],
)
def test_a_run_that_differs_never_overwrites_a_finished_one(
    tmp_path, monkeypatch, caplog, owner, member, edited
):
    first = ask(tmp_path)
    stored = files_of(first)
    with monkeypatch.context() as patch:
        patch.setattr(owner, member, edited)
        second, repeat = ask(tmp_path), ask(tmp_path)
    assert files_of(first) == stored
    assert second.path == repeat.path == first.path.with_name(f"{first.path.name}-2")
    assert f"{first.path} has the same settings" in caplog.text
    assert [run.path for run in api.load_results(tmp_path).runs] == [second.path]
    assert ask(tmp_path).path == first.path
    assert [run.path for run in api.load_results(tmp_path).runs] == [first.path]


def test_rounding_makes_no_second_folder_and_a_folder_that_was_cut_short_is_mended(
    tmp_path, monkeypatch
):
    first = ask(tmp_path)
    monkeypatch.setattr(Parrot, "logprob", -1.000001)
    assert ask(tmp_path).path == first.path
    lines = (first.path / "items.jsonl").read_text().splitlines(keepends=True)
    (first.path / "items.jsonl").write_text("".join(lines[:2]))
    assert len(ask(tmp_path).items) == len(lines)
    assert len(list(finished_runs(tmp_path))) == 1


FOREIGN = {
    "trainer": {"metrics.json": {"loss": 0.3}},
    "lists": {"metrics.json": [1, 2], "run.json": [], "config.yaml": "text"},
    "tracker": {"metrics.json": {"loss": 0.3}, "run.json": {"format": 1}, "config.yaml": {"a": 1}},
    "nothing": {"metrics.json": None, "run.json": None, "config.yaml": None},
}


def test_copies_count_once_and_foreign_folders_are_named_and_left_out(
    cli, tmp_path, caplog, monkeypatch
):
    out = tmp_path / "results"
    run = api.evaluate(api.Nearest(), api.Months(), out=out)
    shutil.copytree(run.path, out / "runs" / f"{run.path.name} (copy)")
    shutil.copytree(run.path, out / "runs" / "other metrics")
    shutil.copytree(run.path, out / "runs" / "a part", ignore=shutil.ignore_patterns("*.jsonl"))
    for name, files in (FOREIGN | {"other metrics": {"metrics.json": {"top1": 0.3}}}).items():
        (out / "runs" / name).mkdir(exist_ok=True)
        for file, content in files.items():
            (out / "runs" / name / file).write_text(json.dumps(content))
    assert [found.items for found in api.load_results(out).runs] == [run.items]
    page = api.write_report(out).read_text()
    for name in (*FOREIGN, "other metrics", "a part"):
        assert f"runs/{name}" in page
        assert f"runs/{name}" in caplog.text
    monkeypatch.setattr("grounding.publish.Tracker.publish", lambda *_: True)
    assert "all 1 runs" in cli("--offline", main=publish.main).out
