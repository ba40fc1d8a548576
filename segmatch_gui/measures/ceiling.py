"""How well people agree among themselves: each one's labeling, scored against the others'."""

from collections.abc import Iterator
from dataclasses import astuple

import numpy as np

from ..common.progress import Progress, portion
from .boundaries import BoundaryScores, boundary_scores
from .regions import References, RegionScores, region_scores


def region_ceiling(
    refs: References, *, ignore: int | None = None, progress: Progress | None = None
) -> RegionScores:
    """The mean `region_scores` of each of two or more labelings against the rest.

    >>> region_ceiling([[[1, 1, 2, 2]], [[5, 5, 5, 5]]]).covering
    0.5
    """
    each = [
        astuple(region_scores(one, rest, ignore=ignore, progress=part))
        for one, rest, part in _leave_one_out(refs, progress)
    ]
    return RegionScores(*np.mean(each, axis=0).tolist())


def boundary_ceiling(refs: References, *, progress: Progress | None = None) -> BoundaryScores:
    """The pooled `boundary_scores` of each of two or more (H, W) labelings against the rest.

    >>> boundary_ceiling([[[1, 1, 2, 2]], [[1, 1, 2, 3]]]).precision == 2 / 3
    True
    """
    each = (boundary_scores(one, rest, progress=part) for one, rest, part in _leave_one_out(refs, progress))
    return sum(each, BoundaryScores())


def _leave_one_out(
    refs: References, progress: Progress | None
) -> Iterator[tuple[np.ndarray, list[np.ndarray], Progress | None]]:
    people = [np.asarray(ref) for ref in refs]
    if len(people) < 2:
        raise ValueError(f"Agreement among people needs at least two labelings; got {len(people)}.")
    for index, one in enumerate(people):
        rest = people[:index] + people[index + 1 :]
        yield one, rest, portion(progress, index / len(people), (index + 1) / len(people))
