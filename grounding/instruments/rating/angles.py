"""The axes that cannot be rated, since they go round and have no two ends."""

import numpy as np

from grounding.spaces.domain import Domain
from grounding.spaces.points import PointDomain

IS_AN_ANGLE = "ratings.notes.angle"


def angles(domain: Domain | None) -> dict[str, str]:
    """A sphere's longitude or a circle's angle, with the id of the sentence that gives the reason.

    Values within half a turn, such as one country's longitudes, lie in order on a line.
    """
    if not isinstance(domain, PointDomain) or domain.geometry not in ("sphere", "circle"):
        return {}
    half_turn = 180.0 if domain.geometry == "sphere" else domain.diameter
    values = [item.world[-1] for item in domain.items]
    return {domain.axes[-1]: IS_AN_ANGLE} if np.ptp(values) > half_turn else {}
