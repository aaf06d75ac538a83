"""Hub ids and other names beside presets."""

from typing import get_args

import pytest

from grounding.cli.arguments import prepare_arguments
from grounding.cli.model_names import PRECISIONS
from grounding.cli.plan import plan
from grounding.errors import GroundingError
from grounding.models.local.pretrained import Precision
from tests.support.api_server import serving


def planned(line):
    return plan([a for a in prepare_arguments(line.split()) if not a.startswith("-")]).jobs


def test_names_are_swept_beside_presets():
    assert planned("-m model=gpt2,org/name,./gpt2,hf:123,ollama:qwen3:8b") == [
        ("model=gpt2",),
        ("model.name=org/name", "model=hf"),
        ("model.name=./gpt2", "model=hf"),
        ("model.name='123'", "model=hf"),
        ("model.name='qwen3:8b'", "model=ollama"),
    ]


def test_a_file_of_vectors_is_swept_beside_checkpoints():
    assert planned("-m model=gpt2,vectors:a/glove.txt,vectors:b.vec") == [
        ("model=gpt2",),
        ("model.path=a/glove.txt", "model=vectors"),
        ("model.path='b.vec'", "model=vectors"),
    ]


def test_a_named_sweep_takes_a_hub_id_as_it_takes_the_long_form():
    long = {*planned("sweep=table13 model=gpt2"), *planned("sweep=table13 model=hf model.name=a/b")}
    assert set(planned("sweep=table13 model=gpt2,a/b")) == long


def test_one_run_takes_a_hub_id_or_a_folder():
    assert prepare_arguments(["model=a/b", "limit=1"]) == ["model=hf", "model.name=a/b", "limit=1"]
    assert prepare_arguments(["model=./my model"]) == ["model=hf", "model.name='./my model'"]


@pytest.mark.parametrize(
    "line",
    ["-m model=gpt2,hf", "-m model=gpt2,gpt2-xl", "-m model=gpt2,vllm", "-m model=hf,a/b",
     "model=a/b", "sweep=table2 model=gpt2,hf", "sweep=scale"],
)  # fmt: skip
def test_a_name_that_would_replace_another_is_refused(line):
    with pytest.raises(GroundingError, match=r"Remove (it|model\.name)"):
        planned(f"{line} model.name=x")


@pytest.mark.parametrize("models", ["bert-in-context,bert-no-context", "hf,vllm"])
def test_one_name_may_be_asked_in_several_ways(models):
    assert len(planned(f"-m model={models} model.name=x")) == 2


def test_each_name_runs_once_and_a_users_preset_in_a_folder_is_no_hub_id(cli, tmp_path):
    (tmp_path / "own/model/lab").mkdir(parents=True)
    preset = "# @package model\n_target_: grounding.models.api.model.Api\nname: c\nbase_url: null\n"
    (tmp_path / "own/model/lab/c.yaml").write_text(preset)
    with serving(tmp_path) as server:
        job = ["-cd", "own", *(o for o in server.job if not o.startswith(("model.n", "model.r")))]
        done = cli("-m", "model=vllm:org/a,ollama:b:8b,lab/c", *job)
        assert done.status == 0, done.err
        assert {run.titles["model"] for run in done.runs} == {"api/org/a", "api/b:8b-chat", "api/c"}
        assert cli("model=lab/c", *job).status == 0
    assert cli("-m", "model=gpt2,hf", "model.name=x").fails_with("model=gpt2,org/name")


def test_each_model_may_have_a_precision_of_its_own():
    assert get_args(Precision) == PRECISIONS
    assert planned("-m model=gpt2,smollm2-1.7b@mixed,a/b@bfloat16,./a@b,ollama:a@b") == [
        ("model=gpt2",),
        ("model.precision=mixed", "model=smollm2-1.7b"),
        ("model.name=a/b", "model.precision=bfloat16", "model=hf"),
        ("model.name='./a@b'", "model=hf"),
        ("model.name='a@b'", "model=ollama"),
    ]
    assert prepare_arguments(["model=gpt2@mixed"]) == ["model=gpt2", "model.precision=mixed"]
    long = planned("sweep=scorecard model=gpt2 model.precision=mixed")
    assert planned("sweep=scorecard model=gpt2@mixed") == long


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("model=gpt2@mixed model.precision=float32", "Remove model.precision"),
        ("-m model=gpt2,gpt2-xl@mixed model.precision=float32", "Remove model.precision"),
        ("model=gpt2@mixd", "float32, mixed"),
    ],
)
def test_an_unclear_precision_is_refused(line, advice):
    with pytest.raises(GroundingError, match=advice):
        planned(line)
