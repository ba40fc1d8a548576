"""The watershed of the colour gradient, with its basins fused into a hierarchy of scales."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from ..common.images import ValueRange
from ..common.jit import borrowing_kernel
from ..common.progress import Progress, portion
from ..common.threads import thread_map
from .colours import bands, colours_of
from .fusion import fuse
from .hierarchy import Hierarchy
from .parameters import scale_counts
from .pieces import basins

EVENNESS = 12.0
_MARGIN = 2  # rows that the blur and the gradient reach


def watershed_hierarchy(
    image: ArrayLike,
    *,
    value_range: ValueRange | None = None,
    channels: bool | None = None,
    progress: Progress | None = None,
) -> Hierarchy:
    """The watershed of an (H, W) or (H, W, C) image at every scale; `cut` gives any one almost for free.

    >>> watershed_hierarchy([[0, 0, 0, 0, 9, 9, 9, 9]]).cut(2)
    array([[1, 1, 1, 1, 2, 2, 2, 2]], dtype=int32)
    """
    colours = colours_of(image, value_range, channels, portion(progress, 0, 0.15))
    return basin_hierarchy(colours, portion(progress, 0.15, 1))


def watershed_scales(
    image: ArrayLike,
    n_segments: int = 600,
    *,
    value_range: ValueRange | None = None,
    channels: bool | None = None,
    progress: Progress | None = None,
) -> list[np.ndarray]:
    """Four nested (H, W) labelings, from `n_segments` down by a factor of 1.6 each.

    >>> noise = np.random.default_rng(0).random((60, 60))
    >>> [int(labels.max()) for labels in watershed_scales(noise, 100)]
    [100, 62, 39, 24]
    """
    counts = scale_counts(n_segments)
    hierarchy = watershed_hierarchy(
        image, value_range=value_range, channels=channels, progress=portion(progress, 0, 0.8)
    )
    return [
        hierarchy.cut(count, portion(progress, 0.8 + 0.05 * scale, 0.85 + 0.05 * scale))
        for scale, count in enumerate(counts)
    ]


def segment(colours: np.ndarray, n_segments: int, progress: Progress | None) -> np.ndarray:
    """One cut of the hierarchy."""
    return basin_hierarchy(colours, portion(progress, 0, 0.95)).cut(n_segments, portion(progress, 0.95, 1))


def basin_hierarchy(colours: np.ndarray, progress: Progress | None = None) -> Hierarchy:
    """`watershed_hierarchy` of (H, W, 3) colours."""
    regions, count = basins(
        squared_gradient(colours, portion(progress, 0, 0.15)), portion(progress, 0.15, 0.35)
    )
    return fuse(regions, count, colours, EVENNESS, progress=portion(progress, 0.35, 1))


def squared_gradient(colours: np.ndarray, progress: Progress | None = None) -> np.ndarray:
    """(H, W): the squared change of the lightly blurred colours across two pixels."""
    relief = np.empty(colours.shape[:2], np.float32)

    def fill(rows: slice) -> None:
        top = max(rows.start - _MARGIN, 0)
        smooth = cv2.GaussianBlur(
            colours[top : rows.stop + _MARGIN], (3, 3), 0, borderType=cv2.BORDER_REPLICATE
        )
        _squared_gradient(smooth, rows.start - top, relief[rows])

    thread_map(fill, bands(colours.shape), progress)
    return relief


@borrowing_kernel
def _squared_gradient(colours: np.ndarray, top: int, relief: np.ndarray) -> None:
    height, width = colours.shape[:2]
    for row in range(top, top + len(relief)):
        above, below = max(row - 1, 0), min(row + 1, height - 1)
        for column in range(width):
            left, right = max(column - 1, 0), min(column + 1, width - 1)
            total = np.float32(0)
            for channel in range(3):
                down = colours[below, column, channel] - colours[above, column, channel]
                across = colours[row, right, channel] - colours[row, left, channel]
                total += down * down + across * across
            relief[row - top, column] = total
