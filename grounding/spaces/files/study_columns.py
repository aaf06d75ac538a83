"""Columns that are about the study and not the concept: raters, trials, spreads and counts."""

import re
from collections.abc import Collection, Sequence

from grounding.spaces.files.columns import Column
from grounding.spaces.files.sheet import Unreadable
from grounding.spaces.files.values import is_missing, read_number
from grounding.text.lists import first_few

EACH_COLUMN = "columns"  # As `domain.rater`, it says that each column of values is one rater.

_PEOPLE = "participant|subject|subj|rater|annotator|judge|worker|respondent|ppt"
_RATER = re.compile(rf"(({_PEOPLE}|prolific) ?(p?id|no|nr|num|number|code)?|pid)")
_ONE_RATER = re.compile(rf"({_PEOPLE}|sub|pp|p|s|r) ?\d+")
_TRIAL = re.compile(
    r"(trial|block|session|list|item|word|stimulus) ?(id|no|nr|num|number|index|order)"
    r"|trial|block|session|timestamp|(.* )?rt( .*)?"
    r"|((response|reaction) ?(time|latency)|time elapsed|elapsed time)( .*)?"
)
_SD, _SE = {"sd", "std", "stdev", "stddev"}, {"se", "sem", "stderr"}
_COUNT = {"n", "raters", "participants", "ratings", "responses"}
_FILLERS = {"mean", "m", "avg", "average", "dev", "num", "number", "of", "total"}
_SUMMARIES = {"mean", "m", "avg", "average", "median", "sum", "total"}


def is_rater(column: Column) -> bool:
    """Whether it is headed as saying who answered."""
    return bool(_RATER.fullmatch(" ".join(_words(column))))


def no_properties(columns: Sequence[Column], rater: Column | None) -> list[Column]:
    """Those that are no property unless they are named. `rater` says who gave each row."""
    return [
        column
        for column in columns
        if is_rater(column)
        or _TRIAL.fullmatch(" ".join(_words(column)))
        or _is_spread(column, _SD | _SE)
        or _is_count(column)
        or (rater and _describes_raters(column, rater))
    ]


def errors_of(
    coordinates: Sequence[Column], others: Sequence[Column], codes: Collection[float]
) -> tuple[list[Column], list[Column]]:
    """Each coordinate's SD and n, or its SE and no n, if headings say which and none has a gap."""
    whole = [column for column in others if _has_no_gap(column, codes)]
    counts = [column for column in whole if _is_count(column)]
    for_all = [column for column in counts if not _subject_of(column)]
    n = _matched(coordinates, counts) or (for_all if len(for_all) == 1 else [])
    if n and (sd := _matched(coordinates, [c for c in whole if _is_spread(c, _SD)])):
        return sd, n
    return _matched(coordinates, [c for c in whole if _is_spread(c, _SE)]), []


def rater_columns(columns: Sequence[Column]) -> list[Column]:
    """Of a table with a column for each rater, those columns."""
    numbered = [c for c in columns if _ONE_RATER.fullmatch(" ".join(_words(c)))]
    if len(numbered) < 2:
        return [column for column in columns if _SUMMARIES.isdisjoint(_words(column))]
    return numbered


def refuse_raters_as_axes(coordinates: Sequence[Column]) -> None:
    """Columns such as p1, p2 and p3 are more often people than properties."""
    numbered = [c for c in coordinates if _ONE_RATER.fullmatch(" ".join(_words(c)))]
    if len(numbered) > 2 or (len(numbered) == 2 and len(_words(numbered[0])[0]) > 3):
        raise Unreadable(
            f"{first_few(numbered, most=3)} may each be one participant. If so, set "
            f"domain.rater={EACH_COLUMN}. If they are properties, name them in domain.coordinates."
        )


def refuse_raters_as_names(label: Column) -> None:
    """Participants' ids are no concepts, though subjects such as history are."""
    if is_rater(label) and all(any(map(str.isdigit, cell)) for cell in label.cells if cell):
        raise Unreadable(
            f"{label} holds participants, and no column holds the names. If each word has a "
            f"column, transpose the table and set domain.rater={EACH_COLUMN}."
        )


def _words(column: Column) -> list[str]:
    """Those of its heading, whether that is valence_sd, V.SD, SD (valence) or ValenceSD."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.heading or "").casefold()
    return re.findall(r"[^\W_]+", spaced.replace("standard deviation", "sd"))


def _subject_of(column: Column) -> set[str]:
    return set(_words(column)) - _SD - _SE - _COUNT - _FILLERS


def _matched(coordinates: Sequence[Column], columns: Sequence[Column]) -> list[Column]:
    """For each coordinate, the one column that is about it, or else none at all."""
    about = [[c for c in columns if _subject_of(c) == _subject_of(each)] for each in coordinates]
    if len(coordinates) == 1 and not about[0]:
        about = [[column for column in columns if not _subject_of(column)]]
    return [own[0] for own in about] if all(len(own) == 1 for own in about) else []


def _numbers(column: Column) -> list[float | None]:
    """Its distinct values with either decimal mark, which is enough to tell its role."""
    cells = (cell for cell in set(column.cells) if not is_missing(cell))
    return [read_number(cell.replace(",", "."), "point") for cell in cells]


def _is_spread(column: Column, marks: Collection[str]) -> bool:
    return column.kind == "number" and not set(_words(column)).isdisjoint(marks)


def _is_count(column: Column) -> bool:
    """N may also be neuroticism or nitrogen, and "ratings" the ratings themselves."""
    words = set(_words(column))
    is_headed = words & {"n", "raters"} or (words & {"num", "number"} and words & _COUNT)
    return bool(is_headed) and all(x is not None and x.is_integer() for x in _numbers(column))


def _has_no_gap(column: Column, codes: Collection[float]) -> bool:
    """A column that no setting named must not cost a row."""
    if column.kind != "number" or any(map(is_missing, set(column.cells))):
        return False
    least = 1 if _is_count(column) else 0
    return all(x is not None and x >= least and x not in codes for x in _numbers(column))


def _describes_raters(column: Column, rater: Column) -> bool:
    """Whether each rater has one value in all their rows, as for their age."""
    raters = len(set(rater.cells))
    is_one_each = len(set(zip(rater.cells, column.cells, strict=True))) == raters
    return is_one_each and 2 * raters <= len(rater.cells)
