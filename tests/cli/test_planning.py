"""A sweep's plan counts what the sweep then does, and a running sweep says how long is left."""

import logging
import re
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grounding.cli import progress
from grounding.cli.progress import Progress, duration
from grounding.models.local import arithmetic, weights
from grounding.models.local.arithmetic import shape_of
from grounding.models.local.pretrained import unload
from grounding.models.local.tokens import distinct_tokens
from grounding.studies.thesis.training import rehearsal
from tests.support import OWN, ROOT, tiny_model, wait_until
from tests.support.api_server import serving

pytestmark = pytest.mark.usefixtures("blank_figures")

COLUMNS = ("jobs", "cached", "to compute", "tokens in", "tokens out", "requests", "time")


@pytest.fixture(autouse=True)
def brief_trials(monkeypatch):
    monkeypatch.setattr(arithmetic, "_TRIAL_SECONDS", 0.01)
    monkeypatch.setattr(rehearsal, "_TRIAL_SECONDS", 0.01)


@pytest.fixture
def server(tmp_path):
    with serving(tmp_path) as mock:
        yield mock


def row(done, name="total"):
    """A row of the plan, whose right-aligned cells end where their headings do."""
    assert done.status == 0 or "would fail" in done.err, done.err
    lines = done.out.splitlines()
    head = next(line for line in lines if "to compute" in line)
    line = next(line for line in lines if line.startswith(f"  {name} "))
    ends = [len(name) + 2, *(head.index(column) + len(column) for column in COLUMNS)]
    return {column: line[ends[i] : ends[i + 1]].strip() for i, column in enumerate(COLUMNS)}


def number(cell):
    return int(cell.split()[0].replace(",", "").replace("–", "0"))


def total(done, fact):
    assert done.status == 0, done.err
    return sum(run.facts[fact] for run in done.runs)


def test_it_counts_the_queries_and_tokens_that_the_sweep_then_computes(
    cli, tiny, tokenizer, monkeypatch
):
    sweep = ["-m", f"model={tiny},nearest", "domain=pitch", "domain.shots=6", "metric=paper,exact"]
    unload()
    with monkeypatch.context() as patch:
        patch.setattr(weights, "load_weights", None)
        planned = cli(*sweep, "limit=5", "dry_run=true")
    assert not planned.folder.exists()
    assert len(planned.out.splitlines()) < 12
    assert "5 queries in common" in planned.out
    assert "GFLOP/s" in planned.out
    assert row(planned, "baselines")["jobs"] == "2"
    run = next(run for run in cli(*sweep, "limit=5").runs if not run.facts["is_baseline"])
    inputs = [tokenizer.encode(run.prompts[0]["prefix"] + item["query"]) for item in run.items]
    starts = {tuple(tokens[: end + 1]) for tokens in inputs for end in range(len(tokens))}
    assert number(row(planned)["tokens in"]) == len(starts)
    assert (row(planned)["jobs"], row(planned)["to compute"]) == ("4", "5 queries")
    larger = row(cli(*sweep, "limit=7", "dry_run=true"))
    assert (larger["cached"], larger["to compute"]) == ("10 queries", "2 queries")
    assert row(cli(*sweep, "limit=5", "cache=null", "dry_run=true"))["to compute"] == "10 queries"


def test_a_model_that_the_tree_does_not_serve_goes_by_its_earlier_runs(cli, tokenizer, tmp_path):
    tiny_model("bloom", len(tokenizer)).save_pretrained(tmp_path / "bloom")
    tokenizer.save_pretrained(tmp_path / "bloom")
    sweep = ["-m", "model=./bloom", "domain=months", "limit=2"]
    assert "assumed that the prefix tree serves" in cli(*sweep, "dry_run=true").out
    assert cli(*sweep).run.facts["engine"] == "batched"
    planned = cli(*sweep, "seed=1", "dry_run=true")
    assert "goes by the 2 inputs of its earlier runs" in planned.out
    assert "prefix tree" not in planned.out


def test_an_api_is_not_called_and_its_time_is_unknown_until_it_has_run(cli, server):
    sweep = ["-m", "model=api", *server.job, "limit=3", "model.samples_per_request=1"]
    planned = cli(*sweep, "seed=0,1", "dry_run=true")
    assert not server.seen
    assert row(planned)["time"] == "unknown"
    assert "unknown until it has run" in planned.out
    cli(*sweep, "seed=0,1")
    assert number(row(planned)["requests"]) == len(server.seen) == 18
    planned = cli(*sweep, "seed=2", "dry_run=true")
    assert "goes by the 6 inputs of its earlier runs" in planned.out
    assert "unknown" not in planned.out


@pytest.mark.parametrize(
    "job",
    [
        "study=geometry model={tiny} domain=pitch permutations=19",
        "study=compose data=demo training.epochs=1 model.units=2",
        "study=bias data=demo model={tiny} folds=2 train_per_relation=5 test_per_relation=2",
        "study=metaphor data=demo protocol=disjoint training.epochs=1",
    ],
    ids=lambda job: job.split()[0],
)
def test_other_studies_are_counted_before_and_after_they_run(cli, tiny, job):
    sweep = ["-m", *job.format(tiny=tiny).split()]
    before = cli(*sweep, "dry_run=true")
    assert not before.folder.exists()
    computed = total(cli(*sweep), "computed")
    after = row(cli(*sweep, "dry_run=true"))
    assert (number(row(before)["to compute"]), row(before)["cached"]) == (computed, "–")
    assert (number(after["cached"]), after["to compute"]) == (computed, "–")


@pytest.mark.parametrize(
    ("job", "work"),
    [
        ("study=pvectors model.units=4", "1 network"),
        ("study=attention data.scenes=30 min_count=1", "30 images, 2 networks"),
        ("study=describe data.scenes=30 min_count=1 model=simple,bu49", "30 images, 2 networks"),
    ],
)
def test_images_and_networks_are_counted_and_none_is_stored(cli, resnet, job, work):
    features = [f"features.name={resnet}"] if "scenes" in job else []
    planned = cli("-m", *job.split(), *features, "data=demo", "dry_run=true")
    assert row(planned)["to compute"] == work
    assert not planned.folder.exists()


def test_a_users_study_is_run_only_with_leave_and_else_goes_by_its_earlier_runs(
    cli, tiny, monkeypatch
):
    from tests.own.likelihoods import Likelihoods

    sweep = [*OWN, "-m", "study=likelihoods", f"model={tiny}"]
    with monkeypatch.context() as patch:
        patch.setattr(Likelihoods, "run", None)
        planned = cli(*sweep, "dry_run=true")
    assert row(planned)["time"] == "unknown"
    assert "does not set can_rehearse" in planned.out
    with monkeypatch.context() as patch:
        patch.setattr(Likelihoods, "can_rehearse", True)
        assert row(cli(*sweep, "dry_run=true"))["to compute"] == "12 queries"
    cli(*sweep)
    assert "goes by its earlier runs" in cli(*sweep, "dry_run=true").out


def test_jobs_that_would_fail_are_listed_and_nothing_is_submitted(cli):
    sweep = ["-m", "model=nearest", "split=unseen_concepts,compositions", "hydra/launcher=slurm"]
    planned = cli(*sweep, "dry_run=true")
    assert planned.fails_with("1 of 2 jobs would fail", "no split=compositions")
    assert row(planned)["jobs"] == "1"
    assert "one job after another on this machine" in planned.out
    assert not planned.folder.exists()


@given(st.lists(st.lists(st.integers(0, 2), max_size=4).map(tuple)))
def test_distinct_tokens_are_the_distinct_starts(sequences):
    starts = {tokens[: end + 1] for tokens in sequences for end in range(len(tokens))}
    assert distinct_tokens(sequences) == len(starts)


@pytest.mark.parametrize("kind", ["gpt2", "llama"])
def test_the_arithmetic_is_what_torch_counts_in_a_forward_pass(kind):
    import torch
    from torch.utils.flop_counter import FlopCounterMode

    model = tiny_model(kind)
    model.set_attn_implementation("eager")  # It multiplies every pair of tokens.
    with FlopCounterMode(display=False) as counter, torch.no_grad():
        model(torch.zeros(1, 50, dtype=torch.long))
    estimated = shape_of(model.config).flop(tokens=50, context=50, predicting=50)
    assert estimated == pytest.approx(counter.get_total_flops(), rel=0.05)


def test_only_the_experts_that_a_token_meets_count():
    sizes = [
        shape_of(tiny_model("mixtral", num_local_experts=count, num_key_value_heads=2).config)
        for count in (2, 8)
    ]
    assert sizes[1].parameters > 2 * sizes[0].parameters
    assert sizes[1].active == pytest.approx(sizes[0].active, rel=0.03)


def statuses(real, planned):
    """What a sweep says before each of its jobs, on a clock that only the jobs move."""
    now, said = [0.0], []
    pace = Progress(list(real), planned.get, clock=lambda: now[0])
    for job, seconds in real.items():
        said.append(pace.status())
        with pace.running(job):
            now[0] += seconds
    return said


def test_the_time_left_allows_for_a_larger_model_and_for_a_plan_that_was_off():
    jobs = [(f"model={size}", f"seed={seed}") for size in ("small", "large") for seed in (0, 1)]
    real = dict(zip(jobs, (60, 60, 7200, 7200), strict=True))
    assert statuses(real, dict(zip(jobs, (60, 60, 3600, 3600), strict=True))) == [
        "",
        "60 s gone, about 2.0 h left",
        "2.0 min gone, about 2.0 h left",
        "2.0 h gone, about 2.0 h left",
    ]
    unplanned = statuses(real, {})
    assert unplanned[1].endswith("about 60 s left at this pace and 2 more jobs of unknown length")
    assert unplanned[2].endswith("not yet known")


def test_the_time_left_is_one_estimate_from_the_first_although_planning_is_slow():
    sizes, studies = {"small": 1, "medium": 3, "large": 14}, {"a": 25, "b": 12, "c": 30}
    real = {
        (f"domain={domain}", f"model={model}", f"study={study}"): size * seconds * weight
        for model, size in sizes.items()
        for domain, weight in enumerate((1.0, 1.2, 1.5, 0.6, 0.8))
        for study, seconds in studies.items()
    }
    now, left = [0.0], sum(real.values())

    def plan(job):
        now[0] += 1.5
        return 0.8 * real[job]

    pace = Progress(list(real), plan, clock=lambda: now[0])
    for index, (job, seconds) in enumerate(real.items()):
        if index:
            amount, unit = re.search(r"about ([\d.]+) (\w+) left$", pace.status()).groups()
            said = float(amount) * {"s": 1, "min": 60, "h": 3600}[unit]
            assert said == pytest.approx(left, rel=0.25 if index < 15 else 0.05)
        with pace.running(job):
            now[0] += seconds
        left -= seconds


def test_a_running_sweep_plans_the_rest_and_says_what_is_left(cli, tiny, monkeypatch):
    monkeypatch.setattr(progress, "_PLAN_AFTER_SECONDS", 0)
    done = cli("-m", f"model=nearest,{tiny}", "domain=months", "limit=2")
    assert re.search(r"\[2/2\] .* \(.* gone, about .* left\)", done.err)
    assert total(done, "computed") == 4  # Planning a job leaves no placeholder in its cache.


def test_a_run_that_only_read_states_leaves_the_time_of_answers_known(cli, tiny):
    assert cli("study=geometry", f"model={tiny}", "domain=months", "untrained=false").status == 0
    done = cli("-m", f"model={tiny}", "domain=months", "limit=2", "dry_run=true")
    assert done.status == 0
    assert "unknown" not in done.out


def test_planning_between_jobs_changes_no_trained_network(cli, monkeypatch):
    job = ["study=metaphor", "data=demo", "protocol=disjoint", "training.epochs=1", "cache=null"]
    alone = cli(*job, "seed=1").run.items
    monkeypatch.setattr(progress, "_PLAN_AFTER_SECONDS", 0)
    done = cli("-m", *job, "seed=0,1")
    assert " left)" in done.err  # And not "at this pace", so the second job was planned.
    assert [run.items for run in done.runs if run.config["seed"] == 1] == [alone]


def test_jobs_that_run_elsewhere_are_counted_by_their_folders(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(progress, "_POLL_SECONDS", 0.01)
    older, newer = (ROOT / "tests" / "released" / "6fca5da").glob("results/runs/table-*")
    shutil.copytree(older, tmp_path / "runs" / "older")
    with caplog.at_level(logging.INFO, "grounding"), progress.watching(tmp_path, {None}, 4):
        shutil.copytree(newer, tmp_path / "staged").rename(tmp_path / "runs" / "newer")
        wait_until(lambda: "left at this pace" in caplog.text)
    assert "[1/4]" in caplog.text


def test_durations():
    shown = list(map(duration, (0.2, 99, 150, 3000, 7200, 400_000)))
    assert shown == ["1 s", "99 s", "2.5 min", "50 min", "2.0 h", "4.6 days"]
