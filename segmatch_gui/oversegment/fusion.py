"""Region fusion: join adjacent regions, the cheapest pair first, until one is left.

Joining regions of areas a and b, whose mean colours lie d apart, costs

    ab / (a + b) · (d² + evenness²)

which is Ward's criterion with a floor. The floor makes small regions join first where colour has
little to say, so a larger `evenness` gives more even sizes.
"""

from typing import NamedTuple

import numpy as np

from ..common.bands import bands
from ..common.forest import find_root
from ..common.jit import borrowing_kernel, kernel
from ..common.progress import Progress, portion, report
from .hierarchy import Hierarchy

# Pairs wait in buckets of cost, not in a heap, which keeps the time linear.
_BUCKETS_PER_OCTAVE = 8
_BUCKET_COUNT = 48 * _BUCKETS_PER_OCTAVE  # once for pairs with a fragment, then again for the rest
_VISITS_PER_REPORT = 2**17


class _Fusion(NamedTuple):
    sums: np.ndarray  # (regions, 4): three colour sums and the area, valid at roots
    parents: np.ndarray
    pairs: np.ndarray  # (pairs, 3): two regions, and the next pair in the same bucket
    heads: np.ndarray  # the first pair of each bucket, or -1
    joins: np.ndarray
    floor: float
    smallest: float


def fuse(
    regions: np.ndarray,
    count: int,
    colours: np.ndarray,
    evenness: float,
    *,
    smallest: float = 0,
    progress: Progress | None = None,
) -> Hierarchy:
    """The hierarchy over (H, W) int32 `regions`, numbered 0 to `count` - 1, with (H, W, 3) `colours`.

    Fragments, of an area below `smallest`, all join before any two larger regions do.
    """
    sums, recent = np.zeros((count, 4)), np.full((count, 4), -1, np.int32)
    found = []
    for rows in bands(regions.shape):
        found.append(_survey(regions, colours, rows.start, rows.stop, sums, recent))
        report(progress, 0.3 * rows.stop / len(regions))
    fusion = _Fusion(
        sums,
        np.arange(count, dtype=np.int32),
        np.concatenate(found),
        np.full(2 * _BUCKET_COUNT, -1, np.int32),
        np.empty((count - 1, 2), np.int32),
        float(evenness) ** 2,
        float(smallest),
    )
    for start in range(0, len(fusion.pairs), _VISITS_PER_REPORT):
        _enqueue(fusion, start, min(start + _VISITS_PER_REPORT, len(fusion.pairs)))
        report(progress, 0.3)
    joining, bucket, done = portion(progress, 0.3, 1), 0, 0
    while done < count - 1:
        bucket, done = _join_some(fusion, bucket, done)
        report(joining, done / (count - 1))
    return Hierarchy(regions, fusion.joins)


@kernel
def _survey(
    regions: np.ndarray, colours: np.ndarray, top: int, bottom: int, sums: np.ndarray, recent: np.ndarray
) -> np.ndarray:
    """Add up some rows' colours, and list their adjacent pairs. `recent` weeds out most repeats."""
    pairs = np.empty((2 * (bottom - top) * regions.shape[1], 3), np.int32)
    count = 0
    for row in range(top, bottom):
        for column in range(regions.shape[1]):
            region = regions[row, column]
            for channel in range(3):
                sums[region, channel] += colours[row, column, channel]
            sums[region, 3] += 1
            for other in (regions[max(row - 1, 0), column], regions[row, max(column - 1, 0)]):
                low, high = min(region, other), max(region, other)
                if low != high and recent[high, low & 3] != low:
                    recent[high, low & 3] = low
                    pairs[count, 0], pairs[count, 1] = low, high
                    count += 1
    return pairs[:count].copy()


@borrowing_kernel
def _bucket(fusion: _Fusion, first: int, second: int) -> int:
    sums = fusion.sums
    a, b = sums[first, 3], sums[second, 3]
    spread = 0.0
    for channel in range(3):
        spread += (sums[first, channel] * b - sums[second, channel] * a) ** 2
    cost = spread / (a * b * (a + b)) + fusion.floor * a * b / (a + b)
    bucket = min(int(np.log2(np.float32(1 + cost)) * _BUCKETS_PER_OCTAVE), _BUCKET_COUNT - 1)
    return bucket if min(a, b) < fusion.smallest else bucket + _BUCKET_COUNT


@borrowing_kernel
def _enqueue(fusion: _Fusion, start: int, stop: int) -> None:
    for pair in range(start, stop):
        bucket = _bucket(fusion, fusion.pairs[pair, 0], fusion.pairs[pair, 1])
        fusion.pairs[pair, 2], fusion.heads[bucket] = fusion.heads[bucket], pair


@borrowing_kernel
def _join_some(fusion: _Fusion, bucket: int, done: int) -> tuple[int, int]:
    """Visit waiting pairs. One whose regions have grown dearer since it was queued waits again."""
    pairs, heads = fusion.pairs, fusion.heads
    for _ in range(_VISITS_PER_REPORT):
        if done == len(fusion.joins):
            break
        while heads[bucket] < 0:
            bucket += 1
        pair = heads[bucket]
        heads[bucket] = pairs[pair, 2]
        first, second = find_root(fusion.parents, pairs[pair, 0]), find_root(fusion.parents, pairs[pair, 1])
        if first == second:
            continue
        low, high = min(first, second), max(first, second)
        due = _bucket(fusion, low, high)
        if due > bucket:
            pairs[pair, 0], pairs[pair, 1], pairs[pair, 2] = low, high, heads[due]
            heads[due] = pair
            continue
        fusion.parents[high] = low
        for field in range(4):
            fusion.sums[low, field] += fusion.sums[high, field]
        fusion.joins[done, 0], fusion.joins[done, 1] = high, low
        done += 1
    return bucket, done
