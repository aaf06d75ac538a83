"""What the steering study adds to the usual presentation of its findings."""

from collections.abc import Sequence
from typing import ClassVar

from grounding.report.naming.names import model_names
from grounding.report.presenter import Presenter
from grounding.report.tables.pooling import pooled_table
from grounding.report.tables.printed import PrintedTable
from grounding.runs.examples import Example
from grounding.runs.folder import Run
from grounding.studies.steering.effects import SMALLEST
from grounding.studies.steering.results import AT_THE_LAYER

_RULE = (
    f"Brackets hold 95% intervals. A yes needs both directions' effects above {SMALLEST} and above "
    f"their shuffles. A no needs one of them below {SMALLEST} at every layer tried."
)
_BAND = "A direction must lie above its band, which holds directions fitted to shuffled values."


class SteeringPresenter(Presenter):
    """Shows one edited question, and each run's effects by layer and by dose."""

    title = "Does a language model use the direction that a probe finds?"
    introduction = (
        "A language model is asked to rate a concept, while its state for the concept's name "
        "is moved along a direction that was found from other concepts. The effect is the shift in "
        "the rating, as a share of the difference that it shows between concepts so far apart.",
        "A property counts as used if the ratings move both along the pattern and along the "
        "probe's direction, and by more than along directions that were fitted to shuffled values.",
    )
    place = 4
    captions: ClassVar = {
        "layers": ("The effect by layer", f"The layer was chosen on other concepts. {_BAND}"),
        "doses": (
            "The effect by dose",
            f"A level line means a shift in step with the dose. {_BAND}",
        ),
        "axes": (
            "Axes against axes",
            "A row's pattern is added at its own layer, in the question about each column's axis.",
        ),
    }

    def example(self, runs: Sequence[Run]) -> Example:
        run = runs[-1]
        prompt = run.prompts[0]
        item = next(
            i for i in run.items if (i["axis"], i["name"]) == (prompt["axis"], prompt["name"])
        )
        numbers = {
            "In the data": item["truth"],
            f"Rated by {model_names([run])[run]}": item["rating"],
            "The pattern's effect on that rating": item.get("effect"),
        }
        facts = [(what, f"{x:.3g}") for what, x in numbers.items() if x is not None]
        text = prompt["prefix"] + prompt["query"]
        return Example("The question, in which only the last name's state is moved", text, facts)

    def details(self, run: Run) -> list[PrintedTable]:
        scores, verdicts = super().details(run)
        sections = [s for s in pooled_table("", [run]).sections if AT_THE_LAYER in s.heading]
        fits = len(run.facts["axes"]) <= 3  # The table has a column for each.
        return [PrintedTable("", sections, [_RULE, *scores.log]) if fits else scores, verdicts]

    def main_metrics(self, run: Run) -> list[str]:
        return ["effect", "effect_probe", "effect_random"]
