"""What a loaded causal or masked model does with words: their scores, edits and gradients."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

from transformers import PreTrainedModel

from grounding.models.edits import Edit, Gradients, Vector
from grounding.models.interface import ArrayBatch
from grounding.models.local.editing import real
from grounding.models.local.editing.blocks import Blocks
from grounding.models.local.editing.gradients import Differentiator
from grounding.models.local.editing.proof import prove_gradients
from grounding.models.local.engine.kernels import speed_up
from grounding.models.local.engine.memory import explaining_lack_of_memory
from grounding.models.local.weights import describe
from grounding.models.local.words.passes import Passes, RowPasses
from grounding.models.local.words.reader import WordReader
from grounding.models.local.words.spelling import Spelt, Text

# From some columns with an entry for each text, and then the most tokens to compute at once.
Job = Callable[..., Iterator[ArrayBatch]]


class WordRunner(ABC):
    """Takes the model over. Each method yields arrays by a text's index, a chunk at a time."""

    def __init__(self, model: PreTrainedModel) -> None:
        self.facts = describe(model)
        self.chunk_tokens = 4096
        self._model = model.eval()
        self._with_true_gradients: set[type[Passes]] = set()
        speed_up(model)

    def score_words(self, spelt: Spelt, normalised: bool) -> Iterator[ArrayBatch]:
        """Each text's scores of the words, as a `WordReader` gives them."""
        reader = WordReader(self._passes(), spelt.words, spelt.mask, normalised)
        return self._run(reader.score, spelt.texts)

    def score_edited(
        self,
        spelt: Spelt,
        normalised: bool,
        edits: Mapping[str, Sequence[Edit]],
        texts_of: Callable[[Sequence[str]], Sequence[Text]],
    ) -> Iterator[ArrayBatch]:
        """The same as (edits, words). `edits` has each text's query, and `texts_of` spells any."""
        blocks = self._blocks
        states = {
            layer: dict(zip(queries, self._states(spelt, layer, texts_of(queries)), strict=True))
            for layer, queries in real.swapped_queries(edits).items()
        }
        additions = [[real.as_addition(q, edit, states) for edit in edits[q]] for q in edits]
        reader = WordReader(self._passes(), spelt.words, spelt.mask, normalised)
        return self._run(partial(real.score_edited, reader, blocks), spelt.texts, additions)

    def differentiate(self, spelt: Spelt, asked: Gradients) -> Iterator[ArrayBatch]:
        """Each text's gradients, as (readouts, layers, width)."""
        blocks, passes = self._blocks, self._passes()
        if type(passes) not in self._with_true_gradients:
            with explaining_lack_of_memory("while checking the gradient"):
                prove_gradients(self._model, passes, blocks, spelt.mask)
            self._with_true_gradients.add(type(passes))
        differentiator = Differentiator(
            passes, blocks, spelt.words, spelt.mask, asked, spelt.shares
        )
        return self._run(differentiator.gradients, spelt.texts)

    def _states(self, spelt: Spelt, layer: int, texts: Sequence[Text]) -> list[Vector]:
        """The names' states. A masked model's are those beside one mask."""
        reader = WordReader(self._passes(), [spelt.words[0][:1]], spelt.mask)
        chunks = self._run(partial(real.name_states, reader, self._blocks, layer), texts)
        found = {index: state for chunk in chunks for index, state in chunk.items()}
        return [found[index] for index in range(len(texts))]

    @cached_property
    def _blocks(self) -> Blocks:
        """Ask for these before any passes, since finding them may replace the engine."""
        return self._find_blocks()

    def _find_blocks(self) -> Blocks:
        return Blocks(self._model)

    def _passes(self) -> Passes:
        return self._rows

    @cached_property
    def _rows(self) -> RowPasses:
        return RowPasses(self._model)

    @abstractmethod
    def _run(self, job: Job, *columns: Sequence[Any]) -> Iterator[ArrayBatch]:
        """Carry the job out in chunks that fit the memory."""


class MaskFiller(WordRunner):
    """A masked model, whose texts can share no work."""

    def __init__(self, model: PreTrainedModel) -> None:
        super().__init__(model)
        self.facts["engine"] = "masked"

    def _run(self, job: Job, *columns: Sequence[Any]) -> Iterator[ArrayBatch]:
        with explaining_lack_of_memory("while filling masks"):
            yield from job(*columns, self.chunk_tokens)
