"""A loaded masked model, which scores the words that could fill a gap."""

from collections.abc import Iterator

from transformers import PreTrainedModel

from grounding.models.interface import ArrayBatch
from grounding.models.local.engine.kernels import speed_up
from grounding.models.local.engine.memory import explaining_lack_of_memory
from grounding.models.local.weights import describe
from grounding.models.local.words.passes import RowPasses
from grounding.models.local.words.reader import WordReader
from grounding.models.local.words.spelling import Spelt


class MaskFiller:
    """Takes the model over."""

    def __init__(self, model: PreTrainedModel) -> None:
        self.facts = describe(model) | {"engine": "masked"}
        self.chunk_tokens = 4096
        speed_up(model.eval())
        self._passes = RowPasses(model)

    def score_words(self, spelt: Spelt) -> Iterator[ArrayBatch]:
        """Each text's scores of the words."""
        reader = WordReader(self._passes, spelt.words, spelt.mask)
        with explaining_lack_of_memory("while filling masks"):
            yield from reader.score(spelt.texts, self.chunk_tokens)
