"""The questions that a scorecard could not ask, kept in `OUT/refused/` for the page."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from grounding.runs.digests import digest
from grounding.runs.files import to_json, write_atomically

CANNOT_BE_ASKED, TOO_LITTLE_DATA, NOT_RUN = "cannot be asked", "too little data", "not run"


class Refusal(NamedTuple):
    """A question that was refused, or whose job failed.

    Attributes:
        beside: The folder of a run of the same model and space, in whose rows it stands.
        mark: What its cells say.
    """

    question: str
    beside: str
    mark: str
    reason: str

    def keep(self, out: Path) -> None:
        """Store it, in place of an earlier refusal of the same question."""
        name = digest([self.question, self.beside])[:16]
        write_atomically(out / "refused" / f"{name}.json", to_json(self._asdict()))


def kept_refusals(out: Path) -> list[Refusal]:
    """Those that are stored under `out`."""
    refusals = []
    for path in sorted(out.glob("refused/*.json")):
        with suppress(ValueError, TypeError):  # A damaged one only leaves its cells "not run".
            refusals.append(Refusal(**json.loads(path.read_bytes())))
    return refusals
