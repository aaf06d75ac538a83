"""A results folder with a full-size run of every study. Its models and its data are synthetic."""

import random
import re
import sys

import numpy as np
import pytest

from grounding import api, run
from tests.own.options import Constant
from tests.support import planted_networks
from tests.support.planted_states import Planted

HOSTILE = "</script><script>window.owned=1</script><img src=x onerror=window.owned=1>"


class Copier(api.LanguageModel):
    """Gives the nearest example's label or its last word, and now and then something else."""

    title = "copier"

    def generate(self, request):
        def point(text):
            return np.array(re.findall(r"-?\d+", text), dtype=float)

        stream = random.Random(request.prefix)
        points = np.array([point(question) for question, _ in request.examples])
        answers = {}
        for index, query in enumerate(request.queries):
            _, label = request.examples[np.linalg.norm(points - point(query), axis=1).argmin()]
            texts = [label, label.split()[-1], "dark blue", "no idea"]
            answers[index] = [api.Answer(text, text, None) for text in stream.sample(texts, 3)]
        yield answers


class Encoder(Planted):
    """Gives all its states in one batch, which is quicker to store."""

    def represent(self, request):
        yield {key: state for batch in super().represent(request) for key, state in batch.items()}


def fill(out, resnet):
    """Every concept, query and demo item is used. Only networks and their training are small."""
    for world in (api.Original(), api.Rotated(), api.Random()):
        api.evaluate(Copier(), world_transform=world, out=out)
    api.evaluate(api.NearestAnchor(), out=out)
    api.evaluate(api.Nearest(), api.Cardinal(), split=api.UnseenWorlds(), out=out)
    api.evaluate(api.SharedWords(), api.Cities(), task="locate", out=out)
    api.evaluate(Constant(HOSTILE), api.Months(), out=out)
    api.probe(Encoder(domain=api.Colour()), permutations=100, out=out)
    planted = planted_networks.Planted(out)
    network = planted.network(planted_networks.CLEAN)
    planted.steer(network)
    table = api.Table(path=str(planted.path), coordinates=("warmth",))
    api.rate(api.InMemory(network, planted.tokenizer), table, **planted_networks.ASKING, out=out)
    shared = ["data=demo", "training.epochs=1", f"out={out}", "wandb.mode=disabled"]
    vision = [f"features.name={resnet}", "model.units=8"]
    own = {
        "compose": [],
        "metaphor": [],
        "bias": ["folds=2", "train_per_relation=100"],
        "pvectors": [],
    }
    for study, settings in (own | {"attention": vision, "describe": vision}).items():
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(sys, "argv", ["grounding", f"study={study}", *shared, *settings])
            run.main()
