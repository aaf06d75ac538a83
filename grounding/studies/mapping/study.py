"""The mapping experiment, from its settings to a result."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Literal

from grounding.errors import Refused, require
from grounding.instruments.wording import Task, Wording
from grounding.models.answering import Answers, answer_all, check_fit, preview
from grounding.models.decoding import Decoding
from grounding.models.interface import Answer, LanguageModel, Request
from grounding.runs.facts import Facts
from grounding.runs.folder import Result
from grounding.runs.ids import hashed_as
from grounding.runs.options import Record, added
from grounding.runs.statistics import Interval, summarise
from grounding.runs.study import Runtime, Study
from grounding.spaces.domain import Domain
from grounding.spaces.grids import GridDomain
from grounding.spaces.points import PointDomain
from grounding.spaces.transforms import WorldTransform
from grounding.studies.mapping import summary
from grounding.studies.mapping.baselines import Baseline, SharedWords
from grounding.studies.mapping.comparisons import PAIR_BASELINES, add_baselines
from grounding.studies.mapping.locating import axis_correlations, check_can_locate
from grounding.studies.mapping.matching import vocabulary_of
from grounding.studies.mapping.metrics import Metric
from grounding.studies.mapping.pairs import pair_interval
from grounding.studies.mapping.prompts import Prompt, build_prompts
from grounding.studies.mapping.requests import request_for
from grounding.studies.mapping.scoring import Scorer, prompt_record
from grounding.studies.mapping.splits import Split
from grounding.studies.mapping.tallies import by_shared_words, tally
from grounding.text.sentences import note

MAX_PROMPTS = 10_000
MAX_QUERIES = 3_000_000  # Each takes about 4 kB until the run is saved.
MAX_QUERIES_BEFORE_LIMIT = 30_000_000  # Each prompt places all of them in its world.

_REMEDIES = (
    "Lower domain.shots, set overflow=drop to leave out whole examples, "
    "or choose a model with a longer context."
)


@hashed_as("grounding.mapping.study.Mapping")
@dataclass(frozen=True, kw_only=True)
class MappingStudy(Study):
    """A model reads labelled worlds, and must label new ones.

    Attributes:
        seed: Draws the examples, shuffles and samples.
        prompts: How many times the examples are drawn.
        limit: The most queries for each prompt.
        overflow: Whether a prompt that is too long is refused, or loses examples until it fits.
        task: Whether the model names a world, or locates a name.
        shuffle_labels: Whether the labels are shuffled among each prompt's examples.
    """

    domain: Domain
    split: Split
    world_transform: WorldTransform
    model: LanguageModel | Baseline
    decoding: Decoding
    metric: Metric
    seed: int = 0
    prompts: int = 1
    limit: int | None = None
    overflow: Literal["refuse", "drop"] = "refuse"
    task: Task = added("name")
    shuffle_labels: bool = added(False)
    wording: Wording = added(Wording())

    presenter = "grounding.studies.mapping.report.presenter.MappingPresenter"
    methods_writer = "mapping"
    can_rehearse = True

    def __post_init__(self) -> None:
        require(self.prompts >= 1, f"prompts is {self.prompts}. Give 1 or more.")
        require(
            self.prompts <= MAX_PROMPTS,
            f"prompts is {self.prompts:,}, and the limit is {MAX_PROMPTS:,}.",
        )
        require(self.limit is None or self.limit >= 1, "limit must be 1 or more, or null for all.")
        require(self.task in ("name", "locate"), f"task is {self.task!r}. Give name or locate.")

    def run(self, runtime: Runtime) -> Result:
        prompts, uncut = self._prompts()
        if isinstance(self.model, Baseline):
            requests: Sequence[Request | None] = [None] * len(prompts)
            answers = self._guess(self.model, prompts)
            runtime.record(computed=sum(map(len, answers)), model_notes=[])
        else:
            requests = asked = [self._request(prompt) for prompt in prompts]
            answers = answer_all(self.model, asked, runtime, _REMEDIES)
        items = self._score(prompts, answers)
        version = prompts[0].scene.leakage.protocol_version
        return Result(
            items,
            self._metrics(items),
            facts=self._facts(prompts, requests, uncut, items, runtime.facts["model_notes"]),
            prompts=[prompt_record(*pair) for pair in zip(prompts, requests, strict=True)],
            name=self._name,
            identity=self.identity(runtime) | {"protocol": version},
        )

    def rehearse(self, runtime: Runtime) -> None:
        prompts, _ = self._prompts()
        if isinstance(self.model, Baseline):
            self._guess(self.model, [prompt.with_queries(1) for prompt in prompts])
        else:
            answer_all(self.model, list(map(self._request, prompts)), runtime, _REMEDIES)

    def preview(self) -> str:
        prompts, _ = self._prompts()
        first = prompts[0]
        lines = [f"prompts: {len(prompts)}", f"queries: {sum(len(p.queries) for p in prompts)}"]
        text = first.prefix + first.queries[0].question
        if isinstance(self.model, Baseline):
            self._guess(self.model, [prompt.with_queries(1) for prompt in prompts])
        else:
            requests = [self._request(prompt) for prompt in prompts]
            check_fit(self.model, requests, _REMEDIES)
            text = requests[0].prefix + requests[0].queries[0] + requests[0].suffix
            lines += preview(self.model, requests)
        return "\n".join([text, "", *lines, *self.domain.notes()])

    @property
    def _name(self) -> str:
        parts = [self.titles[key] for key in ("domain", "split", "world_transform", "model")]
        if self.task == "locate":
            parts.append("locate")
        if self.shuffle_labels:
            parts.append("shuffled")
        if self.wording != Wording():
            parts.append(self.wording.title)
        return "-".join(parts)

    @property
    def _scores_labels(self) -> bool:
        return isinstance(self.model, LanguageModel) and self.decoding.operation == "score"

    def _prompts(self) -> tuple[list[Prompt], int]:
        """The prompts as they will be asked, and how many queries they had before `limit`."""
        self.metric.check(self.domain)
        vocabulary_of(self.domain.concepts)
        if self.task == "locate":
            check_can_locate(self.domain, self.decoding)
            self.wording.check_can_locate()
        built = build_prompts(
            self.domain, self.split, self.world_transform, self.seed, self.prompts,
            self.wording, self.task, self.shuffle_labels,
        )  # fmt: skip
        prompts, uncut, kept = [], 0, 0
        for prompt in built:
            uncut += len(prompt.queries)
            kept += len(prompt.queries[: self.limit])
            if prompt.draw == 0:  # The other draws are about as large.
                _check_size(kept * self.prompts, uncut * self.prompts)
            fitted = self._fitted(replace(prompt, group_size=self.decoding.group_size))
            prompts.append(fitted.with_queries(self.limit))
        if self.shuffle_labels and not prompts[0].shots:
            raise Refused("shuffle_labels=true needs examples. Use a split other than zero_shot.")
        return prompts, uncut

    def _fitted(self, prompt: Prompt) -> Prompt:
        """Runs before `limit`, so that the limit cannot change which examples are shown."""
        if self.overflow == "drop" and isinstance(self.model, LanguageModel):
            while len(prompt.shots) > 1:
                lengths = self.model.measure(self._request(prompt))
                if lengths is None or lengths.fits:
                    break
                prompt = prompt.with_examples(len(prompt.shots) - 1)
        return prompt

    def _request(self, prompt: Prompt) -> Request:
        assert isinstance(self.model, LanguageModel)
        return request_for(prompt, self.model, self.decoding, self.seed)

    def _guess(self, baseline: Baseline, prompts: Sequence[Prompt]) -> Answers:
        if self.task == "name":
            guesses = baseline.guess(prompts, self.seed)
        else:
            guesses = [[[point] for point in baseline.locate(p, self.seed)] for p in prompts]
        return [[[Answer(g, g, None) for g in given] for given in prompt] for prompt in guesses]

    def _score(self, prompts: Sequence[Prompt], answers: Answers) -> list[Record]:
        items = []
        kept = self.decoding.kept_labels if self._scores_labels else None
        is_whole = self._scores_labels and not kept
        for prompt, given in zip(prompts, answers, strict=True):
            records = Scorer(prompt, self.metric, is_whole, kept).records(given)
            if isinstance(self.model, SharedWords):  # It has a strength for every label.
                tallies = tally(prompt, by_shared_words(prompt))
                for record, pairs in zip(records, tallies, strict=True):
                    record["pairs"] = {"model": pairs, "shared_words": pairs}
            items += records
        if isinstance(self.model, LanguageModel):
            add_baselines(items, prompts, self.seed)
        return items

    def _metrics(self, items: Sequence[Record]) -> dict[str, Interval]:
        metrics = summary.headline_metrics(items, has_sizes=isinstance(self.domain, GridDomain))
        if self.task == "locate":
            assert isinstance(self.domain, PointDomain)
            metrics |= axis_correlations(self.domain, items)
        if self.metric.lists_pair_accuracy or self.task == "locate" or self.decoding.group_size:
            return {"pair_accuracy": pair_interval(items)} | metrics
        return metrics

    def _facts(
        self,
        prompts: Sequence[Prompt],
        requests: Sequence[Request | None],
        uncut: int,
        items: Sequence[Record],
        model_notes: Sequence[str],
    ) -> Facts:
        notes = [*self.domain.notes(), *self.metric.notes(), *model_notes]
        if len(items) < uncut:
            notes.append(
                note("mapping.notes.cut", limit=self.limit, kept=len(items), queries=uncut)
            )
        if repeats := sum(item["world_is_an_example"] for item in items):
            notes.append(note("mapping.notes.repeats", repeats=repeats, queries=len(items)))
        counts, facts = sorted({len(prompt.shots) for prompt in prompts}), Facts()
        if 0 < counts[0] < (wanted := self.domain.examples_shown):
            facts["examples_short"] = {"fewest": counts[0], "most": counts[-1], "wanted": wanted}
            notes.append(note("mapping.notes.few_examples", **facts["examples_short"]))
        if self._scores_labels and self.decoding.group_size:
            notes.append(note("mapping.notes.pairs"))
        headline = [item for item in items if item["headline"]]
        labels = list(dict.fromkeys(label for prompt in prompts for label in prompt.labels))
        return {
            **facts,
            "protocol_varies_with": ["domain", "domain.checksum", "domain.nonsense"],
            "placing": asdict(prompts[0].scene.leakage.placing),
            "is_baseline": isinstance(self.model, Baseline),
            "queries": len(items),
            "queries_without_limit": uncut,
            "queries_at_an_example": repeats,
            "examples": max((len(r.examples) for r in requests if r), default=counts[-1]),
            "concepts": labels,
            "intervals": "queries and draws of examples" if self.prompts > 1 else "queries",
            "chance": summarise(headline, [item.get("chance") for item in headline])["value"],
            "folds": summary.fold_summaries(prompts, items),
            "baselines": summary.baseline_summaries(items),
            "pair_baselines": {
                name: pair_interval(items, name)
                for name in PAIR_BASELINES
                if name in items[0]["pairs"]
            },
            **summary.domain_facts(self.domain),
            "domain_notes": self.domain.notes(),
            "notes": notes,
        }


def _check_size(queries: int, before_limit: int) -> None:
    require(
        before_limit <= MAX_QUERIES_BEFORE_LIMIT,
        f"The prompts have {before_limit:,} queries or more to choose from, and the limit is "
        f"{MAX_QUERIES_BEFORE_LIMIT:,}. Lower prompts, or use a smaller domain.",
    )
    require(
        queries <= MAX_QUERIES,
        f"The run has {queries:,} queries or more, and the limit is {MAX_QUERIES:,}. "
        "Lower prompts, or set limit.",
    )
