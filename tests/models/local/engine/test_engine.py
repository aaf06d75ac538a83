"""The engine against plain forward passes."""

import copy
import itertools
import random
from dataclasses import replace

import pytest
import torch
from scipy.stats import chisquare
from transformers import TemperatureLogitsWarper, TopPLogitsWarper

from grounding.models.local.engine import kernels
from grounding.models.local.engine.beam import BeamSearch
from grounding.models.local.engine.choice import EngineChoice
from grounding.models.local.engine.plain import PlainEngine
from grounding.models.local.engine.prefix_tree import TreeEngine
from grounding.models.local.engine.proof import Proof
from grounding.models.local.engine.sampling import Sampling, draw_from_nucleus
from grounding.models.local.engine.tree import even_capacity, grow_trees
from tests.support import DEVICE, plain_logprob, tiny_model
from tests.support.engine_oracle import VOCABULARY, assert_agrees, merged, sampling, workload
from tests.support.families import OFF_THE_TREE, ON_THE_TREE, longrope


def tokens_of(results):
    return {index: [answer.tokens for answer in found] for index, found in results.items()}


def chosen(model, length=40):
    return EngineChoice(copy.deepcopy(model)).engine_for(length, None)


def family(case):
    return case if isinstance(case, str) else ""


@pytest.mark.parametrize(("kind", "settings"), ON_THE_TREE, ids=family)
def test_the_tree_proves_itself_and_equals_a_plain_pass(kind, settings):
    model = tiny_model(kind, **settings).to(DEVICE)
    engine = chosen(model)
    assert engine.name == "tree"
    engine.chunk_tokens = 40
    for engine.split_attention in {DEVICE == "cpu", False}:  # A GPU's way runs on a CPU too.
        assert_agrees(engine, model, *workload(count=3))


@pytest.mark.parametrize("prefix", [0, 1, 800])
def test_any_length_of_trunk(prefix):
    model = tiny_model("llama").to(DEVICE)
    assert_agrees(TreeEngine(copy.deepcopy(model)), model, *workload(count=3, prefix=prefix))


def test_a_chunk_of_several_passes():
    model = tiny_model("gpt2").to(DEVICE)
    inputs = [tuple(random.Random(i).choices(range(VOCABULARY), k=150)) for i in range(7)]
    assert_agrees(TreeEngine(copy.deepcopy(model)), model, (1, 2), inputs)


@pytest.mark.parametrize(("kind", "settings", "name"), OFF_THE_TREE, ids=family)
def test_a_model_that_the_tree_gets_wrong_is_caught_and_served_rightly(
    kind, settings, name, caplog
):
    model = tiny_model(kind, **settings).to(DEVICE)
    engine = chosen(model, 120)
    assert engine.name == name
    assert f"does not serve this {kind} model" in caplog.text
    engine.chunk_tokens = 100
    for prefix in (0, 61, 98):
        assert_agrees(engine, model, *workload(count=2, prefix=prefix))


def test_a_proof_holds_up_to_its_length_and_is_remembered(monkeypatch):
    model, proofs = tiny_model("phi3", **longrope(300)).to(DEVICE), []
    monkeypatch.setattr(
        "grounding.models.local.engine.choice.Proof",
        lambda *given: proofs.append(1) or Proof(*given),
    )
    for _ in range(2):
        choice = EngineChoice(copy.deepcopy(model), content="these weights")
        names = [choice.engine_for(length, None).name for length in (200, 400, 30)]
        assert (names, len(proofs)) == (["tree", "plain", "tree"], 2)
        assert_agrees(choice.engine_for(400, None), model, *workload(count=1, prefix=298))
    EngineChoice(model, content="other weights").engine_for(30, None)
    assert len(proofs) == 3


@pytest.mark.parametrize(("kind", "name"), [("llama", "tree"), ("lfm2", "batched")])
def test_the_proof_tells_rounding_from_a_fault_in_bfloat16(kind, name):
    settings = next(case[1] for case in ON_THE_TREE + OFF_THE_TREE if case[0] == kind)
    assert chosen(tiny_model(kind, **settings).to(DEVICE, torch.bfloat16)).name == name


def test_a_hook_on_the_last_row_is_caught():
    def steer(module, given, output):
        output[:, -1] += 1

    model = tiny_model("llama").to(DEVICE)
    model.model.layers[0].mlp.register_forward_hook(steer)
    assert chosen(model).name == "plain"


@pytest.mark.parametrize(("chunk_tokens", "count"), [(4096, 3), (90, 1), (1, 5), (4096, 999)])
def test_pruning_finds_the_best_endings_of_a_whole_ranking(chunk_tokens, count):
    model, stream = tiny_model("llama").to(DEVICE), random.Random(0)
    endings = sorted({tuple(stream.choices(range(30), k=stream.randint(1, 4))) for _ in range(150)})
    endings = [(*tokens, 50) for tokens in endings] + [endings[0]]
    prefix, inputs = workload(count=5)
    engine, options = TreeEngine(model), [endings] * len(inputs)
    whole = merged(engine.score(prefix, inputs, options))
    engine.chunk_tokens = chunk_tokens
    best = merged(engine.best(prefix, inputs, options, count))
    for index, scores in whole.items():
        expected = dict(sorted(enumerate(scores), key=lambda pair: -pair[1])[:count])
        assert best[index] == pytest.approx(expected, abs=1e-3)


def test_chunks_order_and_lockstep_change_no_answer():
    model = tiny_model("gpt2").to(DEVICE)
    prefix, inputs = workload(count=40)
    search = sampling(len(inputs))
    expected = tokens_of(merged(PlainEngine(model).generate(prefix, inputs, search)))
    assert len({answer for found in expected.values() for answer in found}) > 50
    for size, lockstep in itertools.product([1, 37, 4096], [False, True]):
        engine = TreeEngine(copy.deepcopy(model), size)
        chunks = engine.generate(prefix, inputs, replace(search, lockstep=lockstep))
        assert tokens_of(merged(chunks)) == expected
    backwards = replace(search, uniforms=search.uniforms.flip(0))
    found = tokens_of(merged(engine.generate(prefix, inputs[::-1], backwards)))
    assert {len(inputs) - 1 - index: answers for index, answers in found.items()} == expected


def test_greedy_equals_generate():
    model = tiny_model("llama").to(DEVICE)
    prefix, inputs = workload()
    search = sampling(len(inputs), top_p=None)
    stops = search.stops.nonzero().flatten().tolist()
    found = merged(TreeEngine(copy.deepcopy(model)).generate(prefix, inputs, search))
    for index, tokens in enumerate(inputs):
        start = torch.tensor([prefix + tokens], device=DEVICE)
        output = model.generate(start, max_new_tokens=4, do_sample=False, eos_token_id=stops)
        assert list(found[index][0].tokens) == output[0, start.shape[1] :].tolist()


def nucleus(logits, top_p, temperature=1.0):
    tempered = TemperatureLogitsWarper(temperature)(None, logits)
    return TopPLogitsWarper(top_p)(None, tempered).softmax(-1)[0].double().cpu()


@pytest.mark.parametrize("temperature", [1.0, 0.7])
def test_samples_follow_the_nucleus_distribution(temperature):
    model, draws = tiny_model("gpt2").to(DEVICE), 20_000
    uniforms = torch.rand(1, draws, 2, generator=torch.Generator().manual_seed(1))
    never = torch.zeros(VOCABULARY, dtype=torch.bool, device=DEVICE)
    search = Sampling(uniforms, never, top_p=0.85, temperature=temperature)
    found = merged(TreeEngine(copy.deepcopy(model)).generate((1, 2), [(3,)], search))[0]
    drawn = torch.tensor([answer.tokens for answer in found])
    commonest = int(drawn[:, 0].mode().values)
    steps = {(1, 2, 3): drawn[:, 0], (1, 2, 3, commonest): drawn[drawn[:, 0] == commonest, 1]}
    for context, tokens in steps.items():
        with torch.no_grad():
            logits = model(torch.tensor([context], device=DEVICE)).logits[:, -1]
        expected = nucleus(logits, 0.85, temperature)
        counts, inside = tokens.bincount(minlength=VOCABULARY), expected > 0
        assert counts[~inside].sum() == 0
        shares = expected[inside] / expected.sum()
        assert chisquare(counts[inside], shares * len(tokens)).pvalue > 0.001


def test_a_partial_sort_draws_what_a_full_one_does():
    stream = torch.Generator().manual_seed(0)
    sharpness = torch.tensor([0.5, 1, 3, 9])[:, None]
    distributions = (torch.randn(4, 5000, generator=stream) * sharpness).log_softmax(-1)
    uniforms = torch.rand(4, 200, generator=stream)
    for top_p in (0.01, 0.85, 1.0):
        partial, full = (draw_from_nucleus(distributions, uniforms, top_p, k) for k in (4, 5000))
        assert torch.equal(partial, full)


def test_a_wide_beam_finds_what_enumeration_does():
    model = tiny_model("gpt2", vocabulary=6).to(DEVICE)
    whole = [
        tokens
        for length in (1, 2, 3)
        for tokens in itertools.product(range(6), repeat=length)
        if min(tokens[:-1], default=2) >= 2 and (length == 3 or tokens[-1] < 2)
    ]

    def meaning(tokens):
        return tuple(token for token in tokens if token >= 2)

    search = BeamSearch(3, 16, 3, torch.arange(6, device=DEVICE) < 2, meaning)
    inputs = [(2,), (3, 4), (5, 5, 2)]
    found = merged(TreeEngine(copy.deepcopy(model)).generate((4,), inputs, search))
    for index, tokens in enumerate(inputs):
        best = {}
        for ending in sorted(whole, key=lambda e: -plain_logprob(model, (4, *tokens), e)):
            best.setdefault(meaning(ending), ending)
        assert [answer.tokens for answer in found[index]] == list(best.values())[:3]


@pytest.mark.parametrize("kind", ["gpt2", "llama", "mistral"])
def test_lockstep_decoding_never_reads_a_value_back(kind):
    """A meta tensor has no values, so any step that would make a GPU wait raises here."""

    class Unread(Sampling):
        def run(self, frontier, inputs):
            shapes.append(self.draw(frontier, inputs)[0].shape)
            return [[] for _ in inputs]

    shapes = []
    prefix, inputs = workload()
    stops = torch.zeros(VOCABULARY, dtype=torch.bool, device="meta")
    search = Unread(torch.rand(len(inputs), 3, 5), stops, lockstep=True, top_p=0.85)
    engine = TreeEngine(tiny_model(kind).to("meta"))
    list(engine.generate(prefix, inputs, search))
    assert shapes == [(len(inputs), 3, 5)]


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.float32])
def test_an_embedding_is_narrowed_only_if_no_bit_is_lost(dtype):
    model = tiny_model("llama", tie_word_embeddings=True).to(dtype).float()
    served, tokens = copy.deepcopy(model), torch.arange(VOCABULARY)
    kernels.narrow_embeddings(served)
    embedding = served.get_input_embeddings()
    assert getattr(embedding, "table", embedding.weight).dtype == dtype
    assert torch.equal(embedding(tokens), model.get_input_embeddings()(tokens))
    assert_agrees(chosen(served), model, *workload(count=2))


@pytest.mark.parametrize("capacity", [40, 70, 150, 4096])
def test_even_chunks_are_no_more_than_full_ones_and_need_less_room(capacity):
    inputs = sorted(workload(count=60)[1])
    even = even_capacity(inputs, capacity, reserve=2)
    counts = [len(list(grow_trees(enumerate(inputs), most, 2))) for most in (even, capacity)]
    assert counts[0] == counts[1]
    assert even < capacity or capacity < 150
