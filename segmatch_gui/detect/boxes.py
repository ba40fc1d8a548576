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
    return ranked[_survivors(ranked, overlap, limit)]


def overlaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The (len(first), len(second)) intersections over unions."""
    a, b = first[:, None], second[None]
    sides = np.minimum(a[..., :2] + a[..., 2:4], b[..., :2] + b[..., 2:4]) - np.maximum(
        a[..., :2], b[..., :2]
    )
    shared = sides.clip(0).prod(axis=-1)
    return shared / (a[..., 2] * a[..., 3] + b[..., 2] * b[..., 3] - shared)


@kernel
def _survivors(ranked: np.ndarray, overlap: float, limit: int) -> np.ndarray:
    kept, count = np.empty(limit, np.int64), 0
    for index in range(len(ranked)):
        for better in kept[:count]:
            if _shared(ranked[index], ranked[better]) > overlap:
                break
        else:
            kept[count] = index
            count += 1
            if count == limit:
                break
    return kept[:count]


@kernel
def _shared(a: np.ndarray, b: np.ndarray) -> float:
    height = min(a[0] + a[2], b[0] + b[2]) - max(a[0], b[0])
    width = min(a[1] + a[3], b[1] + b[3]) - max(a[1], b[1])
    return max(height, 0) * max(width, 0) / min(a[2] * a[3], b[2] * b[3])
