"""What the ratings study adds to the usual presentation of its findings."""

from collections.abc import Sequence

from grounding.report.page.ratings import rating_facts
from grounding.report.presenter import Presenter
from grounding.runs.examples import Example
from grounding.runs.folder import Run


class RatingsPresenter(Presenter):
    """Shows one prompt, and each run's ratings against people's."""

    place = 3
    template = "ratings"

    def example(self, runs: Sequence[Run]) -> Example:
        run = runs[-1]
        prompt, facts = run.prompts[0], []
        for item in run.items:
            if item["axis"] == prompt["axis"] and item["name"] == prompt["name"]:
                facts = rating_facts(run, item)
        text = prompt["prefix"] + prompt["query"]
        return Example(self.example_title(), text, facts)

    def main_metrics(self, run: Run) -> list[str]:
        wanted = ("spearman", "pearson", "on_scale")
        return [key for key in wanted if key in run.metrics] or list(run.metrics)
