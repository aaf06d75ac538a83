"""Mixed precision against float32, the untrained copy's draw, and what is said about memory.

`make gpu-check` runs this file on a GPU, so it needs no download.
"""

import copy
import weakref

import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer

from grounding import api
from grounding.models.hub import locate
from grounding.models.interface import StateRequest
from grounding.models.local import arithmetic, loading, precision, untrained
from grounding.models.local.causal_runner import CausalRunner
from grounding.models.local.engine import mixed, onednn
from grounding.models.local.engine.choice import EngineChoice
from grounding.models.local.engine.kernels import speed_up
from grounding.models.local.pretrained import Placement, unload
from grounding.models.local.states.network import Network
from grounding.models.local.weights import load_weights
from grounding.models.representing import represent
from tests.support import DEVICE, edit_oracle, plain_logprob, tiny_model
from tests.support.engine_oracle import assert_agrees, merged, workload
from tests.support.families import OFF_THE_TREE, ON_THE_TREE
from tests.support.mixed_precision import in_mixed

DEVICES = "cpu" if DEVICE == "cpu" else "auto"
NAMES = StateRequest(("red", "dark red", "dark slate blue", "a"), ("I like {name}.", "So {name}"))
FAMILIES = {kind: (settings, "tree") for kind, settings in reversed(ON_THE_TREE)}
FAMILIES |= {kind: (rest[0], rest[1]) for kind, *rest in OFF_THE_TREE if kind not in FAMILIES}
LOADING = "transformers.AutoModelForCausalLM.from_pretrained"
DRAWING = "grounding.models.local.untrained.dispatch_model"
READING = "grounding.models.local.states.network.Network._forward"

# The mean change in a token's log-probability. These models' weights are 15 times the usual size.
TOLERANCE = 0.1


@pytest.fixture
def bfloat16_products(monkeypatch):
    """Inputs and outputs are rounded as on a device with bfloat16, by emulation if need be."""
    monkeypatch.setattr(mixed, "has_bfloat16", lambda device: True)


def mean_change(engine, model):
    prefix, inputs = workload(count=2)
    tokens = range(5, 45)
    found = merged(engine.score(prefix, inputs, [[(token,) for token in tokens]] * len(inputs)))
    with torch.inference_mode():
        logits = [model(torch.tensor([prefix + each])).logits[0, -1] for each in inputs]
    expected = torch.stack(logits).log_softmax(-1)[:, tokens]
    return float((torch.tensor([found[i] for i in range(len(inputs))]) - expected).abs().mean())


def states_of(folder, devices=DEVICES, **settings):
    found = represent(api.Causal(name=str(folder), **settings), NAMES, api.Runtime(None, devices))
    return {source: np.stack(states.layers(NAMES.queries)) for source, states in found.items()}


@pytest.mark.parametrize("kind", FAMILIES)
def test_every_family_in_mixed_is_near_a_plain_float32_pass(kind, tmp_path, bfloat16_products):
    settings, name = FAMILIES[kind]
    model = tiny_model(kind, **settings)
    loaded = in_mixed(model, tmp_path)
    engine = EngineChoice(loaded).engine_for(40, 40)
    assert (engine.name, loaded.dtype) == (name, torch.float32)
    assert 1e-5 < mean_change(engine, model) < TOLERANCE


@pytest.mark.parametrize("kind", ["gpt2", "llama", "gpt_oss", "qwen3_moe"])
def test_with_no_bfloat16_a_bfloat16_checkpoint_loses_nothing(kind, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(mixed, "has_bfloat16", lambda device: False)
    monkeypatch.setattr(mixed, "_SLAB", 500)
    model = tiny_model(kind, **FAMILIES[kind][0]).bfloat16()
    loaded = in_mixed(model, tmp_path)
    plain = AutoModelForCausalLM.from_pretrained(tmp_path, dtype=torch.float32).to(DEVICE)
    assert_agrees(EngineChoice(loaded).engine_for(40, 40), plain, *workload(count=2))
    assert "has no bfloat16" in caplog.text


@pytest.mark.parametrize("kind", ["gpt2", "mixtral"])
def test_the_blocks_matrices_are_held_once_and_never_in_float32(kind, tmp_path, monkeypatch):
    types, mix = {}, mixed.mix

    def noting(model):
        types.update({name: weight.dtype for name, weight in model.named_parameters()})
        mix(model)

    monkeypatch.setattr("grounding.models.local.weights.mix", noting)
    model = tiny_model(kind, **FAMILIES[kind][0])
    loaded = in_mixed(model, tmp_path)
    for name, weight in model.named_parameters():
        is_matrix = weight.dim() > 1 and (".h." in name or ".layers." in name)
        is_narrow = is_matrix and ".gate." not in name
        assert types[name] == (torch.bfloat16 if is_narrow else torch.float32), name
    assert {weight.dtype for weight in loaded.parameters()} == {torch.float32}


def test_a_model_that_mixed_cannot_narrow_says_so(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(mixed, "_LINEAR", ())
    in_mixed(tiny_model("llama"), tmp_path)
    assert "Only 0% of this model's blocks" in caplog.text


def test_the_proof_is_as_sharp_in_mixed_as_in_float32(tmp_path, bfloat16_products):
    def nudge(module, given, output):
        output[:, -1] *= 1.002  # Less than bfloat16 can show.

    loaded = in_mixed(tiny_model("llama"), tmp_path)
    loaded.model.layers[0].mlp.register_forward_hook(nudge)
    assert EngineChoice(loaded).engine_for(40, 40).name == "plain"


def test_packed_bfloat16_layers_give_onednn_one_type(tmp_path, monkeypatch, bfloat16_products):
    """Where oneDNN has no bfloat16, its float32 kernels stand in between the same roundings."""
    if not onednn.can_pack(torch.float32):
        pytest.skip("needs oneDNN")
    pack, linear, types = onednn.pack, onednn.linear, set()

    def widened(rows, packed, bias=None, gelu=False):
        types.add((rows.dtype, None if bias is None else bias.dtype, gelu))
        return linear(rows.float(), packed, None if bias is None else bias.float(), gelu).to(rows)

    monkeypatch.setattr(onednn, "can_pack", lambda dtype: True)
    monkeypatch.setattr(onednn, "pack", lambda weight: pack(weight.float()))
    monkeypatch.setattr(onednn, "linear", widened)
    model = tiny_model("gpt2")
    engine = EngineChoice(in_mixed(model, tmp_path, "cpu")).engine_for(40, 40)
    assert 1e-5 < mean_change(engine, model) < TOLERANCE
    in_blocks = {(torch.bfloat16, torch.bfloat16, gelu) for gelu in (False, True)}
    assert types == in_blocks | {(torch.float32, None, False)}


def test_onednn_is_used_only_if_its_calls_work(monkeypatch):
    can_pack = onednn.can_pack.__wrapped__
    if not torch.backends.cpu.get_cpu_capability().startswith("AVX"):
        pytest.skip("needs an x86 processor")
    assert can_pack(torch.float32)
    assert can_pack(torch.bfloat16) == torch.ops.mkldnn._is_mkldnn_bf16_supported()
    pack = onednn.pack
    monkeypatch.setattr(onednn, "pack", lambda weight: pack(weight.T))
    assert not can_pack(torch.float32)


def test_offloaded_layers_run_in_mixed(tmp_path, bfloat16_products):
    placement = dict.fromkeys(["wte", "wpe", "drop", "h.0", "ln_f"], "cpu") | {"h.1": "disk"}
    placement = {f"transformer.{k}": v for k, v in placement.items()} | {"lm_head": "cpu"}
    model = tiny_model("gpt2")
    loaded = in_mixed(model, tmp_path, "cpu", device_map=placement, offload_folder=tmp_path / "o")
    assert mean_change(EngineChoice(loaded).engine_for(40, 40), model) < TOLERANCE


def test_an_adapter_runs_in_mixed(tmp_path, bfloat16_products):
    peft = pytest.importorskip("peft")
    tiny_model("llama").save_pretrained(tmp_path / "base")
    base = AutoModelForCausalLM.from_pretrained(tmp_path / "base")
    lora = peft.LoraConfig(target_modules=["q_proj", "up_proj"], init_lora_weights=False)
    adapted = peft.get_peft_model(copy.deepcopy(base), lora).eval()
    engine = EngineChoice(in_mixed(adapted, tmp_path / "lora")).engine_for(40, 40)
    assert mean_change(engine, adapted) < TOLERANCE < mean_change(engine, base)


def test_mixed_answers_are_cached_and_stored_apart(tiny, tmp_path):
    exact, near = (
        api.evaluate(
            api.Causal(name=str(tiny), precision=each), api.Months(),
            decoding=api.Ranked(), limit=2, devices=DEVICES, out=tmp_path,
        )
        for each in ("float32", "mixed")
    )  # fmt: skip
    logprobs = [{a["raw"]: a["logprob"] for a in run.items[0]["answers"]} for run in (exact, near)]
    assert logprobs[0] != logprobs[1]
    assert logprobs[1] == pytest.approx(logprobs[0], rel=0.01)
    assert near.facts["cached"] == 0
    assert near.path != exact.path


def test_pairs_are_scored_without_rounding(tiny, tmp_path, bfloat16_products):
    AutoModelForCausalLM.from_pretrained(tiny).bfloat16().save_pretrained(tmp_path / "narrow")
    AutoTokenizer.from_pretrained(tiny).save_pretrained(tmp_path / "narrow")

    def scores(decoding, precision):
        model = api.Causal(name=str(tmp_path / "narrow"), precision=precision)
        run = api.evaluate(model, api.Colour(shots=8), decoding=decoding, limit=4, out=tmp_path)
        return [answer["logprob"] for item in run.items for answer in item["answers"]]

    pairs, greedy = api.Pairs(), api.Greedy()
    assert scores(pairs, "mixed") == pytest.approx(scores(pairs, "float32"), abs=1e-4)
    assert scores(greedy, "mixed") != pytest.approx(scores(greedy, "float32"), abs=1e-4)


def test_states_on_the_device_are_a_cpus_and_mixed_ones_are_near(tiny, bfloat16_products):
    unload()
    on_cpu, exact, near = (
        states_of(tiny, "cpu"),
        states_of(tiny),
        states_of(tiny, precision="mixed"),
    )
    for source, expected in on_cpu.items():
        assert exact[source] == pytest.approx(expected, abs=1e-3)
        change = np.linalg.norm(near[source] - expected) / np.linalg.norm(expected)
        assert change == 0 if source == "embeddings" else 1e-5 < change < 0.02


@torch.inference_mode()
def test_states_in_mixed_share_their_starts(tmp_path, bfloat16_products):
    assert Network(in_mixed(tiny_model("llama"), tmp_path))._serves_trees(100, 10)


@pytest.mark.parametrize("kind", ["gpt2", "llama", "gpt_oss", "mamba"])
@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_the_untrained_copy_is_transformers_own_draw(kind, dtype):
    config = tiny_model(kind, **FAMILIES[kind][0]).config
    torch.manual_seed(3)
    expected = AutoModel.from_config(copy.deepcopy(config), dtype=getattr(torch, dtype))
    drawn = untrained.untrained(config, 3, Placement(dtype, DEVICE, None))
    assert drawn.device.type == DEVICE
    torch.testing.assert_close(drawn.cpu().state_dict(), expected.state_dict(), rtol=0, atol=1e-6)


def test_a_device_map_places_each_untrained_weight_as_it_is_made(monkeypatch):
    """The meta device stands in for a second card."""
    spread = dict.fromkeys(["embed_tokens", "layers.1", "norm", "rotary_emb"], "cpu")
    monkeypatch.setattr(untrained, "_spread", lambda empty: spread | {"layers.0": "meta"})
    monkeypatch.setattr(untrained, "dispatch_model", lambda model, device_map: model)
    config = tiny_model("llama").config
    whole = untrained.untrained(config, 0, Placement("float32", "cpu", None)).state_dict()
    drawn = untrained.untrained(config, 0, Placement("float32", "cuda:0", "auto"))
    for name, weight in drawn.state_dict().items():
        assert weight.is_meta if name.startswith("layers.0.") else torch.equal(weight, whole[name])


def test_an_untrained_copy_can_be_spread_over_this_machine():
    with torch.device("meta"):
        empty = AutoModel.from_config(tiny_model("llama").config)
    assert untrained._spread(empty)


def test_a_large_model_is_freed_before_its_untrained_copy_is_drawn(tiny, monkeypatch):
    load, draw, trained, alive = load_weights, loading.untrained, [], []

    def loading_weights(*given):
        network = load(*given)
        trained.extend(map(weakref.ref, network.modules()))
        return network

    def drawing(*given):
        alive.append(sum(module() is not None for module in trained))
        return draw(*given)

    unload()
    monkeypatch.setattr(loading, "has_room_for_copy", lambda *_: False)
    monkeypatch.setattr(loading.weights, "load_weights", loading_weights)
    monkeypatch.setattr(loading, "untrained", drawing)
    states_of(tiny, precision="mixed")
    assert trained
    assert alive == [0]


@pytest.mark.parametrize(
    ("step", "error"),
    [
        (LOADING, torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB.")),
        (LOADING, RuntimeError("MPS backend out of memory (MPS allocated: 17.02 GiB).")),
        (LOADING, MemoryError()),
        (READING, RuntimeError("MPS backend out of memory (MPS allocated: 17.02 GiB).")),
        (DRAWING, RuntimeError("DefaultCPUAllocator: can't allocate memory: you tried to")),
    ],
)
def test_running_out_of_memory_names_the_settings_that_help(tiny, monkeypatch, step, error):
    def fail(*_, **__):
        raise error

    unload()
    monkeypatch.setattr(step, fail)
    with pytest.raises(api.GroundingError, match=r"precision=mixed.*model\.device_map") as raised:
        states_of(tiny)
    assert "login" not in str(raised.value)


def test_mixed_is_suggested_where_float32_would_not_fit(caplog, monkeypatch):
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "16000")
    precision.warn_if_too_large(10**6, Placement("float32", "cpu", None))
    precision.warn_if_too_large(7 * 10**9, Placement("mixed", "cpu", None))
    assert not caplog.text
    precision.warn_if_too_large(7 * 10**9, Placement("float32", "cpu", None))
    assert "model.precision=mixed it needs about 16 GB" in caplog.text


@pytest.mark.parametrize(("speed_up", "times"), [(2, 1), (1, 0)])
def test_mixed_is_suggested_once_where_it_saves_minutes(
    tiny, tmp_path, monkeypatch, caplog, bfloat16_products, speed_up, times
):
    rates = {"float32": 1e3, "mixed": 1e3 * speed_up}
    monkeypatch.setattr(arithmetic, "matrix_rate", lambda device, precision: rates[precision])
    monkeypatch.setattr(arithmetic, "_WORTH_FLOP", 0)
    monkeypatch.setattr(arithmetic, "_float32_work", {"flop": 0.0, "is_advised": False})
    api.evaluate(api.Causal(name=str(tiny)), api.Months(), limit=1, devices=DEVICES, out=tmp_path)
    states_of(tiny)
    assert caplog.text.count("mixed would save minutes") == times


def test_a_plan_times_the_mixed_product(monkeypatch):
    monkeypatch.setattr(arithmetic, "_TRIAL_SECONDS", 0.01)
    assert arithmetic.matrix_rate.__wrapped__(DEVICE, "mixed") > 1e8


@pytest.mark.parametrize("name", ["m/x.Q4_K_M.gguf", "m", "TheBloke/Llama-2-7B-GGUF:Q4_K_M"])
def test_a_gguf_file_is_sent_to_llama_server(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "m").mkdir()
    (tmp_path / "m" / "x.Q4_K_M.gguf").write_bytes(b"GGUF")
    with pytest.raises(api.GroundingError, match=r"llama-server.*model=api"):
        locate(name)


def test_a_quantised_checkpoint_is_not_mixed(tmp_path):
    model = tiny_model("llama")
    model.config.quantization_config = {"quant_method": "gptq", "bits": 4}
    with pytest.raises(api.GroundingError, match="quantised already"):
        in_mixed(model, tmp_path)


def test_a_layer_that_was_quantised_in_place_keeps_its_own_arithmetic():
    model = tiny_model("llama")
    layer = model.model.layers[0].mlp.up_proj  # As compressed-tensors leaves it.
    layer.quantization_scheme = "W8A8"
    layer.forward = lambda hidden: torch.nn.functional.linear(hidden.round(), layer.weight)
    expected = plain_logprob(model, (1, 2, 3), (4, 5))
    speed_up(model)
    assert plain_logprob(model, (1, 2, 3), (4, 5)) == pytest.approx(expected, abs=1e-3)


def test_edits_in_mixed_stay_on_the_tree_and_equal_plain_hooks(
    tokenizer, tmp_path, bfloat16_products
):
    loaded = in_mixed(tiny_model("llama").bfloat16(), tmp_path)
    plain = AutoModelForCausalLM.from_pretrained(tmp_path, dtype=torch.float32).to(DEVICE)
    runner = CausalRunner(loaded, tokenizer)
    assert runner.prepare(40, 40)["engine"] == "tree"
    with mixed.unrounded():
        edit_oracle.assert_agrees(runner, plain)
