"""The README and the guide, followed block by block with tiny models and synthetic data."""

import csv
import importlib
import io
import json
import math
import os
import re
import shlex
import shutil
import subprocess
import sys
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from grounding import api, example
from grounding.report.scorecard.marks import MARKS
from tests.support import GPT2, ROOT, needs
from tests.support.api_server import serving

GUIDE = sorted((ROOT / "docs" / "guide").glob("*.md"))
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)
QUESTIONS = ("encoded", "expressed", "used")

# These make or run the environment that this test is in. CI runs them around it.
AROUND_THE_TESTS = ("make install", "make test", "make docs", "source .venv/bin/activate")

# Added to a command that has the first words and does not set that key, so that it takes seconds.
SHORTCUTS = {
    "sweep=scorecard": ["domain=norms", "permutations=19", "shuffles=20"],
    "domain=norms": ["domain.coordinates=valence"],
    "domain.path=synthetic_ratings.csv": ["domain.coordinates=[heavy,be_moved]"],
    "study=geometry": ["permutations=19"],
    "sweep=table2": ["domain=colour", "world_transform=original"],
    "sweep=experiment": ["domain=months", "prompts=1"],
    "domain=colour": ["domain.shots=8"],
    # Slurm itself is in test_cluster.py. Here its settings are checked, and no job is submitted.
    "hydra/launcher=slurm": ["dry_run=true"],
}

WORDS = [a + b + c for a in "bdgk" for b in "aeiou" for c in "lmn"]


def write_csv(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)


@pytest.fixture
def published(tmp_path, monkeypatch):
    """Synthetic files in the layouts of the Glasgow Norms and THINGSplus, so nothing is fetched."""
    rng, folder = np.random.default_rng(0), tmp_path / "data"

    def rows(scales):
        for word in WORDS:
            yield [word, *(x for _ in scales for x in (round(rng.uniform(2, 6), 2), 0.8, 30))]

    scales = api.Norms.scales
    headings = [f"{scale}{part}" for scale in scales for part in ("", "SD", "N")]
    write_csv(folder / api.Norms.download.name, [["Word", *headings], *rows(scales)])
    scales = [scale.replace("be_", "be.") for scale in example.PROPERTIES]
    headings = [f"{scale}_{part}" for scale in scales for part in ("mean", "sd", "n")]
    things = list(rows(scales))
    homonym = ["bat1", *things[0][1:]]
    write_csv(folder / api.Objects.properties.name, [["uniqueID", *headings], *things, homonym])
    monkeypatch.setenv("GROUNDING_DATA", str(folder))
    monkeypatch.setattr("pooch.retrieve", lambda url, *_: pytest.fail(f"It would fetch {url}"))
    return {row[0]: row[1::3] for row in things}


def rating(body):
    """A mock server's reply: a digit that depends on the prompt, and then the end of the line."""
    digit = f" {zlib.crc32(json.dumps(body['prompt']).encode()) % 9 + 1}"
    token = "\n" if body["prompt"][-1].isdigit() else digit
    logprobs = {"tokens": [token], "token_logprobs": [-1e-4], "top_logprobs": [{token: -1e-4}]}
    return {"choices": [{"text": token, "finish_reason": "length", "logprobs": logprobs}]}


@dataclass
class Reader:
    """Does what a page says, in an empty folder."""

    cli: object
    tiny: Path
    address: str
    commands: int = 0

    def follow(self, page):
        for language, file, text in BLOCK.findall(page.read_text("utf-8")):
            if file:
                self.save(Path(file), text)
            elif language == "python":
                exec(text.replace(GPT2, self.stand_in("gpt2")), {})
            elif language == "sh":
                for line in text.replace("\\\n", " ").splitlines():
                    self.type(shlex.split(line, comments=True))
            else:
                assert language == "text", f"Nothing runs this block:\n{text}"

    def save(self, path, text):
        """A page shows only a table's first rows, which are repeated here for more words."""
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix != ".csv":
            path.write_text(text, "utf-8")
            importlib.invalidate_caches()
            return
        rng, (header, *shown) = np.random.default_rng(0), csv.reader(io.StringIO(text))
        rows = [
            [
                word if heading == "word" else rng.integers(1, 8) if cell.isdigit() else cell
                for heading, cell in zip(header, row, strict=True)
            ]
            for word in WORDS
            for row in shown
        ]
        write_csv(path, [header, *rows])

    def type(self, words):
        if " ".join(words) in AROUND_THE_TESTS:
            assert words[0] != "make" or recipe_of(words)
        elif words[0] == "make":
            for line in recipe_of(words):
                self.type(shlex.split(line.removeprefix(".venv/bin/")))
        else:
            assert words[:2] == ["python", "-m"], f"Nothing runs {words}"
            arguments = shortened([self.on_this_machine(word) for word in words[3:]])
            if words[2] == "grounding.publish":
                arguments.append("--offline")
            name = words[2] + ".__main__" * (words[2] == "grounding.report")
            done = self.cli(*arguments, main=importlib.import_module(name).main)
            assert done.status == 0, f"{shlex.join(words)}\n{done.err}"
            assert "would fail" not in done.out, done.out
            self.commands += 1

    def on_this_machine(self, word):
        key, _, value = word.partition("=")
        if key == "model":
            return "model=" + ",".join(map(self.stand_in, value.split(",")))
        return f"{key}={self.address}" if key == "model.base_url" else word

    def stand_in(self, model):
        """The tiny model, in a folder that is named after the preset. An API's preset stays."""
        preset, rest = re.fullmatch(r"([^:@]+)(.*)", model).groups()
        assert (ROOT / "conf" / "model" / f"{preset}.yaml").is_file()
        if rest.startswith(":"):
            return model
        folder = shutil.copytree(self.tiny, Path("models", preset), dirs_exist_ok=True)
        # The content tells models apart, and so two copies must differ.
        config = json.loads((folder / "config.json").read_text()) | {"stands_for": preset}
        (folder / "config.json").write_text(json.dumps(config))
        return f"./{folder}{rest}"


def recipe_of(words):
    """The commands that make would run, in an environment that is already installed."""
    command = [needs("make"), "--dry-run", "--old-file=install", "--silent", *words[1:]]
    if words[1] == "install":
        command[2] = "--always-make"
    # Under `make test ARGS=...`, the environment holds that command's settings.
    alone = {"PATH": os.environ["PATH"]}
    done = subprocess.run(command, cwd=ROOT, env=alone, capture_output=True, text=True, check=True)
    return done.stdout.splitlines()


def shortened(arguments):
    for sign, additions in SHORTCUTS.items():
        if sign in arguments:
            keys = {argument.partition("=")[0] for argument in arguments}
            arguments += [each for each in additions if each.partition("=")[0] not in keys]
    return arguments


@pytest.fixture
def follow(cli, tiny, published, tmp_path, monkeypatch):
    """Follows a page, and gives the folder of its results."""
    monkeypatch.syspath_prepend(tmp_path)  # As `python -m` does.
    modules = set(sys.modules)

    def following(page):
        with serving(tmp_path) as server:
            server.complete = rating
            reader = Reader(cli, tiny, server.address)
            reader.follow(page if isinstance(page, Path) else ROOT / "docs" / "guide" / page)
        assert reader.commands
        return tmp_path / "results"

    yield following
    for own in {path.stem for path in tmp_path.glob("*.py")} - modules:
        sys.modules.pop(own, None)


def cells_in(results):
    with (results / "tables" / "scorecard.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert {row["reply"] for row in rows}.isdisjoint(["not run", "too little data"])
    return {(row["model"], row["property"].casefold(), row["question"]) for row in rows}


def all_cells(models, properties):
    return {(m, p, question) for m in models for p in properties for question in QUESTIONS}


def assert_named_files_exist(page, results):
    text = (ROOT / "docs" / "guide" / page).read_text("utf-8")
    named = re.findall(r"`(?:results/|(?=tables/|figures/))([\w/.]+)`", text)
    assert named
    assert [name for name in named if not (results / name).exists()] == []


def test_the_readme(follow):
    results = follow(ROOT / "README.md")
    assert cells_in(results) == all_cells(["gpt2"], ["valence"])
    assert (results / "report" / "index.html").is_file()


def test_the_tutorial(follow):
    results = follow("tutorial.md")
    assert cells_in(results) == all_cells(["gpt2"], ["heavy", "be_moved"])
    assert all(finding.ceiling for finding in first_findings(results, "geometry"))
    assert_named_files_exist("tutorial.md", results)


def first_findings(results, study):
    runs = [run for run in api.load_results(results).runs if run.titles["study"] == study]
    assert runs
    return [run.findings[0] for run in runs]


def test_scoring_a_model(follow):
    results = follow("score-a-model.md")
    assert cells_in(results) == all_cells(["gpt2"], ["valence"])
    assert_named_files_exist("score-a-model.md", results)


def test_scoring_your_own_ratings(follow, tmp_path):
    results = follow("your-own-ratings.md")
    assert cells_in(results) == all_cells(["gpt2"], ["softness", "danger"])
    assert [finding.measure for finding in first_findings(results, "ratings")] == ["Contrast ρ"]
    (controlled,) = api.load_results(tmp_path / "controlled").runs
    assert "probe_r2_added" in controlled.metrics
    (predictions,) = tmp_path.glob("predicted/runs/*/predictions.csv")
    names = [line.split(",")[0] for line in predictions.read_text().splitlines()[1:]]
    assert sorted(names) == ["anvil", "blanket"]


def test_comparing_models(follow):
    results = follow("compare-models.md")
    assert len({model for model, _, _ in cells_in(results)}) == 2
    assert "models" in set(api.load_results(results).comparisons["between"])
    assert_named_files_exist("compare-models.md", results)


def test_reproducing_the_paper(follow):
    results = follow("reproduce-the-paper.md")
    assert "pair_accuracy" in set(api.load_results(results).metrics["metric"])
    assert_named_files_exist("reproduce-the-paper.md", results)


def test_clusters_and_apis(follow):
    (finding,) = first_findings(follow("clusters-and-apis.md"), "ratings")
    assert finding.score["n"] == len(WORDS)


def test_extending_it(follow):
    runs = api.load_results(follow("extend.md")).runs
    assert {run.titles["study"] for run in runs} == {"ratings", "mapping", "context"}


def test_every_page_of_the_guide_is_followed_above():
    source = Path(__file__).read_text("utf-8")
    assert [page.name for page in GUIDE if f'follow("{page.name}")' not in source] == []


def test_the_guide_is_short():
    assert sum(len(page.read_text("utf-8").split()) for page in GUIDE) < 5000


def test_the_guide_explains_every_mark_of_a_scorecard():
    text = (ROOT / "docs" / "guide" / "score-a-model.md").read_text("utf-8")
    assert [mark for mark in MARKS.values() if f"\n| {mark} |" not in text] == []


def test_the_readmes_links_lead_to_files():
    """`make docs` checks the manual's own."""
    text = (ROOT / "README.md").read_text("utf-8")
    targets = re.findall(r'(?:\]\(|src=")(?!https?:)([^)"#]+)', text)
    assert targets
    assert [target for target in targets if not (ROOT / target).exists()] == []


def test_the_example_has_a_row_for_each_answer_around_the_published_means(cli, published, tmp_path):
    assert cli(main=example.main).status == 0
    with (tmp_path / "synthetic_ratings.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert all(row["participant"].startswith("synthetic-") for row in rows)
    assert Counter(row["word"] for row in rows) == dict.fromkeys(WORDS, 20)
    answers = np.array([[int(row[name]) for name in example.PROPERTIES] for row in rows])
    assert set(answers.flat) == set(range(1, 8))
    errors = answers - [published[row["word"]] for row in rows]
    # Rounding adds a variance of 1/12. Each bound is four standard errors of 1,200 answers.
    assert errors.mean(axis=0) == pytest.approx(0, abs=0.1)
    assert errors.std(axis=0) == pytest.approx(math.sqrt(0.8**2 + 1 / 12), abs=0.07)


def test_the_example_is_the_same_each_time_and_replaces_no_other_file(cli, published, tmp_path):
    assert [cli("mine.csv", main=example.main).status for _ in range(2)] == [0, 0]
    (tmp_path / "mine.csv").write_text("word,heavy\n")
    assert cli("mine.csv", main=example.main).fails_with("mine.csv exists")
    assert (tmp_path / "mine.csv").read_text() == "word,heavy\n"
