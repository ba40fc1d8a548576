"""The watershed of the colour gradient, with its basins fused into a hierarchy of scales."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from ..common.images import ValueRange
from ..common.jit import borrowing_kernel
from ..common.progress import Progress, portion, report
from ..common.threads import thread_map
from .fusion import find_root, fuse
from .hierarchy import Hierarchy
from .parameters import scale_counts
from .picture import Picture, bands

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
    return _hierarchy(Picture.of(image, value_range, channels), progress)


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
    hierarchy = _hierarchy(Picture.of(image, value_range, channels), portion(progress, 0, 0.8))
    return [
        hierarchy.cut(count, portion(progress, 0.8 + 0.05 * scale, 0.85 + 0.05 * scale))
        for scale, count in enumerate(counts)
    ]


def watershed(picture: Picture, n_segments: int, progress: Progress | None) -> np.ndarray:
    """One cut of the hierarchy."""
    return _hierarchy(picture, portion(progress, 0, 0.95)).cut(n_segments, portion(progress, 0.95, 1))


def _hierarchy(picture: Picture, progress: Progress | None) -> Hierarchy:
    colours = np.empty((*picture.shape, 3), np.float32)
    relief = np.empty(picture.shape, np.float32)

    def prepare(rows: slice) -> None:
        top = max(rows.start - _MARGIN, 0)
        padded = picture.colours(slice(top, rows.stop + _MARGIN))
        colours[rows] = padded[rows.start - top : rows.stop - top]
        smooth = cv2.GaussianBlur(padded, (3, 3), 0, borderType=cv2.BORDER_REPLICATE)
        _squared_gradient(smooth, rows.start - top, relief[rows])

    thread_map(prepare, bands(picture.shape), portion(progress, 0, 0.25))
    regions, count = basins(relief, portion(progress, 0.25, 0.45))
    return fuse(regions, count, colours, EVENNESS, portion(progress, 0.45, 1))


def basins(relief: np.ndarray, progress: Progress | None = None) -> tuple[np.ndarray, int]:
    """Number the pixels from 0 by where steepest descent takes them, and count the basins.

    >>> basins(np.array([[0, 1, 5, 0, 0]], np.float32))
    (array([[0, 0, 1, 1, 1]], dtype=int32), 2)
    """
    height, width = relief.shape
    parents = np.empty(relief.size, np.int32)
    regions, count = np.empty(relief.size, np.int32), 0
    for rows in bands(relief.shape):
        regions[rows.start * width : rows.stop * width] = -1
        _descend(relief, rows.start, rows.stop, parents)
        report(progress, 0.5 * rows.stop / height)
    for rows in bands(relief.shape):
        count = _number_roots(parents, rows.start * width, rows.stop * width, regions, count)
        report(progress, 0.5 + 0.5 * rows.stop / height)
    return regions.reshape(relief.shape), count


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


@borrowing_kernel
def _descend(relief: np.ndarray, top: int, bottom: int, parents: np.ndarray) -> None:
    """Point each pixel at its lowest neighbour. Level pixels with no way down share a basin."""
    height, width = relief.shape
    heights = relief.reshape(-1)
    for row in range(top, bottom):
        for column in range(width):
            pixel = row * width + column
            up, left = pixel - width * (row > 0), pixel - (column > 0)
            lowest, level = pixel, heights[pixel]
            for other in (up, left, pixel + (column < width - 1), pixel + width * (row < height - 1)):
                lowest = other if heights[other] < level else lowest
                level = min(heights[other], level)
            parents[pixel] = lowest
            if lowest == pixel:
                for other in (up, left):
                    if heights[other] == level and heights[parents[other]] == level:
                        parents[find_root(parents, pixel)] = find_root(parents, other)


@borrowing_kernel
def _number_roots(parents: np.ndarray, start: int, stop: int, regions: np.ndarray, count: int) -> int:
    for pixel in range(start, stop):
        root = find_root(parents, pixel)
        if regions[root] < 0:
            regions[root] = count
            count += 1
        regions[pixel] = regions[root]
    return count
