"""How well people agree among themselves: each one's labeling, scored against the others'."""

from collections.abc import Iterator
from dataclasses import astuple

import numpy as np

from ..common.progress import Progress, portion
from .boundaries import BoundaryScores, boundary_maps, match_boundaries
from .regions import References, RegionScores, checked_references, region_scores


def region_ceiling(
    refs: References, *, ignore: int | None = None, progress: Progress | None = None
) -> RegionScores:
    """The mean `region_scores` of each of two or more labelings against the rest.

    >>> region_ceiling([[[1, 1, 2, 2]], [[5, 5, 5, 5]]]).covering
    0.5
    """
    each = [
        astuple(region_scores(one, rest, ignore=ignore, progress=part))
        for one, rest, part in _leave_one_out(_checked_people(refs), progress)
    ]
    return RegionScores(*np.mean(each, axis=0).tolist())


def boundary_ceiling(refs: References, *, progress: Progress | None = None) -> BoundaryScores:
    """The pooled `boundary_scores` of each of two or more (H, W) labelings against the rest.

    >>> boundary_ceiling([[[1, 1, 2, 2]], [[1, 1, 2, 3]]]).precision == 2 / 3
    True
    """
    maps = boundary_maps(_checked_people(refs), portion(progress, 0, 0.2))
    turns = _leave_one_out(maps, portion(progress, 0.2, 1))
    return sum((match_boundaries(*turn) for turn in turns), BoundaryScores())


def _checked_people(refs: References) -> list[np.ndarray]:
    people = list(refs)
    if len(people) < 2:
        raise ValueError(f"Agreement among people needs at least two labelings; got {len(people)}.")
    return checked_references(people[0], people)[1]


def _leave_one_out(
    people: list[np.ndarray], progress: Progress | None
) -> Iterator[tuple[np.ndarray, list[np.ndarray], Progress | None]]:
    for index, one in enumerate(people):
        rest = people[:index] + people[index + 1 :]
        yield one, rest, portion(progress, index / len(people), (index + 1) / len(people))
