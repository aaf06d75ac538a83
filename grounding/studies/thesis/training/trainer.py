"""Where one run trains and scores, and the record of what that took."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from grounding.models.answering import score_texts
from grounding.models.local.causal import Causal
from grounding.models.ranks.devices import one_device
from grounding.runs.digests import digest
from grounding.runs.options import Record, hashed_settings
from grounding.runs.study import Runtime
from grounding.studies.thesis.datasets.base import Words
from grounding.studies.thesis.training.examples import Examples
from grounding.studies.thesis.training.settings import Training
from grounding.studies.thesis.training.vocabulary import WordVocabulary
from grounding.text.sentences import note

if TYPE_CHECKING:
    from grounding.studies.thesis.training.loop import Network

N = TypeVar("N", bound="Network")

# The one scoring interface: the log-probability of each whole sentence, its end included.
SentenceScorer = Callable[[Sequence[Words]], list[float]]

CHECKPOINT_FORMAT = 1


@dataclass
class Trainer:
    """Trains one run's networks, and makes its sentence scorers.

    Attributes:
        runtime: The cache and the devices, and the record of the time taken.
        training: The settings of the loop.
        seed: Decides the initial weights, the order of examples and the dropout.
        weights: The identity of the pretrained model, once one has been used.
        notes: What a reader of the results should know about the training.
    """

    runtime: Runtime
    training: Training
    seed: int
    weights: Record | None = None
    notes: list[str] = field(default_factory=list)

    def untrained(self, build: Callable[[], N]) -> N:
        """The network that `build` makes, with the initial weights that `train` would give it."""
        import torch

        torch.manual_seed(self.seed)
        return build().eval()

    def train(
        self,
        name: str,
        build: Callable[[], N],
        examples: Examples,
        validation: Examples | None = None,
    ) -> N:
        """The network that `build` makes, trained. With `validation`, its best epoch is kept.

        The checkpoint is found by content, so a change to the analysis trains nothing again.
        A network's `repr` must therefore show all that sets it apart.
        """
        from grounding.studies.thesis.training.loop import best_epoch, train
        from grounding.studies.thesis.training.rehearsal import plan_training

        most = self.training.epoch_size
        if most and len(examples) > most:
            self.notes = [note("training.epoch_cut", size=most)]
        network, cache = self.untrained(build), self.runtime.cache
        data = [examples.checksum(), validation.checksum() if validation else None]
        key = digest([repr(network), data, hashed_settings(self.training), self.seed])[:32]
        path = cache and cache / "trained" / f"v{CHECKPOINT_FORMAT}" / f"{key}.pt"
        if self.runtime.planner:
            plan_training(network, examples, self.training, path, self.runtime)
            return network
        device, start = one_device(self.runtime.devices), time.perf_counter()
        history, is_new = train(
            network, examples, validation, self.training, self.seed, device, path, name
        )
        facts = self.runtime.facts
        self.runtime.record(training_seconds=time.perf_counter() - start, device=device)
        self.runtime.record(computed=int(is_new), cached=int(not is_new))
        facts.setdefault("parameters", sum(p.numel() for p in network.parameters()))
        training = {"name": name, "kept": best_epoch(history), "epochs": history}
        facts.setdefault("trainings", []).append(training)
        return network

    def lstm_scorer(
        self,
        name: str,
        units: int,
        vocabulary: WordVocabulary,
        corpus: Mapping[Any, int],
        validation: Sequence[Words] = (),
    ) -> SentenceScorer:
        """The scorer of an LSTM trained on `corpus`, which has each sentence and its count."""
        from grounding.studies.thesis.training.lstm import LanguageLstm
        from grounding.studies.thesis.training.rehearsal import plan_scoring

        tokens = np.repeat(vocabulary.encode(list(corpus)), list(corpus.values()), axis=0)
        network = self.train(
            name,
            lambda: LanguageLstm(len(vocabulary), units, dropout=self.training.dropout),
            Examples({"tokens": tokens}),
            Examples({"tokens": vocabulary.encode(validation)}),
        )

        def score(sentences: Sequence[Words]) -> list[float]:
            start, distinct = time.perf_counter(), sorted(set(sentences), key=lambda s: (len(s), s))
            logprobs = network.sentence_logprobs(Examples({"tokens": vocabulary.encode(distinct)}))
            known = dict(zip(distinct, logprobs, strict=True))
            self.runtime.record(inference_seconds=time.perf_counter() - start)
            return [known[sentence] for sentence in sentences]

        def rehearse(sentences: Sequence[Words]) -> list[float]:
            plan_scoring(score, list(dict.fromkeys(sentences)), self.runtime)
            return [-1.0] * len(sentences)

        return rehearse if self.runtime.planner else score

    def pretrained_scorer(self, model: Causal) -> SentenceScorer:
        """The scorer of a pretrained model. It gives each sentence a capital and a full stop."""
        self.weights = model.identity()

        def score(sentences: Sequence[Words]) -> list[float]:
            texts = [" ".join(words).capitalize() + "." for words in sentences]
            return score_texts(model, texts, self.runtime)

        return score
