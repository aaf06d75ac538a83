"""A reviewer's cheaper explanations: columns of the table, word frequency and word vectors."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np
from scipy.special import ndtri

from grounding.errors import GroundingError, require
from grounding.instruments.arrays import Features, Floats, Target
from grounding.instruments.folds import Partition
from grounding.instruments.probe import ridge_for
from grounding.instruments.sample import Sample
from grounding.instruments.stacking import stack
from grounding.models.interface import NAME, StateRequest
from grounding.models.word_vectors import WordVectors
from grounding.runs.digests import digest
from grounding.spaces.domain import Domain
from grounding.spaces.tails import find_lopsided, transformed
from grounding.text.lists import first_few
from grounding.text.sentences import note

FREQUENCY = "frequency"

_SENSE = re.compile(r"\s+\(.*\)$")
_UNDER_ANOTHER_CODE = ("no", "bs", "hr", "sr", "cmn")  # In wordfreq they are nb, sh and zh.


@dataclass(frozen=True)
class Controls:
    """The controls' values for all of a domain's items.

    Attributes:
        values: For each control, an (items, width) array, with NaN where it has no value.
        notes: On the columns that a few rows rule.
    """

    values: Mapping[str, Floats]
    notes: Sequence[str] = ()

    @classmethod
    def read(
        cls, domain: Domain, controls: Sequence[str] | str | None, language: str = "en"
    ) -> "Controls":
        """Each control is a column, "frequency" or a file. `language` is a code or a column."""
        named = [controls] if isinstance(controls, str) else controls or []
        values = {control: _read(domain, control, language) for control in named}
        notes = (_on_a_few_rows(domain, control, column) for control, column in values.items())
        return cls(values, list(filter(None, notes)))

    @property
    def titles(self) -> list[str]:
        """What a sentence calls each. A file goes by its name alone."""
        return [c if self.values[c].shape[1] == 1 else Path(c).name for c in self.values]

    @property
    def checksums(self) -> dict[str, str]:
        """What they add to the inputs in a run's identity."""
        sums = [hashlib.sha256(each.tobytes()).hexdigest() for each in self.values.values()]
        return {"controls": digest(sums)} if sums else {}

    def covered(self, concepts: Sample) -> tuple[Sample, list[str]]:
        """The concepts that have a value for every control, and notes that name the others."""
        notes, is_kept = list(self.notes), np.ones(len(concepts.names), dtype=bool)
        for control, values in self.values.items():
            is_missing = np.isnan(values[concepts.indices]).any(axis=1)
            require(not is_missing.all(), f"The control {control} has a value for no concept.")
            require(
                np.ptp(values[concepts.indices][~is_missing], axis=0).any(),
                f"The control {control} is the same for every concept, so it can explain "
                "nothing. Take it out of controls.",
            )
            if lost := [concepts.names[i] for i in np.flatnonzero(is_missing)]:
                figures = {"control": control, "names": lost, "total": len(is_kept)}
                notes.append(note("instruments.control_lacks_values", **figures))
            is_kept &= ~is_missing
        return concepts.at(np.flatnonzero(is_kept)), notes

    def left_out(self, concepts: Sample) -> dict[str, list[str]]:
        """For `run.json`: all that the domain left out, and the names that each control lacks."""
        lacking = {cause: list(names) for cause, names in concepts.domain.left_out().items()}
        for control, values in self.values.items():
            missing = np.flatnonzero(np.isnan(values[concepts.indices]).any(axis=1))
            if len(missing):
                lacking[f"no value for the control {control}"] = concepts.at(missing).names
        return lacking

    def sources(self, concepts: Sample) -> list[Floats]:
        """For covered concepts: all single numbers as one array, and then each file's vectors."""
        arrays = [values[concepts.indices] for values in self.values.values()]
        numbers = [_with_curves(array) for array in arrays if array.shape[1] == 1]
        vectors = [array for array in arrays if array.shape[1] > 1]
        return [np.hstack(numbers), *vectors] if numbers else vectors


def with_ranks(column: Floats) -> Floats:
    """A column beside its ranks, spaced evenly and as normal values are.

    A model may hold a number on another scale than its column has, such as the logarithm of a
    count, and would then add to any line through the column alone.
    """
    ranks = transformed(column[:, 0].astype(float), "rank", str) / (len(column) + 1)
    return np.column_stack([column, ranks, ndtri(ranks)])


def expected_from(sources: Sequence[Features], concepts: Sample, target: Target) -> Floats:
    """What some sources, such as spelling, predict for each concept from all the others.

    A concept's twins are left out with it. Past 2,000 concepts, spelling leaves out a fifth at
    a time. An axis of which they know nothing gets its mean throughout.
    """
    everything = Partition.without_test(len(concepts.names))
    units, axes = concepts.twins(), np.arange(target.points.shape[1])
    targets = [target] if target.is_isotropic else [Target(target.points[:, [a]]) for a in axes]
    by_source = [ridge_for(features, everything).fit_each(targets, units) for features in sources]
    by_target = zip(zip(*by_source, strict=True), targets, strict=True)
    return np.hstack([stack(fits, each).left_out for fits, each in by_target])


def _with_curves(column: Floats) -> Floats:
    """Also the squares of its ranks, for values that are high or low at both of its ends."""
    lines = with_ranks(column)
    return np.column_stack([lines, np.square(lines[:, 1] - 0.5), np.square(lines[:, 2])])


def _read(domain: Domain, control: str, language: str) -> Floats:
    names, columns = [item.label for item in domain.items], domain.item_columns
    require(
        control.casefold() not in map(str.casefold, getattr(domain, "axes", ())),
        f"The control {control} is also one of the coordinates, and cannot explain itself. "
        "Name the others in domain.coordinates.",
    )
    if control in columns:
        return columns.numbers(control, "controls")[:, None]
    if control == FREQUENCY:
        is_column = language in columns
        languages = columns.text(language, "language") if is_column else [language] * len(names)
        return _frequencies(names, languages)[:, None]
    require(
        Path(control).expanduser().is_file(),
        f"The control {control!r} is neither a column of {domain.title}, nor {FREQUENCY}, nor a "
        f"file of word vectors. The columns are: {first_few(columns.headings) or 'none'}.",
    )
    return _vectors(names, control)


def _on_a_few_rows(domain: Domain, control: str, column: Floats) -> str:
    """A note on a column's outlier or heavy tail, if it has one. A rare flag is neither."""
    rows = np.flatnonzero(~np.isnan(column[:, 0]))
    if column.shape[1] > 1 or len(np.unique(column[rows])) < 3:
        return ""
    names = [domain.items[row].label for row in rows]
    found = find_lopsided(control, column[rows, 0], names.__getitem__, False, noun="control")
    return note("instruments.lopsided_control", finding=found.sentence) if found else ""


def _frequencies(names: Sequence[str], languages: Sequence[str]) -> Floats:
    """On the Zipf scale. A sense in brackets is no part of the word.

    A phrase has none. wordfreq would give "hot dog" nearly the frequency of "dog".
    """
    try:
        from wordfreq import zipf_frequency
    except ImportError:
        raise GroundingError(
            f"controls=[{FREQUENCY}] needs wordfreq: pip install 'grounding[frequency]'."
        ) from None
    for language in sorted(set(languages)):
        require(
            _has_frequencies(language),
            f"wordfreq {version('wordfreq')} has no list for language={language}. Give a code "
            "such as en or de, or the column that holds each row's, or a column of frequencies.",
        )
    found = []
    for name, language in zip(names, languages, strict=True):
        word = _SENSE.sub("", name)
        try:
            found.append(np.nan if " " in word else zipf_frequency(word, language) or np.nan)
        except ImportError:
            raise GroundingError(
                f"Splitting {language} into words needs more: pip install 'wordfreq[cjk]'."
            ) from None
    return np.array(found)


def _has_frequencies(language: str) -> bool:
    """wordfreq itself would take the nearest list, which for Swahili is the English one."""
    from langcodes import Language
    from wordfreq import available_languages

    try:
        code = Language.get(language).language
    except ValueError:
        return False
    return code in available_languages() or code in _UNDER_ANOTHER_CODE


def _vectors(names: Sequence[str], path: str) -> Floats:
    batches = WordVectors(path=path).represent(StateRequest(tuple(names), (NAME,)))
    states = {index: state.vectors for batch in batches for index, state in batch.items()}
    known = {index: vectors[0] for index, vectors in states.items() if vectors is not None}
    require(known, f"The control {path} has a vector for none of the names.")
    found = np.full((len(names), len(next(iter(known.values())))), np.nan)
    found[list(known)] = list(known.values())
    return found
