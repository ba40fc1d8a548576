"""Convert between layers' units. napari does so for its camera and cursor, but not in `data_to_world`."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from napari.components import Dims
from napari.layers import Layer

Units = Sequence[Any] | None
"""A pint unit for each axis. The viewer has None where its layers' units have nothing in common."""


def unit_ratios(old: Units, new: Units, count: int) -> np.ndarray:
    """What to multiply the last `count` coordinates by, to go from `old` units to `new` ones."""
    ratios = np.ones(count)
    if old and new:
        for axis in range(-min(count, len(old), len(new)), 0):
            ratios[axis] = _ratio(old[axis], new[axis])
    return ratios


def point_on_screen(dims: Dims, units: Units, position: Sequence[float] | None = None) -> list[float]:
    """A position in the viewer, by default its sliders', in the world of a layer that has these units."""
    position = dims.point if position is None else position
    return list(unit_ratios(dims.units, units, len(position)) * position)


def world_points(layer: Layer, points: np.ndarray, dims: Dims, units: Units) -> np.ndarray:
    """Where a layer's points are drawn, in the world coordinates of another layer that has these units."""
    world = np.array([layer.data_to_world(point) for point in points])
    count = world.shape[1]
    return world * unit_ratios(layer.units, dims.units, count) * unit_ratios(dims.units, units, count)


@cache
def _ratio(old: Any, new: Any) -> float:
    return float((1 * old).m_as(new)) if old.is_compatible_with(new) else 1.0
