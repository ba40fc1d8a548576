"""From a place in the image to a pair, and back."""

import numpy as np
from numpy.typing import ArrayLike

from .pairs import PairDescriptors


def pair_at(descriptors: PairDescriptors, point: ArrayLike) -> int:
    """The row of the pair whose boundary is nearest to a (row, column) point; for V0, of its segment.

    >>> from segmatch_gui import pair_descriptors
    >>> d = pair_descriptors(np.eye(1, 7), [[1, 2, 2, 2, 2, 2, 3]])
    >>> d.pairs[pair_at(d, (0, 4))]
    array([2, 3])
    """
    if not len(descriptors):
        raise ValueError("The labeling is a single segment, so it has no pairs.")
    if np.shape(point) != (2,) or not np.isfinite(point).all():
        raise ValueError(f"A point is a finite row and column; got {point!r}.")
    numbers = descriptors.segments.numbers
    place = np.clip(point, 0, np.subtract(numbers.shape, 1))
    own = numbers[tuple(np.rint(place).astype(int))]
    if descriptors.members.shape[1] == 1:
        return int(own)
    both = sorted([own, _nearest_other(numbers, place, own)])
    return int((descriptors.segments.neighbours == both).all(axis=1).argmax())


def _nearest_other(numbers: np.ndarray, place: np.ndarray, own: int) -> int:
    """It touches `own`: otherwise the pixel one step back towards `place` would be nearer still."""
    reach = 8
    while True:
        low, high = np.maximum(place - reach, 0).astype(int), (place + reach + 2).astype(int)
        others = np.argwhere(numbers[low[0] : high[0], low[1] : high[1]] != own) + low
        distances = np.linalg.norm(others - place, axis=1)
        if (distances <= reach).any():
            # Of equally near pixels, the one nearest to the pixel under `place` is sure to touch.
            ties = np.abs(others - np.rint(place)).sum(axis=1)
            return numbers[tuple(others[np.lexsort((ties, distances))[0]])]
        reach *= 2


def point_of(descriptors: PairDescriptors, row: int) -> np.ndarray:
    """A point for which `pair_at` gives this row: on the common boundary or, for V0, in the segment."""
    numbers, members = descriptors.segments.numbers, descriptors.members[row]
    inside = np.argwhere(numbers == members[0])
    if len(members) == 1:
        return inside[np.linalg.norm(inside - descriptors.segments.centres[members[0]], axis=1).argmin()]
    steps = np.array([(0, 1), (1, 0), (0, -1), (-1, 0)])
    beside = np.clip(inside[:, None] + steps, 0, np.subtract(numbers.shape, 1))
    crossings = np.argwhere(numbers[beside[..., 0], beside[..., 1]] == members[1])
    pixel, step = crossings[len(crossings) // 2]
    return inside[pixel] + 0.4 * steps[step]
