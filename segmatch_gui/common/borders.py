"""Where the regions of a labeling touch."""

import numpy as np

from .numbering import number_segments


def cracks(regions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The flat indices of the two pixels of each adjacent pair in different regions.

    >>> cracks(np.array([[0, 1], [0, 0]]))
    (array([0, 1]), array([1, 3]))
    """
    width, flat = regions.shape[1], regions.reshape(-1)
    across = np.flatnonzero(flat[:-1] != flat[1:])
    across = across[(across + 1) % width > 0]
    down = np.flatnonzero(flat[:-width] != flat[width:])
    return np.concatenate([across, down]), np.concatenate([across + 1, down + width])


def distinct_pairs(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The (n, 2) distinct unordered pairs, lower number first, and which of them each given pair is.

    >>> pairs, which = distinct_pairs(np.array([4, 1, 1]), np.array([1, 2, 4]))
    >>> pairs.tolist(), which.tolist()
    ([[1, 4], [1, 2]], [0, 1, 0])
    """
    low, high = np.minimum(first, second), np.maximum(first, second)
    which, examples = number_segments(low.astype(np.int64) << 32 | high)
    return np.stack([low[examples], high[examples]], axis=1).astype(np.int32), which


def adjacent_pairs(regions: np.ndarray) -> np.ndarray:
    """The (n, 2) pairs of regions that touch."""
    first, second = cracks(regions)
    flat = regions.reshape(-1)
    return distinct_pairs(flat[first], flat[second])[0]
