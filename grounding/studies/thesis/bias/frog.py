"""The thesis's title as a test: is the frog outside the pond, or the pond outside the frog?"""

from grounding.runs.grouping import group_by
from grounding.runs.measures import Measures
from grounding.runs.options import Record
from grounding.runs.statistics import Interval, mean_of
from grounding.studies.thesis.training.trainer import SentenceScorer
from grounding.text.sentences import say

# Model-labelled: a small thing that can move, and a large one that cannot.
PAIRS = [
    tuple(pair.split())
    for pair in """frog pond, bicycle house, cat garage, car church, dog barn, boat harbour,
    child school, horse stable, bird cage, truck warehouse, ball stadium, sheep field, taxi hotel,
    mouse kitchen, duck lake, tent forest, bus station, deer park, chair cabin, soldier castle,
    bear cave, pig farm, ambulance hospital, rabbit garden""".split(",")
]
RELATIONS = ("outside", "inside", "near", "next to", "beside", "behind", "in front of")


def judge(score: SentenceScorer) -> list[Record]:
    """An item for each pair and relation, with the lead in nats of the small thing coming first.

    A model may just like that order. The net lead subtracts the lead of "the frog and the pond".
    """
    links = {relation: f"is {relation}" for relation in RELATIONS} | {"and": "and"}
    triples = [(small, relation, large) for small, large in PAIRS for relation in links]
    usual = score([("the", a, links[relation], "the", b) for a, relation, b in triples])
    turned = score([("the", b, links[relation], "the", a) for a, relation, b in triples])
    leads = {key: one - other for key, one, other in zip(triples, usual, turned, strict=True)}
    return [
        {
            "target": small,
            "relation": relation,
            "landmark": large,
            "lead": lead,
            "net_lead": lead - leads[small, "and", large],
        }
        for (small, relation, large), lead in leads.items()
    ]


def tabulate(items: list[Record]) -> tuple[dict[str, Interval], Measures]:
    """The metrics over all relations, and a table with a row for each, from what `judge` gave."""
    table = Measures(
        "The frog outside the pond, against the pond outside the frog",
        "Relation",
        note=say("training.bias.frog_table", pairs=len(PAIRS)),
        keeps_intervals=True,
    )
    parts = group_by(items, lambda item: item["relation"])
    parts["all relations"] = [item for item in items if item["relation"] != "and"]
    title = next(item for item in parts["outside"] if item["target"] == "frog")
    table.add("the title itself", "Small thing first", float(title["lead"] > 0))
    table.add("the title itself", "Lead", title["lead"])
    table.add("the title itself", "Net lead", title["net_lead"])
    for name, part in parts.items():
        pairs = [item["target"] for item in part]
        metrics = {
            "frog_preferred": mean_of([item["lead"] > 0 for item in part], pairs),
            "frog_lead": mean_of([item["lead"] for item in part], pairs),
            "frog_net_lead": mean_of([item["net_lead"] for item in part], pairs),
        }
        table.add(name, "Small thing first", metrics["frog_preferred"])
        table.add(name, "Lead", metrics["frog_lead"])
        if name != "and":
            table.add(name, "Net lead", metrics["frog_net_lead"])
    return metrics, table  # Those of the last part: all relations.
