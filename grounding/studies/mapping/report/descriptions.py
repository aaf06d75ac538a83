"""The paper's Tables 4 to 8, which describe the models, settings, data and answers used."""

import math
from collections.abc import Sequence

from grounding.report.tables.printed import Cell, Section
from grounding.runs.digests import shuffled
from grounding.runs.folder import Run
from grounding.runs.options import Record
from grounding.runs.settings import alike_but_for, settings_of
from grounding.studies.mapping.report import published
from grounding.studies.mapping.report.grouping import language_models, world_of
from grounding.studies.mapping.report.naming import answerer_names
from grounding.text.numbers import MISSING, number

_PAPER_MODELS = {
    "gpt2": ("124M", "12"),
    "gpt2-medium": ("355M", "24"),
    "gpt2-large": ("774M", "36"),
    "gpt2-xl": ("1.5B", "48"),
    "gpt3": ("175B", "96"),
}
_PAPER_DECODING = {"samples": "3", "top_p": "0.85", "temperature": "1", "max_tokens": "5"}
_PAPER_CONCEPTS = {"cardinal": 8, "spatial": 8, "colour": 367, "one word": 107}
FAMILY_SIZES = {
    "antique": 4, "baby": 3, "bright": 7, "burnt": 3, "copper": 5, "dark": 43, "deep": 17,
    "electric": 14, "fluorescent": 3, "french": 6, "light": 24, "medium": 21, "old": 5, "pale": 20,
    "pastel": 16, "persian": 9, "rich": 7, "rose": 12, "royal": 6, "vivid": 5,
}  # fmt: skip


def distances(runs: Sequence[Run]) -> list[Section]:
    """Table 4: some answers, and how far they are from the true colour."""
    names, rows = answerer_names(runs), []
    for run in language_models(runs):
        named = [item for item in run.items if item["scores"].get("distance_in_domain") is not None]
        for item in _sample(run, named, 7):
            gap = number(item["scores"]["distance_in_domain"], "distance")
            rows.append([names[run], item["gold"], item["answers"][0]["text"], gap])
    points = {
        entry.get("gold") or entry["label"]: entry["point"]
        for run in runs
        if world_of(run) == "original"
        for entry in [*run.items, *run.prompts[0]["shots"]]
    }
    pairs = []
    for figure in (figure for figure in published.figures() if figure.table == "4"):
        colours = figure.metric.split("|")
        known = all(name in points for name in colours)
        gap = number(math.dist(*map(points.__getitem__, colours)), "distance") if known else MISSING
        pairs.append([*colours, Cell(gap, paper=figure.value)])
    return [
        Section.of_text(
            "A sample of answers in the domain", ["model", "true", "answer", "distance"], rows
        ),
        Section.of_text(
            "The paper's examples, in our colours", ["true", "GPT-3's answer", "distance"], pairs
        ),
    ]


def models(runs: Sequence[Run]) -> list[Section]:
    """Table 5: each model's size."""
    used = {
        (run.titles["model"], run.facts["model_revision"]): run for run in language_models(runs)
    }
    rows: list[list[Cell | str]] = []
    for (name, revision), run in used.items():
        size, layers = _PAPER_MODELS.get(name, ("", ""))
        count = run.facts.get("parameters")
        rows.append(
            [
                name,
                Cell(f"{count / 1e6:,.1f}M" if count else MISSING, paper=size),
                Cell(str(run.facts.get("layers") or MISSING), paper=layers),
                (revision or MISSING)[:10],
            ]
        )
    for name, (size, layers) in _PAPER_MODELS.items():
        if all(name != title for title, _ in used):
            rows.append([name, Cell(MISSING, paper=size), Cell(MISSING, paper=layers), MISSING])
    return [Section.of_text("", ["model", "parameters", "layers", "revision"], rows)]


def decoding(runs: Sequence[Run]) -> list[Section]:
    """Table 6: the settings of the decoding."""
    used = {
        (key, str(value)): None
        for run in runs
        for key, value in settings_of(run).items()
        if key.partition(".")[0] == "decoding"
    }
    paper = {f"decoding.{k}": v for k, v in _PAPER_DECODING.items()} | {"decoding": "nucleus"}
    rows = [[key, Cell(value, paper=paper.get(key, ""))] for key, value in used]
    return [Section.of_text("", ["setting", "value"], rows)]


def concepts(runs: Sequence[Run]) -> list[Section]:
    """Table 7: the labels of each domain."""
    rows: list[list[Cell | str]] = []

    def add(name: str, words: Sequence[str], paper: int | None, shown: int = 4) -> None:
        examples = ", ".join(words[:shown]) + (", …" if len(words) > shown else "")
        rows.append([name, Cell(str(len(words)), paper=str(paper or "")), examples])

    for domain, labels in dict.fromkeys(
        (r.titles["domain"], tuple(r.facts["concepts"])) for r in runs
    ):
        add(domain, labels, _PAPER_CONCEPTS.get(domain), 8 if len(labels) <= 8 else 4)
        if domain == "colour":
            add(
                "colour: one word", [x for x in labels if " " not in x], _PAPER_CONCEPTS["one word"]
            )
            for family, size in FAMILY_SIZES.items():
                add(f"colour: {family}", [x for x in labels if family in x.split()], size)
    return [Section.of_text("", ["concepts", "size", "examples"], rows)]


def generations(runs: Sequence[Run]) -> list[Section]:
    """Table 8: a sample of answers."""
    names, sections = answerer_names(runs), []
    for group in alike_but_for(language_models(runs), "model"):
        best = [{_key(item): item["answers"][0]["text"] for item in run.items} for run in group]
        rows = [
            [item["world"], item["gold"], *(answers[_key(item)] or "(empty)" for answers in best)]
            for item in _sample(group[0], _smallest(group[0].items), 3)
        ]
        columns = ["world", "true", *(names[run] for run in group)]
        sections.append(Section.of_text(group[0].titles["domain"], columns, rows))
    return sections


def _key(item: Record) -> tuple[str, str]:
    """A query has the same id under every rotation."""
    return item["prompt"], item["id"]


def _smallest(items: Sequence[Record]) -> Sequence[Record]:
    """Large grids would not fit a table's cell."""
    return [item for item in items if item["example_sized"]] or items


def _sample(run: Run, items: Sequence[Record], count: int) -> list[Record]:
    return shuffled(items, run.config["seed"], "sample", name=lambda item: item["id"])[:count]
