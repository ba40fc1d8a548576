"""Number the connected pieces of an image: the basins of a relief, or the runs of equal labels."""

from collections.abc import Callable

import numpy as np

from ..common.bands import bands
from ..common.forest import find_root
from ..common.jit import borrowing_kernel
from ..common.progress import Progress, report


def basins(relief: np.ndarray, progress: Progress | None = None) -> tuple[np.ndarray, int]:
    """Number the pixels from 0 by where steepest descent takes them, and count the basins.

    >>> basins(np.array([[0, 1, 5, 0, 0]], np.float32))
    (array([[0, 0, 1, 1, 1]], dtype=int32), 2)
    """
    return _trees(_descend, relief, progress)


def components(labels: np.ndarray, progress: Progress | None = None) -> tuple[np.ndarray, int]:
    """Number the 4-connected pieces of equal labels from 0, and count them.

    Unlike `skimage.measure.label`, this can be cancelled on a large image.

    >>> components(np.array([[7, 7, 0, 7]]))
    (array([[0, 0, 1, 2]], dtype=int32), 3)
    """
    return _trees(_link_equal, np.ascontiguousarray(labels, np.int32), progress)


def _trees(
    link: Callable[..., None], values: np.ndarray, progress: Progress | None
) -> tuple[np.ndarray, int]:
    """Let `link` give each pixel a parent, and number the trees in order of first appearance."""
    height, width = values.shape
    parents = np.empty(values.size, np.int32)
    numbers, count = np.empty(values.shape, np.int32), 0
    for rows in bands(values.shape):
        numbers[rows] = -1
        link(values, rows.start, rows.stop, parents)
        report(progress, 0.5 * rows.stop / height)
    for rows in bands(values.shape):
        count = _number_roots(parents, rows.start * width, rows.stop * width, numbers.reshape(-1), count)
        report(progress, 0.5 + 0.5 * rows.stop / height)
    return numbers, count


@borrowing_kernel
def _link_equal(labels: np.ndarray, top: int, bottom: int, parents: np.ndarray) -> None:
    width = labels.shape[1]
    for row in range(top, bottom):
        for column in range(width):
            pixel, label = row * width + column, labels[row, column]
            parents[pixel] = parents[pixel - 1] if column > 0 and labels[row, column - 1] == label else pixel
            if row > 0 and labels[row - 1, column] == label:
                mine, theirs = find_root(parents, pixel), find_root(parents, pixel - width)
                parents[max(mine, theirs)] = min(mine, theirs)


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
