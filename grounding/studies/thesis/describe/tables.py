"""From the scored test pairs to study 6's metrics and tables."""

from collections.abc import Sequence

from grounding.runs.grouping import group_by
from grounding.runs.measures import Measures
from grounding.runs.options import Record
from grounding.runs.statistics import Interval, mean_of
from grounding.studies.thesis.base import PUBLISHED
from grounding.studies.thesis.datasets.base import Triple
from grounding.studies.thesis.datasets.lexicon import find_relation
from grounding.text.sentences import say

MODEL_KEYS = ("model", "model.sees", "model.geometry")

_RELATIONS_SHOWN = 12


def mean_over_words(items: Sequence[Record], part: str = "", key: str = "losses") -> Interval:
    """The mean of `key` over the words of one part, or over all words and ends of descriptions."""
    kept = [
        (item["photo"], loss)
        for item in items
        for loss, its_part in zip(item[key], item["parts"], strict=True)
        if part in ("", its_part)
    ]
    return mean_of([loss for _, loss in kept], [photo for photo, _ in kept])


def relation_class(relation: str) -> str:
    """The spatial relation within a longer one, so that "sits on" counts as "on"."""
    words = tuple(relation.split())
    return " ".join(words[slice(*span)]) if (span := find_relation(words)) else relation


def first_of_each_photo(items: Sequence[Record]) -> list[int]:
    """The place of each photo's first item."""
    return [n for n, item in enumerate(items) if n == 0 or item["photo"] != items[n - 1]["photo"]]


def tabulate(items: Sequence[Record], model: str) -> tuple[dict[str, Interval], list[Measures]]:
    """The metrics, and tables of losses, of attention and of some generated descriptions."""
    overall = Measures(
        "Held-out loss per word, in nats", "Model", MODEL_KEYS, "points", ["All words"],
        "The thesis's losses are on other data, so only their ranking can be compared.",
    )  # fmt: skip
    metrics = {"loss": mean_over_words(items)}
    sees, _, _geometry = model.partition("+")
    overall.add(model, "All words", metrics["loss"], PUBLISHED["describe"]["loss"][sees])
    for part in Triple._fields:
        metrics[f"loss_{part}"] = mean_over_words(items, part)
        overall.add(model, part.capitalize(), metrics[f"loss_{part}"])
    by_relation = Measures("Loss per word by relation", "Model", MODEL_KEYS)
    classes = group_by(items, lambda item: relation_class(item["relation"]))
    for name in sorted(classes, key=lambda name: -len(classes[name]))[:_RELATIONS_SHOWN]:
        loss = mean_over_words(classes[name])["value"]
        by_relation.add(model, f"{name} ({len(classes[name])})", loss)
    title = "Generated descriptions of the first pairs of three photos"
    samples = Measures(title, "Model", MODEL_KEYS)
    for item in (items[place] for place in first_of_each_photo(items)[:3]):
        samples.add("the true one", item["photo"], " ".join(item[part] for part in Triple._fields))
        samples.add(model, item["photo"], item["generated"])
    return metrics, [overall, by_relation, _shares(items, model), samples]


def _shares(items: Sequence[Record], model: str) -> Measures:
    table = Measures(
        "Attention's share per source",
        "Model",
        MODEL_KEYS,
        note=say("training.describe.sources_table"),
    )
    for source in items[0].get("shares", ()):
        shares = [item | {"share": item["shares"][source]} for item in items]
        for part, ending in (("", ""), ("relation", " at the relation")):
            mean = mean_over_words(shares, part, "share")["value"]
            table.add(model, source.capitalize() + ending, mean)
    return table
