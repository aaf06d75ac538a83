"""What the steering study adds to the usual presentation of its findings."""

from collections.abc import Sequence

from grounding.report.page.ratings import rating_facts
from grounding.report.presenter import Presenter
from grounding.report.tables.pooling import pooled_table
from grounding.report.tables.printed import PrintedTable
from grounding.runs.examples import Example
from grounding.runs.folder import Run
from grounding.studies.steering.effects import MARGIN
from grounding.studies.steering.results import AT_THE_LAYER
from grounding.text.sentences import say


class SteeringPresenter(Presenter):
    """Shows one edited question, and each run's effects by layer and by dose."""

    place = 4
    template = "steering"

    def example(self, runs: Sequence[Run]) -> Example:
        run = runs[-1]
        prompt = run.prompts[0]
        item = next(
            i for i in run.items if (i["axis"], i["name"]) == (prompt["axis"], prompt["name"])
        )
        facts = rating_facts(run, item)
        if (effect := item.get("effect_probe")) is not None:
            facts.append((say("steering.page.effect"), f"{effect:.3g}"))
        text = prompt["prefix"] + prompt["query"]
        return Example(self.example_title(), text, facts)

    def details(self, run: Run) -> list[PrintedTable]:
        scores, verdicts = super().details(run)
        sections = [s for s in pooled_table("", [run]).sections if AT_THE_LAYER in s.heading]
        fits = len(run.facts["chosen_layers"]) <= 3  # The table has a column for each.
        notes = [say("steering.rule", margin=MARGIN), *scores.log]
        return [PrintedTable("", sections, notes) if fits else scores, verdicts]

    def main_metrics(self, run: Run) -> list[str]:
        return ["effect_probe", "effect"]
