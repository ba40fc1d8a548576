"""How the segments of two labelings overlap."""

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..common.bands import bands
from ..common.labels import check_same_shape, checked_labels
from ..common.numbering import number_segments
from ..common.threads import thread_map


class _Band(NamedTuple):
    """The distinct pairs of labels in a stretch of pixels that fits the cache, and its runs of each."""

    labels_a: np.ndarray
    labels_b: np.ndarray
    areas: np.ndarray
    pixels: slice
    run_pairs: np.ndarray
    run_lengths: np.ndarray


@dataclass(frozen=True, eq=False)
class Contingency:
    """The cells of a contingency table that are not empty. Rows are A's segments, columns are B's."""

    rows: np.ndarray
    columns: np.ndarray
    counts: np.ndarray
    sizes_a: np.ndarray  # the area of each row's segment
    sizes_b: np.ndarray
    values_a: np.ndarray  # the label of each row's segment
    values_b: np.ndarray
    _shape: tuple[int, ...]
    _bands: list[_Band]
    _cells: np.ndarray  # the cell of each of the bands' pairs, or -1

    @property
    def cell_of_pixel(self) -> np.ndarray:
        """Each pixel's cell, in the labelings' shape; -1 where the pixel is ignored."""
        flat = np.empty(math.prod(self._shape), np.int32)
        offsets = np.cumsum([0, *(len(band.areas) for band in self._bands)])

        def fill(index: int) -> None:
            band = self._bands[index]
            flat[band.pixels] = self._cells[offsets[index] :].take(band.run_pairs).repeat(band.run_lengths)

        thread_map(fill, range(len(self._bands)))
        return flat.reshape(self._shape)


def contingency(a: ArrayLike, b: ArrayLike, ignore: int | None = None) -> Contingency:
    """Count the pixels of each pair of labels, leaving out those where either side has the label `ignore`.

    >>> table = contingency([5, 5, 5, 8], [1, 1, 2, 2])
    >>> table.rows.tolist(), table.columns.tolist(), table.counts.tolist()
    ([0, 0, 1], [0, 1, 1], [2, 1, 1])
    """
    first, second = checked_labels(a, "The first labeling"), checked_labels(b, "The second labeling")
    check_same_shape(first.shape, second.shape, "The two labelings")
    parts = thread_map(partial(_band, first.reshape(-1), second.reshape(-1)), bands((first.size,)))
    labels_a, labels_b, areas = map(np.concatenate, zip(*(part[:3] for part in parts), strict=True))
    kept = slice(None) if ignore is None else (labels_a != ignore) & (labels_b != ignore)
    all_cells = np.full(len(areas), -1, np.int32)
    labels_a, labels_b, areas = labels_a[kept], labels_b[kept], areas[kept]
    if not len(areas):
        raise ValueError(f"No pixel is left to compare: each has the ignored label {ignore} on one side.")

    cells, firsts = _number_pairs(labels_a, labels_b)
    all_cells[kept], counts = cells, _totals(cells, areas)
    (rows, first_a), (columns, first_b) = number_segments(labels_a[firsts]), number_segments(labels_b[firsts])
    return Contingency(
        rows,
        columns,
        counts,
        _totals(rows, counts),
        _totals(columns, counts),
        labels_a[firsts[first_a]],
        labels_b[firsts[first_b]],
        first.shape,
        parts,
        all_cells,
    )


def _band(first: np.ndarray, second: np.ndarray, pixels: slice) -> _Band:
    first, second = first[pixels], second[pixels]
    # Labelings are mostly long runs, so everything after this one pass works on runs, not pixels.
    starts = np.flatnonzero(_changes(first) | _changes(second))
    lengths, run_a, run_b = np.diff(starts, append=len(first)).astype(np.int32), first[starts], second[starts]
    pairs, firsts = _number_pairs(run_a, run_b)
    return _Band(run_a[firsts], run_b[firsts], _totals(pairs, lengths), pixels, pairs, lengths)


def _number_pairs(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`number_segments` of the pairs of labels, which are packed into one word."""
    high, low = (
        side.view(f"u{side.itemsize}") if side.itemsize <= 4 else number_segments(side)[0].view(np.uint32)
        for side in (first, second)
    )
    words = np.left_shift(high, 32, dtype=np.uint64)
    words |= low
    return number_segments(words)


def _changes(values: np.ndarray) -> np.ndarray:
    changes = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=changes[1:])
    return changes


def _totals(groups: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    return np.bincount(groups, amounts).astype(np.int64)
