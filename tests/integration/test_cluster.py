"""Real servers on loopback. `make test-cluster` runs these."""

import os
import shutil
import socket
import subprocess
import sys
import urllib.request

import pytest

from grounding import api
from tests.support import GPT2, OWN, ROOT, command, wait_until
from tests.support.undisturbed import assert_undisturbed

pytestmark = pytest.mark.cluster


def test_a_sweep_through_slurm(tmp_path):
    if not shutil.which("slurmctld") or os.geteuid():
        pytest.skip("needs root and slurm-wlm")
    cluster = [
        "bash",
        ROOT / "tests" / "support" / "one_node_slurm.sh",
        tmp_path / "slurm",
        sys.executable,
    ]
    done = command(
        tmp_path, *OWN, "sweep=table3", "model=scripted", "limit=3", "hydra/launcher=slurm",
        "hydra.launcher.gpus_per_node=null", "hydra.launcher.cpus_per_task=1",
        "hydra.launcher.mem_gb=1", launcher=cluster, env={"HF_HUB_OFFLINE": "1"},
    )  # fmt: skip
    assert done.status == 0, done.err
    assert len(done.runs) == len(list(done.folder.glob("slurm/*/*_result.pkl"))) == 7
    assert_undisturbed(next(run for run in done.runs if run.titles["model"] == "scripted"))
    assert "| scripted | 500.0" in (done.folder / "tables" / "table3.md").read_text()


@pytest.fixture
def llama_server(tmp_path):
    program, weights = shutil.which("llama-server"), os.environ.get("GPT2_GGUF")
    if not program or not weights:
        pytest.skip("needs llama-server, and GPT-2's weights in GPT2_GGUF")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def is_ready():
        try:
            return (
                urllib.request.urlopen(f"http://127.0.0.1:{port}/health", timeout=5).status == 200
            )
        except OSError:
            return False

    options = f"--host 127.0.0.1 --port {port} --parallel 4 --threads 1 --min-p 0 --top-k 0"
    options += " --ctx-size 4096 --chat-template chatml --offline"
    with (tmp_path / "server.log").open("w") as log:
        server = subprocess.Popen(
            [program, "-m", weights, *options.split()], stdout=log, stderr=log
        )
    try:
        wait_until(is_ready)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.kill()
        server.wait()


def test_llama_server_answers_as_the_engine_does(llama_server, tmp_path):
    def ask(model, decoding):
        return api.evaluate(model, api.Colour(shots=6), decoding=decoding, limit=4, out=tmp_path)

    served = api.Api(name="gpt2", base_url=llama_server, concurrency=1)
    ours, theirs = (ask(model, api.Greedy()) for model in (api.Causal(name=GPT2), served))
    for item, expected in zip(theirs.items, ours.items, strict=True):
        assert item["answers"] == [pytest.approx(expected["answers"][0], abs=0.05)]
    chat = api.Api(name="gpt2", base_url=llama_server, concurrency=1, endpoint="chat")
    for model in (served, chat):
        for item in ask(model, api.Nucleus()).items:
            assert [answer["logprob"] < 0 for answer in item["answers"]] == [True] * 3


@pytest.mark.parametrize("scale", [range(1, 10), range(1, 11)])
def test_llama_server_rates_as_the_engine_does(llama_server, tmp_path, scale):
    def rate(model):
        settings = {"scale": list(scale), "examples": 6, "prompts": 2, "limit": 5}
        run = api.rate(model, api.Pitch(), out=tmp_path, **settings)
        return {item["name"]: item["rating"] for item in run.items}

    # GGUF_SOURCE names the checkpoint, if GPT2_GGUF was made from another, such as SmolLM2.
    ours = rate(api.Causal(name=os.environ.get("GGUF_SOURCE", GPT2)))
    served = rate(api.Api(name="served", base_url=llama_server, concurrency=1, top_logprobs=100))
    print("Ratings differ by", max(abs(served[name] - ours[name]) for name in ours))
    assert served == pytest.approx(ours, abs=0.01)
