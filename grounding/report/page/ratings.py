"""What stands under the example of a study that asks for ratings."""

from grounding.report.naming.glossary import glossary_of
from grounding.report.naming.names import model_names
from grounding.runs.folder import Run
from grounding.runs.options import Record
from grounding.text.sentences import say


def rating_facts(run: Run, item: Record) -> list[tuple[str, str]]:
    """People's value and the model's rating of the item that the run's first prompt asks about."""
    axis, model = glossary_of(run).axis(run, item["axis"]), model_names([run])[run]
    is_contrast = "low_words" in run.prompts[0]
    numbers = {
        say("report.page.truth", axis=axis): item.get("truth"),
        say("report.page.rating", axis=axis, model=model, is_contrast=is_contrast): item["rating"],
    }
    return [(what, f"{number:.3g}") for what, number in numbers.items() if number is not None]
