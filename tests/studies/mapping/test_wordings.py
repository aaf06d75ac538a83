"""Wordings, the readings of the paper, and the figure over model size."""

import csv
from statistics import fmean, stdev

import numpy as np
import pytest

from grounding import api
from grounding.cli.plan import plan
from grounding.runs.checkpoints import family_of
from grounding.studies.mapping.readings import READINGS
from grounding.studies.mapping.report.scale import over_size
from tests.own.options import Constant
from tests.support import OWN, tiny_model


class Listener(Constant):
    def answer(self, request):
        self._request = request
        return super().answer(request)


def test_a_wording_writes_the_examples_and_opens_the_first_turn(tmp_path):
    wording = api.Wording(name="mine", question="{prefix} {world} {x} is ", instruction="Name it.")
    model = Listener("x")
    run = api.evaluate(model, api.Months(shots=2), wording=wording, limit=1, out=tmp_path)
    first, second = run.prompts[0]["shots"]
    examples = [f"Angle: {shot['world']} {{x}} is {shot['label']}\n" for shot in (first, second)]
    assert run.prompts[0]["prefix"] == "Name it.\n\n" + "".join(examples)
    assert run.items[0]["query"] == f"Angle: {run.items[0]['world']} {{x}} is "
    turns = [turn["content"] for turn in model._request.conversation("?", "Be brief.")]
    assert turns[:3] == [
        "Be brief.",
        f"Name it.\n\nAngle: {first['world']} {{x}} is",
        first["label"],
    ]


def test_a_sweep_reports_the_mean_and_spread_over_wordings_and_takes_a_users(cli, tiny, tmp_path):
    (tmp_path / "mine" / "wording").mkdir(parents=True)
    (tmp_path / "mine" / "wording" / "colon.yaml").write_text(
        'defaults: [paper, _self_]\nname: colon\nquestion: "{world}:"\n'
    )
    job = ["sweep=wordings", "model=hf", f"model.name={tiny}", "decoding=pairs", "limit=16"]
    assert cli(*job).status == 0
    done = cli("--config-dir", "mine", *job, "wording=paper,arrow,colon")
    assert len({run.prompts[0]["prefix"] for run in done.runs}) == 6
    with (done.folder / "tables" / "wordings.csv").open() as file:
        values = [float(r["value"]) for r in csv.DictReader(file) if r["metric"] == "pair_accuracy"]
    row = f"| pair_accuracy | 3 | {fmean(values):.3f} | {stdev(values):.3f} |"
    assert row in (done.folder / "tables" / "wordings.md").read_text()
    assert "Over wordings" in done.out


@pytest.mark.parametrize(
    ("answer", "gold", "accepted_by"),
    [
        ("dark pink", "dark green", {"any_word", "any_word_characters"}),
        ("pale green", "dark green", {"any_word", "any_word_characters", "last_word"}),
        ("north", "northeast", {"characters", "characters_or_empty", "any_word_characters"}),
        ("", "red", {"characters_or_empty"}),
        ("red", "dark red", set(READINGS) - {"equal"}),
        ("wine", "red", set()),
    ],
)
def test_each_reading_of_the_matching_rule(answer, gold, accepted_by):
    assert {name for name, (_, accepts) in READINGS.items() if accepts(answer, gold)} == accepted_by


def test_the_sensitivity_table_has_a_row_for_each_reading_of_the_prompt(cli):
    done = cli(
        *OWN, "sweep=sensitivity", "model=constant", "model.says='dark sky'", "domain=colour"
    )
    assert done.status == 0, done.err
    usual = next(
        run
        for run in done.runs
        if run.titles["model"] == "constant" and run.config["wording"]["name"] == "one_line"
    )
    share = fmean(bool({"dark", "sky"} & set(item["gold"].split())) for item in usual.items)
    assert usual.metrics["top1_any_word"]["value"] == pytest.approx(share)
    lines = (done.folder / "tables" / "sensitivity.md").read_text().splitlines()
    (row,) = (
        line for line in lines if line.startswith("| constant (wording of the prompt: one_line)")
    )
    assert f"| {share:.3f} |" in row


def test_the_scale_figure_has_a_line_for_each_family(tokenizer, tmp_path):
    sizes = {"a/Big-1.7B": 48, "a/Big-135M": 16, "gpt2": 16, "gpt2-medium": 32}
    runs = [
        api.evaluate(
            api.InMemory(
                tiny_model("gpt2", len(tokenizer), hidden_size=size), tokenizer, name=name
            ),
            api.Months(),
            out=tmp_path,
        )
        for name, size in sizes.items()
    ]
    assert list(map(family_of, runs)) == ["Big", "Big", "gpt2", "gpt2"]
    lines = {bars.get_label(): bars.lines[0] for bars in over_size(runs).axes[0].containers}
    assert lines.keys() == {"Big", "gpt2"}
    expected = [(run.facts["parameters"], run.metrics["pair_accuracy"]["value"]) for run in runs]
    assert np.allclose(lines["Big"].get_xydata(), expected[1::-1], rtol=[0.05, 0])  # Set apart.


def test_a_line_of_a_sweep_may_have_defaults_of_its_own():
    def prompts(*arguments):
        jobs = plan(["sweep=scale", "model=gpt2", *arguments]).jobs
        return [override for job in jobs for override in job if override.startswith("prompts")]

    assert prompts() == ["prompts=10", "prompts=5"]
    assert prompts("prompts=2") == ["prompts=2"] * 2
