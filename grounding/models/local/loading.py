"""One loaded copy of a checkpoint, which serves its answers and its states."""

from contextlib import suppress
from functools import cached_property

from transformers import AutoModel, AutoModelForMaskedLM, PreTrainedModel

from grounding.errors import GroundingError
from grounding.models.interface import StateRequest
from grounding.models.local import weights
from grounding.models.local.causal_runner import CausalRunner
from grounding.models.local.precision import has_room_for_copy, warn_if_too_large
from grounding.models.local.pretrained import Placement, Pretrained, is_loaded, load_once
from grounding.models.local.states.embedder import Embedder
from grounding.models.local.states.extraction import Extractor
from grounding.models.local.states.static import StaticEmbedder
from grounding.models.local.untrained import untrained
from grounding.models.local.word_runner import MaskFiller
from grounding.runs.digests import digest


class Loaded:
    """Takes the network over. `content` names its weights, if anything can."""

    def __init__(self, network: PreTrainedModel, model: Pretrained, content: object = None) -> None:
        self._network, self._content = network, content
        self._tokenizer, self._window = model.tokenizer, model.window

    @cached_property
    def runner(self) -> CausalRunner:
        """What gives its answers."""
        return CausalRunner(self._network, self._tokenizer, self._content)

    @cached_property
    def filler(self) -> MaskFiller:
        """What fills its masks, if it is a masked model."""
        return MaskFiller(self._network)

    @property
    def extractor(self) -> Extractor:
        """What gives its states, once no engine holds the network."""
        if "runner" in vars(self):
            self.runner.release()
        return self._extractor

    @cached_property
    def _extractor(self) -> Extractor:
        return Extractor(self._network, self._tokenizer, self._window)


def runner(model: Pretrained, placement: Placement) -> CausalRunner:
    """What gives the checkpoint's answers."""
    return _trained(model, weights.text_model_class(model.architecture), placement).runner


def filler(model: Pretrained, placement: Placement) -> MaskFiller:
    """What fills a masked checkpoint's masks."""
    return _trained(model, AutoModelForMaskedLM, placement).filler


def extractor(
    model: Pretrained, request: StateRequest, placement: Placement, fills_masks: bool = False
) -> Extractor | StaticEmbedder:
    """What gives the request's states: the checkpoint, or its untrained copy."""
    if model.checkpoint.is_static:
        seed = request.seed if request.source == "untrained" else None
        table = digest([model.state_identity(), seed])
        return load_once(table, lambda: StaticEmbedder(model.checkpoint, seed))
    checkpoint, config = model.checkpoint, model.architecture
    auto_class = weights.saved_class(config)
    # An embedder's identity also covers its modules' own files.
    kind = digest(model.state_identity()) if checkpoint.modules else auto_class
    key = (checkpoint, kind, placement)
    # The copy that fills masks gives states too. The bare one is for a head that does not load.
    uses_head = fills_masks and not checkpoint.modules and not is_loaded(key)

    def draw() -> Extractor:
        if checkpoint.modules:
            return Embedder(checkpoint, placement, request.seed)
        drawn = untrained(config, request.seed, placement)
        return Extractor(drawn, model.tokenizer, model.window)

    if request.source == "untrained":
        # The model stays for a sweep's next job, if there is room for both.
        size = None if is_loaded((*key, request.seed)) else weights.size_of(config)
        trained = (checkpoint, AutoModelForMaskedLM, placement) if uses_head else key
        has_room = size and has_room_for_copy(size, placement)
        return load_once((*key, request.seed), draw, beside=trained if has_room else None)
    if checkpoint.modules:
        return load_once(key, lambda: Embedder(checkpoint, placement))
    if uses_head:
        with suppress(GroundingError):
            return _trained(model, AutoModelForMaskedLM, placement).extractor
    return _trained(model, auto_class, placement).extractor


def _trained(model: Pretrained, auto_class: type, placement: Placement) -> Loaded:
    checkpoint = model.checkpoint
    unused = weights.UNUSED_BY_STATES if auto_class is AutoModel else ()

    def load() -> Loaded:
        if not checkpoint.is_quantised:
            warn_if_too_large(weights.size_of(model.architecture) or 0, placement)
        network = weights.load_weights(auto_class, checkpoint, *placement, unused)
        return Loaded(network, model, [checkpoint.content, placement.precision])

    return load_once((checkpoint, auto_class, placement), load)
