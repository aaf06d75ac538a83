"""States that stop at the last layer that is needed."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
import torch

from grounding.api import Causal, Runtime
from grounding.models.cache import StateStore
from grounding.models.interface import State, StateRequest
from grounding.models.local.states.network import Network
from grounding.models.local.states.spans import Span
from grounding.models.representing import Layers, represent
from tests.support import tiny_model
from tests.support.edit_oracle import blocks_of
from tests.support.families import WITH_STREAMS_OR_SHARED_KEYS
from tests.support.state_oracle import CARRIERS, NAMES, states_of
from tests.support.word_oracle import FAMILIES, tiny_masked

SPANS = [Span((5, 6, 7, 8), 2, 4), Span((5, 6, 9), 1, 2)]


def assert_stops_with_plain_states(model, depth):
    with torch.no_grad():
        plain = [
            model(torch.tensor([span.tokens]), output_hidden_states=True, use_cache=False)
            for span in SPANS
        ]
    for index, states in Network(model).states(SPANS, depth):
        # Gemma 3n computes on the first of several streams.
        layers = [layer.flatten(0, -3)[0] for layer in plain[index].hidden_states[: depth + 1]]
        expected = torch.stack(layers)[:, SPANS[index].start : SPANS[index].stop].numpy()
        assert states.numpy() == pytest.approx(expected, abs=2e-4 * float(np.abs(expected).max()))


@pytest.mark.parametrize(
    ("kind", "settings"),
    [*FAMILIES, *WITH_STREAMS_OR_SHARED_KEYS],
    ids=lambda case: case if isinstance(case, str) else "",
)
def test_every_family_that_can_be_steered(kind, settings):
    model = tiny_model(kind, **settings)
    assert_stops_with_plain_states(model, len(blocks_of(model)) - 1)


def test_a_masked_model():
    assert_stops_with_plain_states(tiny_masked(), 1)


def test_no_later_block_runs():
    model = tiny_model("llama")
    network, ran = Network(model), []
    list(network.states(SPANS, 1))  # Its trials run every block.
    for number, block in enumerate(blocks_of(model)):
        block.register_forward_hook(lambda *_, number=number: ran.append(number))
    list(network.states(SPANS, 1))
    assert ran == [0]


def test_whole_states_serve_a_request_for_fewer_layers_but_not_the_reverse(tiny, tmp_path):
    model = Causal(name=str(tiny))

    def counts(names, depth=None):
        runtime = Runtime(tmp_path, "cpu")
        with patch.object(Causal, "state_sources", ["model"]):
            layers = represent(model, StateRequest(names, CARRIERS, depth=depth), runtime)
        found = layers["model"].layers(names)
        assert found[-1] == pytest.approx(states_of(model, names)[:, depth or -1], abs=1e-4)
        return runtime.facts["computed"], runtime.facts["cached"]

    assert counts(NAMES[:3]) == (3, 0)
    assert counts(NAMES, depth=1) == (4, 3)
    assert counts(NAMES, depth=1) == (0, 7)
    assert counts(NAMES) == (4, 3)


def test_a_cached_state_never_changes_when_a_deeper_one_arrives(tiny, tmp_path):
    """Rounding differs between batches, and another direction would need its real edits again."""
    model, shallow = Causal(name=str(tiny)), StateRequest(("oak",), CARRIERS, depth=1)
    for request, value in ((shallow, 1.0), (replace(shallow, depth=None), 1.001)):
        store = StateStore(model, tmp_path, "key", request)
        store.add({"oak": State(np.full((3, 2), value))}, {"states_checked": True})
    layers = Layers(StateStore(model, tmp_path, "key", shallow), ["oak"])
    assert np.ravel(layers).tolist() == [1.0] * 4
