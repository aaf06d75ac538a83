"""Options as a user would write them outside the package, and models with known faults."""

import hashlib
import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from grounding.api import Answer, Fold, LanguageModel, Metric, PointDomain, Split, WorldTransform


class Planets(PointDomain):
    def points(self):
        names = "mercury venus earth mars jupiter saturn uranus neptune".split()
        return {name: (order, order % 3) for order, name in enumerate(names, 1)}


class SameInitial(Metric):
    def __init__(self, letters: int):
        self.letters = letters

    def score(self, case):
        return {"same_initial": case.best[: self.letters] == case.gold[: self.letters]}


class InnerHalf(Split):
    def folds(self, domain, seed):
        return [Fold("inner", domain.items[:4], domain.items[4:])]


class Doubled(WorldTransform):
    def placements(self, domain, seed):
        return {"x2": {item: tuple(2 * x for x in item.world) for item in domain.items}}


class Constant(LanguageModel):
    def __init__(self, says: str):
        self.says = says

    def answer(self, request):
        yield {i: [Answer(self.says, self.says, None)] for i in range(len(request.queries))}


@dataclass(frozen=True)
class Scripted(LanguageModel):
    """Answers with a hash of its input. Rank 1 of the seed `fault_seed` raises or dies."""

    pause: float
    fault: str | None
    fault_seed: int
    pid_folder: str | None

    operational: ClassVar = frozenset({"pause", "fault", "fault_seed", "pid_folder"})

    @property
    def runs_locally(self):
        return bool(self.pid_folder)

    def identity(self):
        return {"kind": "scripted"}

    def load(self, device):
        if self.pid_folder:
            (Path(self.pid_folder) / f"{os.getpid()}.pid").touch()
        return {}

    def answer(self, request):
        is_faulty = request.seed == self.fault_seed
        for index, query in enumerate(request.queries):
            if is_faulty and index == 1 and os.environ.get("RANK") == "1":
                if self.fault == "kill":
                    os.kill(os.getpid(), signal.SIGKILL)
                raise RuntimeError("rank one is unwell")
            time.sleep(self.pause if is_faulty or not self.fault else 0)
            text = self.says(request.prefix, query)
            yield {index: [Answer(text, text, -1.0)]}

    @staticmethod
    def says(prefix, query):
        return hashlib.sha256((prefix + query).encode()).hexdigest()[:12]
