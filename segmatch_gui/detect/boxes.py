"""From a map of scores to boxes, each a row (top, left, height, width, ...)."""

import cv2
import numpy as np

from ..common.jit import kernel


def peaks(scores: np.ndarray) -> np.ndarray:
    """The (n, 2) places in a 2D map that none of their eight neighbours exceeds."""
    return np.argwhere(scores >= cv2.dilate(scores, np.ones((3, 3), np.uint8)))


def suppress(boxes: np.ndarray, overlap: float, limit: int) -> np.ndarray:
    """The best boxes first, without any that shares more than `overlap` of the smaller with a better one.

    >>> suppress(np.array([[0, 0, 4, 4, 1.0], [0, 1, 4, 4, 2.0], [0, 9, 4, 4, 0.5]]), 0.3, 10)[:, 4]
    array([2. , 0.5])
    """
    ranked = boxes[np.argsort(-boxes[:, 4], kind="stable")]
    # In cells as large as the largest box, a box can meet only those of its own cell and the eight around.
    cells = ((ranked[:, :2] - ranked[:, :2].min(axis=0)) / ranked[:, 2:4].max(axis=0)).astype(np.int32) + 1
    return ranked[_survivors(ranked, cells, overlap, limit)]


def overlaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The (len(first), len(second)) intersections over unions."""
    a, b = first[:, None], second[None]
    ends = np.minimum(a[..., :2] + a[..., 2:4], b[..., :2] + b[..., 2:4])
    shared = (ends - np.maximum(a[..., :2], b[..., :2])).clip(0).prod(axis=-1)
    return shared / (a[..., 2] * a[..., 3] + b[..., 2] * b[..., 3] - shared)


@kernel
def _survivors(ranked: np.ndarray, cells: np.ndarray, overlap: float, limit: int) -> np.ndarray:
    kept, count = np.empty(limit, np.int64), 0
    # The boxes kept in each cell form a chain, from the latest to the one before it.
    latest, before = np.full((cells[:, 0].max() + 2, cells[:, 1].max() + 2), -1), np.empty(limit, np.int64)
    for index in range(len(ranked)):
        row, column, covered = cells[index, 0], cells[index, 1], False
        for cell in range(9):
            better = latest[row + cell // 3 - 1, column + cell % 3 - 1]
            while better >= 0 and not covered:
                covered = _shared(ranked[index], ranked[kept[better]]) > overlap
                better = before[better]
        if not covered:
            kept[count], before[count], latest[row, column] = index, latest[row, column], count
            count += 1
            if count == limit:
                break
    return kept[:count]


@kernel
def _shared(a: np.ndarray, b: np.ndarray) -> float:
    height = min(a[0] + a[2], b[0] + b[2]) - max(a[0], b[0])
    width = min(a[1] + a[3], b[1] + b[3]) - max(a[1], b[1])
    return max(height, 0) * max(width, 0) / min(a[2] * a[3], b[2] * b[3])
