"""What the ratings study adds to the usual presentation of its findings."""

from collections.abc import Sequence
from typing import ClassVar

from grounding.report.naming.names import model_names
from grounding.report.presenter import Presenter
from grounding.runs.examples import Example
from grounding.runs.folder import Run


class RatingsPresenter(Presenter):
    """Shows one prompt, and each run's ratings against people's."""

    title = "Do a language model's ratings follow people's?"
    introduction = (
        "A language model is asked to rate each concept, as people were. Its rating is the mean of "
        "the scale's answers, weighted by how likely it finds each.",
        "A property counts as expressed if these ratings rise with people's, and still do once "
        "whatever the spelling of the names predicts has been taken out.",
    )
    place = 3
    captions: ClassVar = {
        "ratings": (
            "The model's ratings against people's",
            "Each dot is a concept or a pair. Those that are named are the worst misses: their "
            "ranks among the two sets of ratings are farthest apart.",
        )
    }

    def example(self, runs: Sequence[Run]) -> Example:
        run = runs[-1]
        prompt, facts = run.prompts[0], []
        for item in run.items:
            if item["axis"] == prompt["axis"] and item["name"] == prompt["name"]:
                numbers = {
                    f"Rated by {model_names([run])[run]}": item["rating"],
                    "In the data": item.get("truth"),
                }
                facts = [(who, f"{x:.3g}") for who, x in numbers.items() if x is not None]
        text = prompt["prefix"] + prompt["query"]
        return Example("What the model is asked about the first concept", text, facts)

    def main_metrics(self, run: Run) -> list[str]:
        wanted = ("spearman", "pearson", "on_scale")
        return [key for key in wanted if key in run.metrics] or list(run.metrics)
