"""From a domain, a split and a transform to the prompts of a run."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from grounding.errors import Refused
from grounding.instruments.wording import Task, Wording
from grounding.runs.digests import shuffled
from grounding.runs.grouping import group_by
from grounding.runs.statistics import Floats
from grounding.spaces.domain import Domain, Item, World
from grounding.spaces.transforms import Placement, WorldTransform
from grounding.studies.mapping.leakage import Leakage, inflections
from grounding.studies.mapping.matching import Vocabulary, vocabulary_of
from grounding.studies.mapping.nonsense import nonsense_names
from grounding.studies.mapping.pairs import rival_groups
from grounding.studies.mapping.splits import Fold, Split, evenly_over_labels


@dataclass(frozen=True, slots=True)
class Stimulus:
    """An item as the model meets it: its world and label, and the text that asks and answers."""

    item: Item
    world: World
    label: str
    question: str
    answer: str


@dataclass(frozen=True)
class Scene:
    """A domain after a transform, under the names and in the words that the model sees."""

    domain: Domain
    placement: Placement
    names: Mapping[str, str]
    wording: Wording
    task: Task
    leakage: Leakage

    def show(self, item: Item, world: World | None = None, label: str | None = None) -> Stimulus:
        """An item at its place and under its name, or with another `world` or `label`."""
        domain, name = self.domain, self.names[label or item.label]
        world = self.placement[item] if world is None else world
        if self.task == "name":
            return Stimulus(item, world, name, self.wording.ask_name(domain, world), name)
        question = self.wording.ask_point(domain, name)
        return Stimulus(item, world, name, question, domain.write(world))

    def show_example(self, item: Item, label: str) -> Stimulus:
        """A template may end in a space, and the answer then brings no second one."""
        example = self.show(item, label=label)
        is_template = self.wording != Wording()
        return replace(example, question=example.question.rstrip(" ")) if is_template else example

    def unit_of(self, item: Item) -> str:
        """Concepts at one point are one question to name, and an interval counts them once."""
        if self.task == "locate" and self.leakage.is_coarse:
            return item.unit
        return self.leakage.first_units.get(item.unit, item.unit)

    @cached_property
    def labels_at(self) -> Mapping[World, Sequence[str]]:
        """The labels that are true of each world."""
        items_at = group_by(self.placement, self.placement.__getitem__)
        return {world: [self.names[i.label] for i in items] for world, items in items_at.items()}

    @cached_property
    def shown_points(self) -> Mapping[str, Sequence[World]]:
        """Where each label lies in this world."""
        by_name = group_by(self.placement, lambda item: self.names[item.label])
        return {name: [self.placement[item] for item in items] for name, items in by_name.items()}

    @cached_property
    def true_points(self) -> Mapping[str, Sequence[World]]:
        """Where each label lies in the original world."""
        by_name = group_by(self.domain.items, lambda item: self.names[item.label])
        return {name: [item.world for item in items] for name, items in by_name.items()}


@dataclass(frozen=True)
class Prompt:
    """One set of examples, with all the queries that are put after it."""

    fold: str
    rotation: str
    draw: int
    scene: Scene
    shots: Sequence[Stimulus]  # In the order written.
    priority: Sequence[Item]  # The examples again, the most needed first.
    queries: Sequence[Stimulus]  # Every start of these is an even sample.
    labels: tuple[str, ...]
    held_out: str | None
    group_size: int | None = None  # With decoding=pairs, how many queries share their candidates.

    @property
    def id(self) -> str:
        """Its draw, fold and rotation."""
        return f"{self.draw}/{self.fold}/{self.rotation}"

    @property
    def instruction(self) -> str:
        """The text before the first example."""
        return self.scene.wording.opening(self.scene.task)

    @property
    def prefix(self) -> str:
        """The instruction and the examples, as text."""
        return self.instruction + "".join(f"{s.question} {s.answer}\n" for s in self.shots)

    @property
    def vocabulary(self) -> Vocabulary:
        """Its labels, as answers are compared with them."""
        return vocabulary_of(self.labels)

    @property
    def golds(self) -> list[str]:
        """Each query's right label."""
        return [query.label for query in self.queries]

    @property
    def unshown(self) -> list[str]:
        """The labels that no example shows."""
        shown = {shot.label for shot in self.shots}
        return [label for label in self.labels if label not in shown]

    @property
    def groups(self) -> list[range]:
        """The indices of the queries that are paired with each other."""
        return rival_groups(len(self.queries), self.group_size)

    def with_examples(self, count: int) -> "Prompt":
        """The same prompt with only its most needed examples."""
        kept = self.priority[:count]
        return replace(self, priority=kept, shots=[s for s in self.shots if s.item in kept])

    def with_queries(self, limit: int | None) -> "Prompt":
        """The same prompt with at most `limit` queries."""
        return replace(self, queries=self.queries[:limit])

    def is_headline(self, query: Stimulus) -> bool:
        """Whether a query counts in the main scores."""
        return self.held_out in (None, query.label)

    def stands_for(self, answer: str) -> str | None:
        """The label that a normalised answer is or holds, if any."""
        if self.scene.leakage.has_plain_names:
            return self.vocabulary.stands_for(answer)
        return self.vocabulary.with_parts_of(answer) or self.vocabulary.stands_for(answer)

    def copies(self, labels: Collection[str]) -> set[str]:
        """Those that are an example's label, an inflection of one, or a synonym at its point."""
        leakage, true_points = self.scene.leakage, self.scene.true_points
        shown = [shot.label for shot in self.shots]
        copies = set(shown).intersection(labels)
        if not leakage.has_plain_names:
            copies |= {label for label, found in inflections(list(labels), shown).items() if found}
        if leakage.first_units and not leakage.is_coarse:
            taken = {point for label in shown for point in true_points[label]}
            copies |= {label for label in labels if not taken.isdisjoint(true_points[label])}
        return copies

    def place_by_words(self, labels: Sequence[str], is_true_world: bool = False) -> Floats:
        """(labels, dimensions): where the examples put each label, by its name alone."""
        if not self.shots:
            raise Refused("This baseline needs examples. Use a split other than zero_shot.")
        true_points = self.scene.true_points
        worlds = [true_points[s.label][0] if is_true_world else s.world for s in self.shots]
        positions = np.array(list(map(self.scene.domain.position, worlds)), dtype=float)
        return self.scene.leakage.placing.place(labels, [s.label for s in self.shots], positions)


def build_prompts(
    domain: Domain,
    split: Split,
    transform: WorldTransform,
    seed: int,
    draws: int,
    wording: Wording | None = None,
    task: Task = "name",
    shuffle_labels: bool = False,
) -> Iterator[Prompt]:
    """A prompt for each draw of examples, fold and rotation."""
    leakage = Leakage.of(domain)
    for draw in range(draws):
        key = f"{seed}/{draw}"
        names = {label: label for label in domain.concepts}
        if domain.nonsense:
            names = nonsense_names(domain.concepts, key)
        folds = split.folds(domain, key)
        scenes = {
            rotation: Scene(domain, placement, names, wording or Wording(), task, leakage)
            for rotation, placement in transform.placements(domain, key).items()
        }
        for fold in folds:
            _check(fold, domain)
            examples = fold.examples[: domain.examples_shown]
            written = shuffled(examples, key, fold.name, "order", name=lambda item: item.id)
            # The held-out label leads, so that no limit leaves a fold without it.
            queries = evenly_over_labels(fold.queries, fold.held_out, key, fold.name, "queries")
            labels = tuple(names[label] for label in fold.labels or domain.concepts)
            held_out = fold.held_out and names[fold.held_out]
            for rotation, scene in scenes.items():
                lenders = written  # The examples whose labels are written, in that order.
                if shuffle_labels:
                    lenders = shuffled(written, key, fold.name, rotation, name=lambda i: i.id)
                shots = list(map(scene.show_example, written, (item.label for item in lenders)))
                shown = _show_queries(queries, fold, scene, key)
                yield Prompt(
                    fold.name, rotation, draw, scene, shots, examples, shown, labels, held_out
                )


def _check(fold: Fold, domain: Domain) -> None:
    if not fold.queries:
        raise Refused(
            f"Fold {fold.name!r} has no queries left: the domain has {len(domain.items)} items, "
            f"and {len(fold.examples)} are examples. Lower domain.shots or split.radius."
        )
    examples = {item.unit for item in fold.examples}
    if leaked := next((item for item in fold.queries if item.unit in examples), None):
        raise Refused(f"The split makes {leaked.unit!r} both an example and a query.")


def _show_queries(queries: Sequence[Item], fold: Fold, scene: Scene, seed: str) -> list[Stimulus]:
    """Where labels of one grid move apart, a query can land on an example: it then takes another
    world of its label."""
    taken = {scene.placement[item] for item in fold.examples}
    shown = []
    for item in queries:
        world = scene.placement[item]
        if world in taken and scene.domain.averages_over_labels:
            free = [
                other
                for owner, other in scene.placement.items()
                if owner.label == item.label and other not in taken
            ]
            if not free:
                raise Refused(f"Every grid of {item.label!r} is an example. Lower domain.shots.")
            in_random_order = shuffled(free, seed, item.id)
            world = max(in_random_order, key=scene.domain.can_be_example)
        shown.append(scene.show(item, world))
    return shown
