"""The geometry of a labeling: each segment's ellipse, and which segments touch."""

from dataclasses import dataclass

import numpy as np

from ..common.borders import adjacent_pairs
from ..common.jit import kernel
from ..common.numbering import number_segments

MAX_SEGMENTS = 2**19


@dataclass(frozen=True)
class Segments:
    """Segments numbered from 0 in order of first appearance, so that label values play no part."""

    numbers: np.ndarray
    """(H, W): each pixel's segment."""
    values: np.ndarray
    """(s,): each segment's label."""
    areas: np.ndarray
    """(s,), in pixels."""
    centres: np.ndarray
    """(s, 2): row and column."""
    eigenvalues: np.ndarray
    """(s, 2): the variance along the long and the short axis, with each pixel a unit square."""
    tilts: np.ndarray
    """(s,): the long axis's angle in turns, clockwise from rightwards, between -1/4 and 1/4."""
    neighbours: np.ndarray
    """(n, 2): the 4-adjacent segments, the lower number first, sorted."""


def measure_segments(labels: np.ndarray) -> Segments:
    """The geometry of 2D `checked_labels`."""
    numbers, firsts = number_segments(labels)
    count = len(firsts)
    if count > MAX_SEGMENTS:
        raise ValueError(f"The labeling has {count:,} segments; descriptors take up to {MAX_SEGMENTS:,}.")
    sums = _moments(numbers, count)
    row, column, rows, mixed, columns = (sums[:, 1:] / sums[:, :1]).T
    rows, mixed, columns = rows - row**2, mixed - row * column, columns - column**2
    middle, spread = (rows + columns) / 2 + 1 / 12, np.hypot((columns - rows) / 2, mixed)
    pairs = adjacent_pairs(numbers).astype(np.int64)
    return Segments(
        numbers=numbers,
        values=labels.reshape(-1)[firsts],
        areas=sums[:, 0],
        centres=np.column_stack([row, column]),
        eigenvalues=np.column_stack([middle + spread, np.maximum(middle - spread, 1 / 12)]),
        tilts=np.arctan2(2 * mixed, columns - rows) / (4 * np.pi),
        neighbours=pairs[np.lexsort(pairs.T[::-1])],
    )


@kernel
def _moments(numbers: np.ndarray, count: int) -> np.ndarray:
    """Each segment's sums of 1, y, x, y², xy and x², taken a horizontal run at a time."""
    sums = np.zeros((count, 6))
    for y, line in enumerate(numbers):
        start = 0
        for stop in range(1, len(line) + 1):
            if stop == len(line) or line[stop] != line[start]:
                length, x = float(stop - start), (start + stop - 1) / 2
                for index, term in enumerate((1.0, float(y), x, float(y * y), x * y, x * x)):
                    sums[line[start], index] += length * term
                sums[line[start], 5] += length * (length * length - 1) / 12
                start = stop
    return sums
