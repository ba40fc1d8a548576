"""Many quick segmentations of one image: watersheds from random seeds, at several scales."""

from itertools import pairwise

import numpy as np

from ..common.jit import kernel
from ..common.progress import Progress
from ..common.threads import thread_map
from .neighbourhood import Disc

SEGMENT_AREAS = (50, 100, 200, 400, 800, 1600)
"""The pixels to a seed, in each segmentation."""

_DEPTHS = 1024
_DRY, _OUTSIDE = -1, -2
_SLAB_PIXELS = 2**18


def painted_watershed(
    colours: np.ndarray, relief: np.ndarray, area: int, progress: Progress | None = None
) -> np.ndarray:
    """The (C, ...) `colours`, averaged within each segment of a `random_watershed` of `relief`."""
    # A flood jumps about, so a large image is done in slabs that fit the cache. Their seams differ by scale.
    random = np.random.default_rng(area)
    rows = max(_SLAB_PIXELS // relief[0].size, round(2 * area ** (1 / relief.ndim)))
    seams = range(rows + random.integers(rows), len(relief), rows)
    painted = np.empty(colours.shape, np.float32)

    def paint(slab: slice) -> None:
        labels = random_watershed(relief[slab], area, seed=area + slab.start).astype(np.intp)
        sizes = np.bincount(labels.ravel())
        for plane, out in zip(colours, painted, strict=True):
            out[slab] = (np.bincount(labels.ravel(), plane[slab].ravel()) / sizes)[labels]

    thread_map(paint, [slice(*ends) for ends in pairwise([0, *seams, len(relief)])], progress)
    return painted


def random_watershed(relief: np.ndarray, area: int, seed: int) -> np.ndarray:
    """Labels from 0, flooded from one random pixel in every `area`, and from at least eight."""
    grid, count = Disc(relief.shape, 1), min(max(relief.size // area, 8), relief.size)
    depths = grid.spread(np.sqrt(relief / max(relief.max(), 1e-6)) * (_DEPTHS - 1), np.int16)
    sources = grid.slot_of(np.random.default_rng(seed).choice(relief.size, count, replace=False))
    labels = grid.spread(np.broadcast_to(_DRY, relief.shape), np.int32, _OUTSIDE)
    labels[sources] = np.arange(count)
    _flood(labels, depths, grid.graph.steps, sources)
    return grid.pixels(labels)


@kernel
def _flood(labels: np.ndarray, depths: np.ndarray, steps: np.ndarray, sources: np.ndarray) -> None:
    """Let the lowest waiting pixel pass its label on to its dry neighbours, until none waits."""
    # A queue for each depth: its first and last slot, and each slot's successor. Slot 0 is none.
    ends, following = np.zeros((_DEPTHS, 2), np.int32), np.zeros(len(labels), np.int32)
    ends[0, 0], ends[0, 1], depth = sources[0], sources[-1], 0
    for index in range(1, len(sources)):
        following[sources[index - 1]] = sources[index]
    while depth < _DEPTHS:
        slot = ends[depth, 0]
        if not slot:
            depth += 1
            continue
        ends[depth, 0] = following[slot]
        for step in steps:
            other = slot + step
            if labels[other] == _DRY:
                labels[other], due = labels[slot], depths[other]
                if ends[due, 0]:
                    following[ends[due, 1]] = other
                else:
                    ends[due, 0] = other
                ends[due, 1], depth = other, min(depth, due)
