"""The attention for AVX-512, forced on any x86 processor."""

import copy

import pytest
import torch

from grounding.models.local.engine import onednn, trunk
from grounding.models.local.engine.choice import EngineChoice
from grounding.models.local.engine.trunk import PackedTrunk, Size
from tests.support import edit_oracle, tiny_model
from tests.support.engine_oracle import assert_agrees, workload
from tests.support.families import ON_THE_TREE

pytestmark = pytest.mark.skipif(not onednn.can_pack(torch.float32), reason="needs oneDNN")


@pytest.fixture
def rows_packed(monkeypatch):
    """As on an AMD with AVX-512, but from 8 rows on. Lists the rows of each packed call."""
    rows, attend = [], PackedTrunk.attend
    monkeypatch.setattr(trunk, "processor", lambda: ("AVX512", "AMD EPYC"))
    monkeypatch.setattr(trunk, "WORTH_PACKING", Size(rows=8, tokens=10))

    def noting(self, query):
        rows.append(query.shape[2])
        return attend(self, query)

    monkeypatch.setattr(PackedTrunk, "attend", noting)
    return rows


@pytest.mark.parametrize(("key_heads", "nodes"), [(4, 1), (4, 515), (2, 700), (1, 33)])
def test_it_equals_attention_by_the_definition(key_heads, nodes):
    stream = torch.Generator().manual_seed(0)
    query = 10 * torch.randn(1, nodes, 4, 8, generator=stream).transpose(1, 2)
    key, value = torch.randn(2, key_heads, 50, 8, generator=stream)[:, :, :37]
    output, weight = PackedTrunk(key, value, scale=3.0).attend(query)
    key, value = (each.double().repeat_interleave(4 // key_heads, dim=0) for each in (key, value))
    scores = 3.0 * query.double() @ key.mT  # Up to hundreds, whose exponential overflows.
    torch.testing.assert_close(output.double(), scores.softmax(-1) @ value, rtol=0, atol=1e-3)
    torch.testing.assert_close(weight.double(), scores.logsumexp(-1), rtol=0, atol=1e-3)


@pytest.mark.parametrize("kind", ["gpt2", "llama", "deepseek_v3", "gemma3_text", "gpt_oss"])
def test_it_proves_itself_and_serves_large_passes(kind, rows_packed):
    model = tiny_model(kind, **dict(ON_THE_TREE)[kind])
    engine = EngineChoice(copy.deepcopy(model)).engine_for(40, 40)
    rows_packed.clear()
    assert_agrees(engine, model, *workload(count=3, prefix=9))
    assert not rows_packed
    assert_agrees(engine, model, *workload(count=3))
    assert min(rows_packed) >= 4


@pytest.mark.parametrize("fault", [lambda output, weight: (output, weight + 0.01), None])
def test_the_proof_drops_a_wrong_or_failing_kernel_and_keeps_the_tree(
    rows_packed, monkeypatch, fault
):
    attend = PackedTrunk.attend
    monkeypatch.setattr(PackedTrunk, "attend", lambda self, query: fault(*attend(self, query)))
    model = tiny_model("llama")
    engine = EngineChoice(copy.deepcopy(model)).engine_for(40, 40)
    assert (engine.name, engine.packed_from) == ("tree", None)
    assert rows_packed
    assert_agrees(engine, model, *workload(count=3))


@pytest.mark.parametrize("other", [("AVX2", "AMD EPYC"), ("AVX512", "Intel Xeon")])
def test_a_proof_from_another_processor_does_not_count(rows_packed, monkeypatch, other):
    model = tiny_model("llama")
    assert EngineChoice(copy.deepcopy(model), "weights").engine_for(40, 40).packed_from
    monkeypatch.setattr(trunk, "processor", lambda: other)
    assert not EngineChoice(model, "weights").engine_for(40, 40).packed_from


def test_edits_run_on_it(rows_packed):
    model = tiny_model("llama")
    runner = edit_oracle.runner_of(model)
    rows_packed.clear()
    edit_oracle.assert_agrees(runner, model)
    assert rows_packed
