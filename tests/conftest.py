"""What every test shares: an environment that reaches no service, and the common fixtures."""

import gc
import io
import logging
import os
import sys

import pytest
from hypothesis import settings
from PIL import Image

from grounding.runs.tracking import QUIET_ENVIRONMENT
from tests.support import REAL_DATA, Finished, build_tokenizer, tiny_model

os.environ |= QUIET_ENVIRONMENT | {
    "WANDB_MODE": "disabled",
    "WANDB_BASE_URL": "http://127.0.0.1:9",
    "OPENAI_BASE_URL": "http://127.0.0.1:9/v1",
    "OMP_NUM_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
    "CUDA_VISIBLE_DEVICES": os.environ.get("CUDA_VISIBLE_DEVICES", "0"),
}
for secret in ("WANDB_API_KEY", "OPENAI_API_KEY"):
    os.environ.pop(secret, None)
# Otherwise each command that a test starts would compile the package anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
gc.set_threshold(100_000)  # As `grounding.run` does, and for its reason.

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def hidden_real_data():
    """Only tests that ask get the real data. Hidden on import, it would not reach xdist workers."""
    os.environ.pop("GROUNDING_DATA", None)


@pytest.fixture(scope="session", autouse=True)
def no_wait_for_the_disk():
    """A cache syncs each of its many files, which only a power cut could show."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", lambda descriptor: None)
        yield


@pytest.fixture(scope="module", autouse=True)
def frozen_imports():
    """Each unloading of a model collects garbage, and need not search the libraries for it."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session")
def tokenizer():
    return build_tokenizer()


@pytest.fixture(scope="session")
def tiny(tmp_path_factory, tokenizer):
    """The folder of a GPT-2 with two layers and random weights."""
    folder = tmp_path_factory.mktemp("models") / "tiny"
    tiny_model("gpt2", len(tokenizer)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def resnet(tmp_path_factory):
    """The folder of a ResNet with random weights, which still tells colours apart."""
    import torch
    from transformers import ResNetConfig, ResNetModel

    folder = tmp_path_factory.mktemp("models") / "resnet"
    torch.manual_seed(0)
    shape = {"embedding_size": 8, "hidden_sizes": [8, 32], "depths": [1, 1], "layer_type": "basic"}
    ResNetModel(ResNetConfig(**shape, downsample_in_first_stage=True)).save_pretrained(folder)
    return folder


@pytest.fixture
def real(monkeypatch):
    """Gives the path of a file of the real data, and skips the test if it is not there."""

    def path_of(name):
        if not (REAL_DATA and (REAL_DATA / name).exists()):
            pytest.skip(f"needs {name} under GROUNDING_DATA")
        monkeypatch.setenv("GROUNDING_DATA", str(REAL_DATA))
        return REAL_DATA / name

    return path_of


@pytest.fixture(autouse=True)
def own_user_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "user-cache")


@pytest.fixture
def cli(tmp_path, monkeypatch, capfd):
    """Runs a command in this process, which spares the seconds that importing torch takes."""
    from grounding import run
    from grounding.cli.failures import exit_status

    monkeypatch.chdir(tmp_path)
    logger = logging.getLogger("grounding")

    def call(*arguments, main=run.main):
        monkeypatch.setattr(sys, "argv", ["grounding", *map(str, arguments)])
        logger.handlers.clear()
        capfd.readouterr()
        status = exit_status(main)
        logger.handlers.clear()
        logger.propagate = True
        return Finished(status, *capfd.readouterr(), tmp_path / "results")

    return call


@pytest.fixture
def blank_figures(monkeypatch):
    """Figures are built, but their files are blank. Rendering one takes up to a second."""

    def blank(figure, kind):
        file = io.BytesIO()
        Image.new("RGB", (8, 8), "white").save(file, kind)
        return file.getvalue()

    monkeypatch.setattr("grounding.runs.plots.encode", blank)


@pytest.fixture
def probe(tmp_path, monkeypatch):
    """`api.probe`, without the figures, which take a second."""
    from grounding import api

    monkeypatch.setattr("grounding.studies.geometry.study.Geometry._figures", lambda *_: {})
    return lambda *given, **settings: api.probe(*given, permutations=99, out=tmp_path, **settings)


@pytest.fixture
def noted(monkeypatch):
    """The figures of each sentence that the test's runs have stored as a note, by its code."""
    from grounding.runs import execution
    from grounding.text.sentences import Note

    found, save = {}, execution.save

    def saving(result, *arguments):
        found.update({note.code: note.figures for note in result.notes if isinstance(note, Note)})
        return save(result, *arguments)

    monkeypatch.setattr(execution, "save", saving)
    return found
