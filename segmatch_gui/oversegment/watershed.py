"""The watershed of the colour gradient, with its basins fused into a hierarchy of scales."""

import math

import cv2
import numpy as np
from numpy.typing import ArrayLike

from ..common.bands import bands
from ..common.images import ValueRange
from ..common.jit import borrowing_kernel
from ..common.progress import Progress, portion
from ..common.threads import thread_map
from .colours import colours_of
from .fusion import fuse
from .hierarchy import Hierarchy
from .parameters import MAX_SEGMENTS, scale_counts
from .pieces import basins

EVENNESS = 12.0
MOST_UNTILED_PIXELS = 2**19
TILE_SIDE = 384
_LEAST_TILED_AREA = 32  # the mean area of the regions that tiles hand on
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
    relief = squared_gradient(colours, portion(progress, 0, 0.1))
    if relief.size <= MOST_UNTILED_PIXELS:
        regions, count = basins(relief, portion(progress, 0.1, 0.3))
        return fuse(regions, count, colours, EVENNESS, progress=portion(progress, 0.3, 1))
    regions, count = _fused_in_tiles(relief, colours, portion(progress, 0.1, 0.8))
    return fuse(regions, count, colours, EVENNESS, progress=portion(progress, 0.8, 1))


def _fused_in_tiles(
    relief: np.ndarray, colours: np.ndarray, progress: Progress | None
) -> tuple[np.ndarray, int]:
    """Make the joins that every cut has in tiles, which fit the cache and can share the cores."""
    height = min(len(relief), TILE_SIDE)
    width = TILE_SIDE**2 // height
    tiles = [
        np.s_[top : top + height, left : left + width]
        for top in range(0, relief.shape[0], height)
        for left in range(0, relief.shape[1], width)
    ]
    regions = np.empty(relief.shape, np.int32)
    area = max(relief.size / MAX_SEGMENTS, _LEAST_TILED_AREA)

    def fill(tile: tuple[slice, slice]) -> int:
        hierarchy = fuse(*basins(relief[tile].copy()), colours[tile].copy(), EVENNESS)
        count = min(math.ceil(relief[tile].size / area), hierarchy.finest_count)
        regions[tile] = hierarchy.cut(count)
        return count

    total = 0
    for tile, count in zip(tiles, thread_map(fill, tiles, progress), strict=True):
        regions[tile] += total - 1
        total += count
    if len(seams := _flat_seams(relief, regions, height, width)):
        from scipy import sparse

        links = sparse.coo_array((np.ones(len(seams)), seams.T), (total, total))
        total, joined = sparse.csgraph.connected_components(links, directed=False)
        thread_map(
            lambda rows: np.copyto(regions[rows], joined[regions[rows]]),
            bands(relief.shape),
            portion(progress, 1, 1),
        )
    return regions, total


def _flat_seams(relief: np.ndarray, regions: np.ndarray, height: int, width: int) -> np.ndarray:
    """(n, 2): the regions that meet where a tile's border crosses a perfectly flat area."""
    pairs = []
    for before, after in (
        (np.s_[height - 1 : -1 : height], np.s_[height::height]),
        (np.s_[:, width - 1 : -1 : width], np.s_[:, width::width]),
    ):
        flat = (relief[before] == 0) & (relief[after] == 0)
        pairs.append(np.column_stack([regions[before][flat], regions[after][flat]]))
    return np.concatenate(pairs)


def squared_gradient(colours: np.ndarray, progress: Progress | None = None) -> np.ndarray:
    """(H, W): the squared change of the lightly blurred colours across two pixels."""
    relief = np.empty(colours.shape[:2], np.float32)

    def fill(rows: slice) -> None:
        top = max(rows.start - _MARGIN, 0)
        smooth = cv2.GaussianBlur(
            colours[top : rows.stop + _MARGIN], (3, 3), 0, borderType=cv2.BORDER_REPLICATE
        )
        _squared_gradient(smooth, rows.start - top, relief[rows])

    thread_map(fill, bands(colours.shape[:2]), progress)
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
