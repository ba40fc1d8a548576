"""Many quick segmentations of one image: watersheds from random seeds, at several scales."""

from collections.abc import Iterator

import numpy as np

from ..common.jit import borrowing_kernel
from ..common.progress import Progress, portion, report
from .neighbourhood import Disc

SEGMENT_AREAS = (50, 100, 200, 400, 800, 1600)
"""The pixels to a seed, in each segmentation."""

_DEPTHS = 1024
_PIXELS_PER_REPORT = 2**19
_DRY, _OUTSIDE = -1, -2


def random_watersheds(
    relief: np.ndarray, disc: Disc, progress: Progress | None = None
) -> Iterator[np.ndarray]:
    """One labeling, from 0 and in slots, for each of `SEGMENT_AREAS`. Empty slots are negative."""
    depths = disc.spread(np.sqrt(relief / max(relief.max(), 1e-6)) * (_DEPTHS - 1), np.int16)
    steps, random = disc.graph.steps[: disc.graph.adjacent], np.random.default_rng(0)
    for index, area in enumerate(SEGMENT_AREAS):
        share = portion(progress, index / len(SEGMENT_AREAS), (index + 1) / len(SEGMENT_AREAS))
        count = min(max(relief.size // area, 8), relief.size)
        seeds = disc.slot_of(random.choice(relief.size, count, replace=False))
        labels = disc.spread(np.broadcast_to(_DRY, relief.shape), np.int32, _OUTSIDE)
        labels[seeds] = np.arange(count)
        # A queue for each depth: its first and last slot, and each slot's successor. Slot 0 is none.
        ends, following = np.zeros((_DEPTHS, 2), np.int32), np.zeros(disc.slot_count, np.int32)
        ends[0], following[seeds[:-1]] = (seeds[0], seeds[-1]), seeds[1:]
        for done in range(0, relief.size, _PIXELS_PER_REPORT):
            _flood(labels, depths, steps, ends, following, min(_PIXELS_PER_REPORT, relief.size - done))
            report(share, done / relief.size)
        yield labels


@borrowing_kernel
def _flood(
    labels: np.ndarray,
    depths: np.ndarray,
    steps: np.ndarray,
    ends: np.ndarray,
    following: np.ndarray,
    count: int,
) -> None:
    """Let the `count` lowest waiting pixels pass their labels on to their dry neighbours."""
    depth = 0
    for _ in range(count):
        while ends[depth, 0] == 0:
            depth += 1
        slot = ends[depth, 0]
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
