"""A user's program on grounding.api: a saved probe, and a rater and a study of their own."""

import csv
import math
from dataclasses import dataclass

from grounding import api

with open("words.csv") as file:
    WARMTH = {row["word"]: float(row["warmth"]) for row in csv.DictReader(file)}


@dataclass(frozen=True)
class Rater(api.LanguageModel):
    """Knows each word's warmth, and gives the same answer on any other question."""

    def identity(self):
        return {"version": 1}

    def score(self, request):
        for index, query in enumerate(request.queries):
            axis, _, name, _ = query.split()
            high = 1 / (1 + math.exp(-WARMTH[name])) if axis == "warmth" else 0.5
            shares = zip(request.labels, (1 - high, high))
            yield {index: [api.Answer(label, label, math.log(share)) for label, share in shares]}


table = api.Table(path="words.csv", coordinates=["warmth", "size"])
runs = [api.rate(Rater(), table, questions="questions.yaml", examples=0)]
probe = api.load_probe("probe.npz", api.Causal(name="./user"))
predictions = probe.predict(list(WARMTH)[:3])
