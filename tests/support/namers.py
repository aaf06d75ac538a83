"""A synthetic space of two-word names, and models of known kinds that name its points."""

import itertools
import random
import re
import zlib

import numpy as np
from scipy.spatial.distance import cdist

from grounding import api


def synthetic_points():
    """81 two-word names, whose words tell something of their place, but far from all."""
    stream = np.random.default_rng(0)
    first, second = stream.normal(0, 12, (2, 9, 3))
    return {
        f"kind{a} sort{b}": tuple((first[a] + second[b] + stream.normal(0, 18, 3)).round())
        for a, b in itertools.product(range(9), repeat=2)
    }


POINTS = synthetic_points()
NAMES, TRUE = list(POINTS), np.array(list(POINTS.values()))
SHARES_A_WORD = np.array([[bool({*a.split()} & {*b.split()}) for b in NAMES] for a in NAMES])


class Space(api.PointDomain):
    def points(self):
        return POINTS


class Synthetic(api.LanguageModel):
    """Reads its prompt as text. It answers a neighbour of the label that it believes in."""

    def __init__(self, kind):
        self.kind = kind

    @property
    def title(self):
        return self.kind

    def beliefs(self, request):
        """(queries, labels): how far it thinks each label is from each query."""
        stream = np.random.default_rng(zlib.crc32(request.prefix.encode()))
        points = np.array(list(map(read, request.queries)))
        shown = np.array([read(question) for question, _ in request.examples])
        examples = [NAMES.index(label) for _, label in request.examples]
        meant, noise = TRUE[examples], stream.normal(size=points.shape)
        fit = np.linalg.lstsq(np.c_[shown, np.ones(len(shown))], meant)[0]
        sharing = SHARES_A_WORD[:, examples]
        sharing[~sharing.any(axis=1)] = True
        disorder = np.linalg.norm(shown @ fit[:3] + fit[3] - meant, axis=1).mean()
        contradiction = np.linalg.norm(shown - meant, axis=1).mean()
        mapped = points @ fit[:3] + fit[3] + 5 * noise
        believed, places = {
            "mostly memoriser": (
                np.where(stream.random((len(points), 1)) < 0.3, mapped, points),
                TRUE,
            ),
            "mapper": (mapped, TRUE),
            "memoriser": (points, TRUE),
            "rattled memoriser": (points + disorder * noise, TRUE),
            "contradicted memoriser": (points + contradiction / 2 * noise, TRUE),
            "copier": (meant[cdist(points, shown).argmin(axis=1)], TRUE),
            "word matcher": (points, sharing @ shown / sharing.sum(axis=1, keepdims=True)),
            "guesser": (stream.choice(TRUE, len(points)), TRUE),
        }[self.kind]
        return cdist(believed, places)

    def generate(self, request):
        stream, answers = random.Random(request.prefix), {}
        for index, order in enumerate(self.beliefs(request).argsort()):
            label = NAMES[order[0 if self.kind == "copier" else stream.randint(2, 6)]]
            answers[index] = [api.Answer(label, label, None)]
        yield answers

    def score(self, request):
        beliefs = [dict(zip(NAMES, row, strict=True)) for row in -self.beliefs(request)]
        yield {
            index: [api.Answer(x, x, beliefs[index][x]) for x in request.labels_for(query)]
            for index, query in enumerate(request.queries)
        }


def read(question):
    return np.array(re.findall(r"-?\d+", question), dtype=float)


def experiment(model, out, prompts, **settings):
    worlds = itertools.product([api.Original(), api.Inverted()], [False, True])
    return [
        api.evaluate(
            model, Space(), world_transform=world, shuffle_labels=shuffled, prompts=prompts,
            out=out, **settings,
        )
        for world, shuffled in [*worlds, (api.Random(), False)]
    ]  # fmt: skip
