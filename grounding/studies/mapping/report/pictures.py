"""Which figures a set of mapping runs gets, and their captions."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from grounding.report.figures.pictures import Picture
from grounding.report.naming.names import space_names
from grounding.runs.digests import slug
from grounding.runs.folder import Run
from grounding.runs.grouping import group_by
from grounding.runs.settings import alike_but_for
from grounding.studies.mapping.report.grouping import language_models
from grounding.studies.mapping.report.naming import by_experiment

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FEWEST_ANSWERS = 30  # With fewer, a figure would show nothing but its intervals.
_MOST_EXPERIMENTS = 3  # With more, each gets figures of its own.
_GREY_LINES = "Grey lines are baselines that use no language model, on the same prompts."
_CROSSES = "Any crosses are the figures of Patel and Pavlick (2022)."


def score_pictures(runs: Sequence[Run], metrics: Sequence[str]) -> Iterator[Picture]:
    """The metrics over whatever varies among the runs, and the first of them in each world."""
    if _is_lone_baseline(runs) or max(run.facts["queries"] for run in runs) < _FEWEST_ANSWERS:
        return
    # Late: matplotlib is slow to import.
    from grounding.report.figures.findings import TRENDS
    from grounding.studies.mapping.report.figures import by_world
    from grounding.studies.mapping.report.scale import over

    sets = by_experiment(runs)
    sets = sets if len(sets) > _MOST_EXPERIMENTS else {"": list(runs)}
    for axis, (title, caption) in TRENDS.items():
        caption = f"{caption} {_CROSSES}" if axis == "size" else caption
        for name, group in sets.items():
            if figure := over(group, axis, metrics):
                yield _picture(f"by {axis}", title, name, f"{caption} {_GREY_LINES}", figure)
    for name, group in sets.items():
        if not _is_lone_baseline(group) and (figure := by_world(group, metrics)):
            caption = "Each row is a model or, with hollow dots, a baseline. A colour is a world."
            yield _picture("by world", "Scores in each world", name, caption, figure)


def world_pictures(runs: Sequence[Run]) -> Iterator[Picture]:
    """For each space of points that was run in several worlds, where those put its concepts."""
    for space, group in group_by(runs, space_names(runs).__getitem__).items():
        # In the other splits, one prompt does not hold every concept.
        whole = [run for run in group if run.titles["split"] in ("zero_shot", "unseen_concepts")]
        sets = alike_but_for(whole, "world_transform")
        fullest = max(sets, key=lambda same: (len(same), not same[0].is_cut), default=[])
        if len(fullest) > 1 and fullest[0].facts["axes"]:
            from grounding.studies.mapping.report.figures import worlds  # Late, as above.

            if figure := worlds(fullest):
                caption = (
                    "Each dot is a concept, where that world puts it. It keeps one colour in all "
                    "panels. A space of more dimensions is shown in its first three."
                )
                name = f"The worlds of {space.partition(' (')[0]}"
                yield Picture(slug(f"worlds {space}"), name, caption, figure)


def _is_lone_baseline(runs: Sequence[Run]) -> bool:
    return len(runs) == 1 and not language_models(runs)


def _picture(name: str, title: str, experiment: str, caption: str, figure: "Figure") -> Picture:
    full_title = f"{title}: {experiment}" if experiment else title
    return Picture(slug(f"{name} {experiment}"), full_title, caption, figure)
