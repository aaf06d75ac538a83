"""Words' scores under real edits. Each edit of a text is a text of its own from the name on."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor

from grounding.models.edits import Add, Edit, Swap, Vector
from grounding.models.interface import ArrayBatch
from grounding.models.local.editing.blocks import Blocks
from grounding.models.local.words.passes import NO_NAME
from grounding.models.local.words.reader import WordReader
from grounding.models.local.words.spelling import Text
from grounding.runs.grouping import group_by


@torch.no_grad()
def score_edited(
    reader: WordReader,
    blocks: Blocks,
    texts: Sequence[Text],
    additions: Sequence[Sequence[Add]],
    tokens: int,
) -> Iterator[ArrayBatch]:
    """Each text's scores under each of its additions, as (additions, words)."""
    copies = [(index, number) for index, own in enumerate(additions) for number in range(len(own))]
    done: dict[int, dict[int, Vector]] = defaultdict(dict)
    reader.passes.begin(texts)
    for chunk in reader.chunks([texts[index] for index, _ in copies], tokens):
        here = [copies[place] for place in chunk]
        vectors = _by_layer([additions[index][number] for index, number in here])
        scores = reader.scores([texts[index] for index, _ in here], partial(blocks.adding, vectors))
        for (index, number), row in zip(here, scores.numpy(), strict=True):
            done[index][number] = row
        complete = {i: done.pop(i) for i in list(done) if len(done[i]) == len(additions[i])}
        yield {i: np.stack([rows[n] for n in sorted(rows)]) for i, rows in complete.items()}


def _by_layer(additions: Sequence[Add]) -> dict[int, Tensor]:
    """For each of their layers, (additions, width), with zeros for those at other layers."""
    shape = len(additions), len(additions[0].direction)
    vectors = {layer: np.zeros(shape, np.float32) for layer in {each.layer for each in additions}}
    for row, each in enumerate(additions):
        vectors[each.layer][row] = each.amount * each.direction
    return {layer: torch.from_numpy(rows) for layer, rows in vectors.items()}


def swapped_queries(edits: Mapping[str, Sequence[Edit]]) -> dict[int, list[str]]:
    """By layer, the queries whose names' states the swaps need."""
    swaps = [(query, edit) for query in edits for edit in edits[query] if isinstance(edit, Swap)]
    return {
        layer: list(dict.fromkeys(text for query, swap in own for text in (query, *swap.donors)))
        for layer, own in group_by(swaps, lambda pair: pair[1].layer).items()
    }


def as_addition(query: str, edit: Edit, states: Mapping[int, Mapping[str, Vector]]) -> Add:
    """What an edit comes to, given the states of `swapped_queries`."""
    if isinstance(edit, Add):
        return edit
    known = states[edit.layer]
    return edit.as_addition(known[query], np.mean([known[d] for d in edit.donors], axis=0))


@torch.no_grad()
def name_states(
    reader: WordReader, blocks: Blocks, layer: int, texts: Sequence[Text], tokens: int
) -> Iterator[ArrayBatch]:
    """The mean over each name's tokens, unedited. The reader's words must have one filling."""
    reader.passes.begin(texts)
    for chunk in reader.chunks(texts, tokens):
        means = _name_means(reader, blocks, layer, [texts[index] for index in chunk])
        yield dict(zip(chunk, means.numpy(), strict=True))


def _name_means(reader: WordReader, blocks: Blocks, layer: int, texts: Sequence[Text]) -> Tensor:
    means: list[Tensor] = []

    def keep(owners: Tensor, hidden: Tensor) -> Tensor:
        is_name = owners != NO_NAME
        states, owners = hidden.cpu()[is_name].float(), owners[is_name]
        means.extend(states[owners == index].mean(dim=0) for index in range(len(texts)))
        return hidden

    reader.passes.states(
        texts, reader.places, lambda owners: blocks.editing(layer, partial(keep, owners))
    )
    return torch.stack(means)
