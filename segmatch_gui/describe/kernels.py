"""How alike two images' word histograms are. The sum of two kernels is a kernel: that is fusion."""

from collections.abc import Sequence

import numpy as np

from ..common.jit import Kernel, summing_kernel
from ..common.progress import Progress
from ..common.threads import thread_map

_BLOCK = 16  # rows that stay in the cache while the other side streams past


def chi2_distances(histograms: np.ndarray, known: np.ndarray, progress: Progress | None = None) -> np.ndarray:
    """Σ (a − b)² / (a + b) from each of (n, w) `histograms` to each of (m, w) `known`, as (n, m).

    >>> chi2_distances(np.eye(2), np.array([[1.0, 0.0]]))
    array([[0.],
           [2.]], dtype=float32)
    """
    return _all_pairs(_chi2, histograms, known, progress)


def chi2_kernel(histograms: np.ndarray, training: int, progress: Progress | None = None) -> np.ndarray:
    """exp(−χ² / mean χ²) from every histogram to the first `training`, which alone set the mean."""
    distances = chi2_distances(histograms, histograms[:training], progress)
    return np.exp(-distances / (distances[:training].mean(dtype=np.float64) or 1))


def pyramid_match_kernel(
    histograms: np.ndarray, training: int, branches: Sequence[int], progress: Progress | None = None
) -> np.ndarray:
    """The pyramid match from every histogram to the first `training`, over the codebook's tree.

    The mass that first matches at the words counts in full, and half as much for each level higher up.

    >>> pyramid_match_kernel(np.eye(4), 1, (2, 2)).ravel()
    array([1.  , 0.5 , 0.25, 0.25])
    """
    kernel, below = np.zeros((len(histograms), training)), np.float32(0)
    for height, count in enumerate([1, *reversed(branches)]):
        histograms = histograms.reshape(len(histograms), -1, count).sum(axis=2)
        matched = _all_pairs(_overlap, histograms, histograms[:training], None if height else progress)
        kernel += (matched - below) / 2**height
        below = matched  # type: ignore[assignment]
    return kernel


def _all_pairs(fill: Kernel, rows: np.ndarray, columns: np.ndarray, progress: Progress | None) -> np.ndarray:
    if rows.ndim != 2 or rows.shape[1:] != columns.shape[1:]:
        raise ValueError(f"Histograms are rows of one length; got shapes {rows.shape} and {columns.shape}.")
    rows, columns = (np.ascontiguousarray(side, np.float32) for side in (rows, columns))
    result = np.empty((len(rows), len(columns)), np.float32)
    blocks = [slice(start, start + _BLOCK) for start in range(0, len(rows), _BLOCK)]
    thread_map(lambda block: fill(rows[block], columns, result[block]), blocks, progress)
    return result


@summing_kernel
def _chi2(rows: np.ndarray, columns: np.ndarray, result: np.ndarray) -> None:
    for j in range(len(columns)):
        for i in range(len(rows)):
            total = np.float32(0)
            for word in range(rows.shape[1]):
                a, b = rows[i, word], columns[j, word]
                total += (a - b) * (a - b) / (a + b + np.float32(1e-30))
            result[i, j] = total


@summing_kernel
def _overlap(rows: np.ndarray, columns: np.ndarray, result: np.ndarray) -> None:
    for j in range(len(columns)):
        for i in range(len(rows)):
            total = np.float32(0)
            for word in range(rows.shape[1]):
                total += min(rows[i, word], columns[j, word])
            result[i, j] = total
