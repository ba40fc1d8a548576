"""How the segments of two labelings overlap."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..common.labels import check_same_shape, checked_labels
from ..common.numbering import number_segments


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
    _run_cells: np.ndarray
    _run_lengths: np.ndarray

    @property
    def cell_of_pixel(self) -> np.ndarray:
        """Each pixel's cell, in the labelings' shape; -1 where the pixel is ignored."""
        return self._run_cells.repeat(self._run_lengths).reshape(self._shape)


def contingency(a: ArrayLike, b: ArrayLike, ignore: int | None = None) -> Contingency:
    """Count the pixels of each pair of labels, leaving out those where either side has the label `ignore`.

    >>> table = contingency([5, 5, 5, 8], [1, 1, 2, 2])
    >>> table.rows.tolist(), table.columns.tolist(), table.counts.tolist()
    ([0, 0, 1], [0, 1, 1], [2, 1, 1])
    """
    first, second = checked_labels(a, "The first labeling"), checked_labels(b, "The second labeling")
    check_same_shape(first.shape, second.shape, "The two labelings")
    # Labelings are mostly long runs, so everything after this one pass works on runs, not pixels.
    changes = _changes(first.reshape(-1)) | _changes(second.reshape(-1))
    starts = np.flatnonzero(changes)
    lengths = np.diff(starts, append=first.size)
    run_a, run_b = first.reshape(-1)[starts], second.reshape(-1)[starts]
    kept = slice(None) if ignore is None else (run_a != ignore) & (run_b != ignore)
    run_a, run_b, areas = run_a[kept], run_b[kept], lengths[kept]
    if not len(areas):
        raise ValueError(f"No pixel is left to compare: each has the ignored label {ignore} on one side.")

    (rows, first_a), (columns, first_b) = number_segments(run_a), number_segments(run_b)
    cells, first_run = number_segments(rows.astype(np.int64) * len(first_b) + columns)
    run_cells = np.full(len(starts), -1, np.int32)
    run_cells[kept] = cells
    rows, columns, counts = rows[first_run], columns[first_run], _totals(cells, areas)
    return Contingency(
        rows,
        columns,
        counts,
        _totals(rows, counts),
        _totals(columns, counts),
        run_a[first_a],
        run_b[first_b],
        first.shape,
        run_cells,
        lengths,
    )


def _changes(values: np.ndarray) -> np.ndarray:
    changes = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=changes[1:])
    return changes


def _totals(groups: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    return np.bincount(groups, amounts).astype(np.int64)
