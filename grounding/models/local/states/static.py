"""Embedders that are a table of token vectors with no network, such as model2vec's."""

import logging
from collections.abc import Iterator

import torch

from grounding.models.hub import Checkpoint, explaining_failure
from grounding.models.interface import State, StateBatch, StateRequest

_NAMES_PER_BATCH = 4096


class StaticEmbedder:
    """It reads each name alone, and gives one vector. With a `seed`, its table is random."""

    def __init__(self, files: Checkpoint, seed: int | None = None) -> None:
        from sentence_transformers import SentenceTransformer  # Late: it is slow to import.

        logging.getLogger("sentence_transformers").setLevel(logging.ERROR)
        with explaining_failure(files.source):
            modules = SentenceTransformer(files.source, revision=files.commit, device="cpu")
        self._modules = modules.float()
        self._table, self._tokenizer = modules[0].embedding.weight.data, modules[0].tokenizer
        if seed is not None:
            self._table.normal_(generator=torch.Generator().manual_seed(seed))
        unknown = getattr(self._tokenizer.model, "unk_token", None)
        self._unknown = self._tokenizer.token_to_id(unknown) if unknown else None
        self.facts = {
            "device": "cpu",
            "parameters": self._table.numel(),
            "engine": "states",
            "states_checked": True,
            "reads_carriers": False,
            "unknown_token": self._unknown,
        }

    def represent(self, request: StateRequest) -> Iterator[StateBatch]:
        """The state of each of the request's names."""
        for start in range(0, len(request.queries), _NAMES_PER_BATCH):
            names = list(request.queries[start : start + _NAMES_PER_BATCH])
            spelt = self._tokenizer.encode_batch(names, add_special_tokens=False)
            vectors, states = self._modules.encode(names, show_progress_bar=False), []
            for tokens, vector in zip((each.ids for each in spelt), vectors, strict=True):
                if set(tokens) <= {self._unknown}:
                    states.append(State(None))
                    continue
                is_plain = request.source == "embeddings"
                own = self._table[tokens].mean(0).numpy() if is_plain else vector
                states.append(State(own[None], " ".join(map(str, tokens))))
            yield dict(enumerate(states, start))
