"""Ratings for names that have no values, as the rows of a spreadsheet."""

from collections.abc import Mapping
from statistics import linear_regression

from grounding.instruments.rating.answers import Rated, records_of
from grounding.runs.options import Record
from grounding.studies.ratings.outcome import Outcome

_DECIMALS = 4


def predictions_of(unscored: Mapping[str, Rated], outcome: Outcome | None) -> list[Record]:
    """A record for each axis and name, in the list's order, with the agreement just measured."""
    predictions = []
    for axis, rated in unscored.items():
        records = records_of(rated, like=outcome.rated[axis] if outcome else None)
        records = _beside_people(records, outcome, axis) if outcome else records
        for row, record in enumerate(records):
            own: Record = {"name": rated.asked.stimuli.label(row), "axis": axis}
            own |= {key: number and round(number, _DECIMALS) for key, number in record.items()}
            predictions.append(own | _other_cells(rated, row, own))
    return predictions


def _beside_people(records: list[Record], outcome: Outcome, axis: str) -> list[Record]:
    """A contrast has its own unit, and a model may use little of a scale, so a line maps them."""
    items = [item for item in outcome.items if item["axis"] == axis]
    ratings, truth = [item["rating"] for item in items], [item["truth"] for item in items]
    line = linear_regression(ratings, truth) if len(set(ratings)) > 1 else None
    score = dict(outcome.by_axis[axis]["spearman"])
    agreement = {"spearman": score.pop("value")} | {f"spearman_{k}": x for k, x in score.items()}

    def predicted(rating: float | None) -> float | None:
        return None if line is None or rating is None else line.intercept + line.slope * rating

    return [record | {"predicted": predicted(record["rating"])} | agreement for record in records]


def _other_cells(rated: Rated, row: int, own: Record) -> Record:
    """The list's own columns, but for the names. One with a heading of ours is marked as given."""
    columns = rated.asked.stimuli.columns
    cells = dict(zip(columns.headings, columns.rows[row], strict=True))
    if len(cells) == 1:
        return {}
    return {
        f"given_{heading}" if heading in own else heading: cell
        for heading, cell in cells.items()
        if heading != "name"
    }
