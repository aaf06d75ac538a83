"""Do functional relations go with more predictable things than geometric ones?"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from grounding.errors import require
from grounding.models.local.causal import Causal
from grounding.runs.ids import hashed_as
from grounding.runs.options import Record
from grounding.spaces.files.loaded import Loaded
from grounding.studies.thesis.base import Findings, ScoringStudy
from grounding.studies.thesis.bias import folds, frog
from grounding.studies.thesis.bias.tables import diversity, tabulate
from grounding.studies.thesis.datasets.base import Triple, Words
from grounding.studies.thesis.datasets.lexicon import FUNCTIONAL, GEOMETRIC
from grounding.studies.thesis.training.settings import require_positive
from grounding.studies.thesis.training.trainer import SentenceScorer, Trainer
from grounding.studies.thesis.training.vocabulary import WordVocabulary
from grounding.text.sentences import note

_UNITS = 50


@hashed_as("grounding.studies.bias.study.Bias")
@dataclass(frozen=True, kw_only=True)
class Bias(ScoringStudy[Counter[Triple]]):
    """Study 3: compare a language model's perplexity on triples of each relation.

    Attributes:
        folds: The number of folds of cross-validation.
        train_per_relation: The triples of each relation in a balanced training corpus.
        test_per_relation: The triples of each relation that a fold tests.
        rare: Triples with a word seen at most this often are dropped. None scales the thesis's 100.
    """

    folds: int = 10
    train_per_relation: int = 200
    test_per_relation: int = 20
    rare: int | None = None

    methods_writer = "bias"
    methods_data: ClassVar = {"usual_units": _UNITS}
    can_rehearse = True
    presenter = "grounding.studies.thesis.presenters.BiasPresenter"

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.folds >= 2, "folds must be 2 or more.")
        require_positive(self, "train_per_relation", "test_per_relation")

    def load(self) -> Loaded[Counter[Triple]]:
        loaded = self.data.triples()
        folds.check_size(loaded.content)
        return loaded

    def investigate(self, content: Counter[Triple], lab: Trainer) -> Findings:
        counts, rare = folds.without_rare_words(content, self.rare)
        sizes = (self.folds, self.train_per_relation, self.test_per_relation)
        totals = folds.frequencies(counts)
        relations = (*FUNCTIONAL, *GEOMETRIC)
        tested = [r for r in relations if folds.has_enough(totals[r], *sizes)]
        lacking = ", ".join(f"{r} ({totals[r]})" for r in relations if r not in tested)
        require(
            len(tested) >= 2,
            f"These relations have too few triples: {lacking}. "
            "Lower folds, train_per_relation or test_per_relation.",
        )
        divided = enumerate(folds.divide(counts, tested, *sizes, self.seed))
        if isinstance(self.model, Causal):
            score = lab.pretrained_scorer(self.model)
            tests = [(number, triple) for number, fold in divided for triple in fold.test]
            items = _items("pretrained", tests, tested, score)
        else:
            units, vocabulary, items = self.model.units or _UNITS, WordVocabulary(counts), []
            for number, fold in divided:
                tests = [(number, triple) for triple in fold.test]
                for name, corpus in (("natural", fold.natural), ("balanced", fold.balanced)):
                    label = f"fold {number + 1} of {self.folds}, {name}"
                    score = lab.lstm_scorer(label, units, vocabulary, corpus)
                    items += _items(name, tests, tested, score)
                    backwards = {triple[::-1]: count for triple, count in corpus.items()}
                    score = lab.lstm_scorer(f"{label}, reversed", units, vocabulary, backwards)
                    items += _items(f"{name}_reversed", tests, tested, score, step=-1)
        has_frog = isinstance(self.model, Causal) and not self.data.is_synthetic
        judged = frog.judge(score) if has_frog else None
        lab.runtime.end_rehearsal()
        metrics, tables = tabulate(items, totals, self.model.title)
        tables.append(diversity(counts, tested, self.train_per_relation, self.seed))
        found = Findings(items, metrics, tables)
        if dropped := content.total() - counts.total():
            found.notes.append(note("training.bias.rare_words", dropped=dropped, rare=rare))
        if lacking:
            found.notes.append(note("training.bias.untested", relations=lacking))
        if judged:
            found.facts["frog"] = judged
            found.add(*frog.tabulate(judged))
        return found


def _items(
    reader: str,
    tests: Sequence[tuple[int, Triple]],
    relations: Sequence[str],
    score: SentenceScorer,
    step: int = 1,
) -> list[Record]:
    """Each triple, scored with every relation put in, and with target and landmark exchanged.

    `tests` pairs each triple with the number of its fold. A `step` of -1 scores them backwards.
    """
    variants: list[Words] = []
    for _, triple in tests:
        variants += [triple._replace(relation=relation) for relation in relations]
        variants.append(triple[::-1])
    scores = iter(score([words[::step] for words in variants]))
    items = []
    for place, (fold, triple) in enumerate(tests):
        logprobs = {relation: next(scores) for relation in relations}
        items.append(
            {
                "id": f"{reader}/{fold}/{place}",
                "reader": reader,
                "fold": fold,
                **triple._asdict(),
                "logprob": logprobs.pop(triple.relation),
                "swapped": logprobs,
                "exchanged": next(scores),
            }
        )
    return items
