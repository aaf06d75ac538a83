"""A study of a user's own on a domain and a pretrained model, as in docs/reference/python.md."""

from dataclasses import dataclass

from grounding.api import Domain, LanguageModel, Measures, Result, Study, mean_of, score_texts


@dataclass(frozen=True, kw_only=True)
class Likelihoods(Study):
    domain: Domain
    model: LanguageModel

    def run(self, runtime):
        names = self.domain.concepts
        logprobs = score_texts(self.model, [f"It is {name}." for name in names], runtime)
        items = [{"id": n, "logprob": p} for n, p in zip(names, logprobs, strict=True)]
        mean = mean_of(logprobs, units=names)
        table = Measures("How likely each name is", "Model", shows=["model"])
        table.add(self.model.title, "Mean log-probability", mean)
        return Result(items, {"logprob": mean}, [table])
