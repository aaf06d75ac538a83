"""Numbers that stand for a missing value, and would pass for the most extreme ratings."""

import re
from collections.abc import Collection

import numpy as np

from grounding.runs.findings import MARGIN
from grounding.spaces.domain import Array
from grounding.spaces.files.sheet import Unreadable

# As 99, -999, 998, 888 and -1 are.
_USUAL = re.compile(r"-?(9+|9+[678]|88+|77+|666+)|-1|0")
_MOST_CODES = 3  # At one end, as 97, 98 and 99 are.
_NEIGHBOURS = 5


def refuse_codes(values: Array, subject: str, given: Collection[float] | None) -> None:
    """Stop at values that look like codes and would decide a fit. `given` is `domain.missing`.

    An empty list says that there are none. Beside other codes, only the plainest are refused.
    """
    if given is not None and not given:
        return
    for sign in (1, -1):
        for codes in _apart_at_low_end(sign * values, sign):
            is_code = np.isin(values, codes)
            is_plain = all(code <= -99 or code >= 999 for code in codes)
            if (is_plain or not given) and _would_decide(values, is_code):
                rest = values[~is_code]
                listed = ",".join(f"{code:.15g}" for code in [*(given or ()), *codes])
                raise Unreadable(
                    f"{' or '.join(f'{code:.15g}' for code in codes)} stands in {is_code.sum():,} "
                    f"of the {len(values):,} values of {subject}, while the others run from "
                    f"{rest.min():g} to {rest.max():g}. That would decide any fit. If it marks a "
                    f"gap, set domain.missing=[{listed}]. If it is real, set domain.missing=[]."
                )


def _apart_at_low_end(signed: Array, sign: int) -> list[list[float]]:
    """The lowest few values, if they look like codes and a gap parts them from the others."""
    distinct, uses = np.unique(signed, return_counts=True)
    found = []
    for count in range(min(_MOST_CODES, len(distinct) - 2), 0, -1):
        codes, rest = (sign * distinct[:count] + 0.0).tolist(), distinct[count:]
        gap, steps = rest[0] - distinct[count - 1], np.diff(rest[: _NEIGHBOURS + 1])
        are_usual = all(_USUAL.fullmatch(f"{code:.15g}") for code in codes)
        is_far, is_repeated = gap > rest[-1] - rest[0], uses[:count].sum() >= 3
        if not are_usual:  # Any whole number is a code, if it recurs far beyond a full scale.
            is_code = (
                count == 1 and codes[0].is_integer() and is_far and is_repeated and rest.size > 4
            )
        elif max(map(abs, codes)) >= 77:
            is_code = is_far or (is_repeated and gap >= 2 * steps.mean())
        else:  # A 0, a -1 or a 9 is often real, so it takes a heap of them beside a scale.
            is_code = is_repeated and rest.size > 2 and gap >= 2 * steps.mean()
        if is_code:
            found.append(codes)
    return found


def _would_decide(values: Array, is_code: np.ndarray) -> bool:
    """Whether knowing only which rows hold it gives an R² that counts as a finding."""
    return bool(np.corrcoef(values, is_code)[0, 1] ** 2 >= MARGIN)
