"""Tiny models, and commands run as a user runs them. Fakes and oracles are in the modules here."""

import os
import pkgutil
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

from grounding.runs.folder import finished_runs
from grounding.spaces.colour import Colour
from grounding.studies.mapping.prompts import build_prompts

# So that an oracle's failed assertion shows its values, as a test's does.
pytest.register_assert_rewrite(
    *(each.name for each in pkgutil.iter_modules(__path__, f"{__name__}."))
)

ROOT = Path(__file__).parents[2]
OWN = ("--config-dir", ROOT / "tests" / "own" / "conf")
REAL_DATA = Path(folder).resolve() if (folder := os.environ.get("GROUNDING_DATA")) else None
DEVICE = os.environ.get("GROUNDING_TEST_DEVICE", "cpu")  # make gpu-check sets it.
GPT2 = "openai-community/gpt2"


@dataclass
class Finished:
    status: int
    out: str
    err: str
    folder: Path

    @property
    def runs(self):
        return list(finished_runs(self.folder))

    @property
    def run(self):
        assert self.status == 0, self.err
        (only,) = self.runs
        return only

    @property
    def values(self):
        return {key: interval["value"] for key, interval in self.run.metrics.items()}

    def fails_with(self, *words):
        assert self.status != 0
        assert "Traceback" not in self.err
        for word in words:
            assert word in self.err, self.err
        return True


def needs(*programs):
    found = next(filter(None, map(shutil.which, programs)), None)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {programs[0]}")
    return found


def start(folder, *arguments, launcher=(sys.executable,), env=None, **options):
    return subprocess.Popen(
        [*map(str, launcher), "-m", "grounding.run", *map(str, arguments)],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(ROOT)} | (env or {}),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


def finish(process, folder, timeout=400):
    try:
        out, err = process.communicate(timeout=timeout)
    finally:
        process.kill()
    return Finished(process.returncode, out, err, folder / "results")


def command(folder, *arguments, **options):
    return finish(start(folder, *arguments, **options), folder)


def wait_until(condition, seconds=200):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "The condition never came true."
        time.sleep(0.02)
    return result


def prompts_of(domain, split, transform, seed=0, draws=1):
    return list(build_prompts(domain, split, transform, seed, draws))


def answers_of(run):
    return {(i["prompt"], i["id"]): [a["raw"] for a in i["answers"]] for i in run.items}


def build_tokenizer():
    from tokenizers import ByteLevelBPETokenizer
    from transformers import PreTrainedTokenizerFast

    colour = Colour()
    trained = ByteLevelBPETokenizer()
    texts = [f"{colour.question(item.world)} {item.label}\n" for item in colour.items]
    texts += ["World:\n[0. 1. 0.]\n\n north south east west left right"] * 50
    trained.train_from_iterator(
        texts, vocab_size=600, special_tokens=["<end>"], show_progress=False
    )
    return PreTrainedTokenizerFast(tokenizer_object=trained._tokenizer, eos_token="<end>")


def tiny_model(kind, vocabulary=97, seed=0, **settings):
    """Weights large enough that attending to one wrong token moves the output far past 1e-3."""
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM

    shape = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
    if kind not in ("gpt2", "bloom", "mamba"):
        shape |= {"intermediate_size": 48, "max_position_embeddings": 2048}
    if kind in ("llama", "mistral", "olmo2", "qwen2", "qwen3"):
        shape |= {"num_key_value_heads": 2, "head_dim": 8}
    tokens = {"vocab_size": vocabulary, "bos_token_id": 0, "eos_token_id": 0, "pad_token_id": None}
    config = AutoConfig.for_model(kind, initializer_range=0.3, **(shape | tokens | settings))
    torch.manual_seed(seed)
    return AutoModelForCausalLM.from_config(config).eval()


def plain_logprob(model, context, ending):
    """The oracle: one ordinary forward pass."""
    import torch

    with torch.inference_mode():
        logits = model(torch.tensor([[*context, *ending]], device=model.device)).logits[0]
    predicted = logits[len(context) - 1 : -1].double().log_softmax(-1)
    return float(sum(predicted[i, token] for i, token in enumerate(ending)))
