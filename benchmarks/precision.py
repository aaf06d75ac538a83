"""What `model.precision=mixed` changes: results, time, and the memory of a large geometry run."""

import argparse
import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest import mock

import torch
import torch.nn.functional as F
from safetensors.torch import save_file
from torch import Tensor
from transformers import AutoModelForCausalLM, AutoTokenizer, LlamaConfig, LlamaForCausalLM

from benchmarks.measuring import grounding, hardware, print_table
from grounding.api import Causal, Colour, Greedy, Norms, Pairs, evaluate, probe
from grounding.models.local import weights
from grounding.models.local.engine import mixed, onednn
from grounding.models.local.pretrained import Precision, unload
from grounding.runs.folder import finished_runs

SHAPES = {
    "1B": {"hidden_size": 2048, "intermediate_size": 5632, "num_hidden_layers": 18},
    "7B": {"hidden_size": 4096, "intermediate_size": 11008, "num_hidden_layers": 32},
}
# A name, the precision, and whether the products' inputs and outputs are rounded to bfloat16.
WAYS: list[tuple[str, Precision, bool]] = [
    ("float32", "float32", False),
    ("mixed", "mixed", True),
    ("mixed, widened", "mixed", False),
]


def accuracy(arguments: argparse.Namespace, scratch: Path) -> None:
    """Pair accuracy on colours, the probe on valence, and each token of the colours' prompt."""
    columns = ["model", "precision", "pair accuracy", "probe R²", "mean change", "largest"]
    print_table(
        columns, (row for name in arguments.models for row in _ways(name, arguments, scratch))
    )


def _ways(name: str, arguments: argparse.Namespace, scratch: Path) -> Iterator[list[object]]:
    logprobs = {}
    for way, precision, rounds in WAYS:
        model, out = Causal(name=name, precision=precision), scratch / way
        with _products(rounds):
            paired = evaluate(
                model, Colour(shots=30), decoding=Pairs(), limit=arguments.queries, out=out
            )
            probed = probe(model, Norms(), limit=arguments.names, untrained=False, out=out)
            unload()
            logprobs[way] = _token_logprobs(model, paired.prompts[0]["prefix"])
        change = (logprobs[way] - logprobs["float32"]).abs()
        scores = paired.metrics["pair_accuracy"]["value"], probed.metrics["probe_r2"]["value"]
        yield [name, way, *(f"{x:.4f}" for x in (*scores, change.mean(), change.max()))]


@contextmanager
def _products(rounds: bool) -> Iterator[None]:
    """Either kind on any processor. Like a bfloat16 kernel, the stand-in sums in float32."""
    linear = F.linear

    def rounded(rows: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
        return linear(rows.float(), weight.float(), None if bias is None else bias.float()).to(rows)

    with ExitStack() as patches:
        if rounds and not mixed.has_bfloat16(torch.device("cpu")):
            patches.enter_context(mock.patch.object(F, "linear", rounded))
            patches.enter_context(
                mock.patch.object(onednn, "can_pack", lambda dtype: dtype == torch.float32)
            )
        patches.enter_context(mock.patch.object(mixed, "has_bfloat16", return_value=rounds))
        yield


@torch.inference_mode()
def _token_logprobs(model: Causal, text: str) -> Tensor:
    checkpoint = model.checkpoint
    network = weights.load_weights(AutoModelForCausalLM, checkpoint, model.precision, "cpu", None)
    tokens = torch.tensor(model.tokenizer.encode(text))
    predicted: Tensor = network(tokens[None, :-1]).logits[0].log_softmax(dim=-1)
    return predicted.gather(1, tokens[1:, None])


def speed(arguments: argparse.Namespace, scratch: Path) -> None:
    """The inference of greedy colours, once the model has loaded and its engine is proved."""

    def greedy(name: str, precision: Precision) -> tuple[float, list[str]]:
        model = Causal(name=name, precision=precision)
        evaluate(model, decoding=Greedy(), limit=1, seed=1, out=scratch)
        outs = (scratch / str(repeat) for repeat in range(arguments.repeats))
        runs = [evaluate(model, decoding=Greedy(), out=out) for out in outs]
        texts = [item["answers"][0]["text"] for item in runs[0].items]
        return min(run.facts["inference_seconds"] for run in runs), texts

    def row(name: str) -> list[object]:
        (wide, expected), (narrow, answers) = greedy(name, "float32"), greedy(name, "mixed")
        same = sum(a == b for a, b in zip(expected, answers, strict=True))
        return [name, wide, narrow, wide / narrow, f"{same} of {len(answers)}"]

    columns = ["model", "float32, s", "mixed, s", "times as fast", "same answers"]
    print_table(columns, map(row, arguments.models))


def geometry(arguments: argparse.Namespace, scratch: Path) -> None:
    """Peak memory of study=geometry in mixed, with every baseline, on a Llama's random weights."""
    _save_random_llama(scratch / "model", LlamaConfig(**SHAPES[arguments.shape]))
    model = ["model=hf", f"model.name={scratch / 'model'}", "model.precision=mixed"]
    job = ["study=geometry", "domain=norms", f"limit={arguments.names}", "devices=cpu"]
    done = grounding(*job, *model, f"out={scratch / 'out'}")
    run = next(finished_runs(scratch / "out"))
    assert "probe_r2_untrained" in run.metrics
    narrow = 2 * run.facts["parameters"] / 2**20
    row = [run.facts["parameters"], done.peak_mb, narrow, done.peak_mb / narrow]
    print_table(["parameters", "peak MB", "its 16-bit weights'", "ratio"], [row])


def _save_random_llama(folder: Path, config: LlamaConfig) -> None:
    """A file for each tensor, so that writing them takes little memory. Layers repeat one draw."""
    config.architectures = ["LlamaForCausalLM"]
    config.save_pretrained(folder)
    # BERT's tokenizer has fewer tokens than Llama's 32,000, and needs no login.
    AutoTokenizer.from_pretrained("google-bert/bert-base-uncased").save_pretrained(folder)
    with torch.device("meta"):
        shapes = {
            name: empty.shape for name, empty in LlamaForCausalLM(config).state_dict().items()
        }
    drawn = {shape: torch.randn(shape).mul(0.02).bfloat16() for shape in set(shapes.values())}
    for name, shape in shapes.items():
        save_file({name: drawn[shape]}, folder / f"{name}.safetensors")
    index = {"metadata": {}, "weight_map": {name: f"{name}.safetensors" for name in shapes}}
    (folder / "model.safetensors.index.json").write_text(json.dumps(index))


def main() -> None:
    parts = {part.__name__: part for part in (accuracy, speed, geometry)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--models", nargs="+", default=["openai-community/gpt2"])
    parser.add_argument("--queries", type=int, default=100)
    parser.add_argument("--names", type=int, default=300)
    parser.add_argument("--repeats", type=int, default=5, help="the fastest counts")
    parser.add_argument("--shape", choices=SHAPES, default="7B")
    arguments = parser.parse_args()
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
    print(hardware(), parts[arguments.part].__doc__, sep="\n")
    with tempfile.TemporaryDirectory() as scratch:
        parts[arguments.part](arguments, Path(scratch))


if __name__ == "__main__":
    main()
