"""A user's own study, which hands back a finding with a baseline."""

from dataclasses import dataclass

from grounding.api import BaselineScore, Domain, Finding, Result, Study, mean_of


@dataclass(frozen=True, kw_only=True)
class Signs(Study):
    domain: Domain

    def run(self, runtime):
        names = [item.label for item in self.domain.items]
        agree = [item.world[0] * item.world[1] > 0 for item in self.domain.items]
        warm = [item.world[0] > 0 for item in self.domain.items]
        lead = mean_of([float(a) - w for a, w in zip(agree, warm)], names)
        finding = Finding(
            question="Do the two columns agree in sign?",
            measure="Agreement",
            score=mean_of(agree, names),
            chance=0.5,
            margin=0.1,
            baselines=[BaselineScore("always warm", mean_of(warm, names), lead, must_be_beaten=True)],
        )
        items = [{"id": name} for name in names]
        return Result(items, {"agreement": finding.score}, findings=[finding])
