"""Convert between layers' units. napari does so for its camera and cursor, but not in `data_to_world`."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

Units = Sequence[Any] | None
"""A pint unit for each axis. The viewer has None where its layers' units have nothing in common."""


def unit_ratios(old: Units, new: Units, count: int) -> np.ndarray:
    """What to multiply the last `count` coordinates by, to go from `old` units to `new` ones."""
    ratios = np.ones(count)
    if old and new:
        for axis in range(-min(count, len(old), len(new)), 0):
            ratios[axis] = _ratio(old[axis], new[axis])
    return ratios


@cache
def _ratio(old: Any, new: Any) -> float:
    return float((1 * old).m_as(new)) if old.is_compatible_with(new) else 1.0
