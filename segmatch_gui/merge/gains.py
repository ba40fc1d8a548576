"""What joining two segments does to the entropies, and the joining itself.

With L the count of a pixel's neighbours in its own segment and J their summed affinity, a pixel that
has c neighbours in the other segment, of summed affinity w, adds log(1 + c/L) to dL and log(1 + w/J)
to dJ. The merge raises S exactly when (1 + S)·dJ > dL.
"""

import math
from typing import NamedTuple

import numpy as np

from ..affinity.neighbourhood import Graph
from ..affinity.weights import Batch, Field, pair_at, weigh
from ..common.jit import borrowing_kernel, inline_kernel
from .finding import list_neighbours_in

# A "mass" packs a count of neighbours above their summed affinity in fixed point. One integer addition
# updates both, and the sum does not depend on the order of its terms.
AFFINITY_ONE = 1 << 28
COUNT_SHIFT = 44
COUNT_ONE = 1 << COUNT_SHIFT
_AFFINITY_MASK = COUNT_ONE - 1
BATCH_LENGTH = 256


class Segments(NamedTuple):
    """A labeling in slots. A segment is named by the slot of one of its pixels; 0 is no segment."""

    label: np.ndarray
    following: np.ndarray  # the next pixel of the same segment, in a ring
    lookout: np.ndarray  # the same for a few of its pixels, which between them touch every adjacent segment
    size: np.ndarray  # of the segment that a slot names, else 0
    mass: np.ndarray  # each pixel's L and J
    neighbours: np.ndarray  # each pixel's A, which bounds its L


class Workspace(NamedTuple):
    """One thread's buffers."""

    tally: np.ndarray  # each pixel's c and w, as a mass; all 0 between uses
    touched: np.ndarray  # the pixels with a tally
    packed: np.ndarray  # a batch of pairs, weighed together so that the arithmetic vectorises
    weights: np.ndarray
    scratch: np.ndarray
    adjacent: np.ndarray  # the segments that touch one segment
    listed: np.ndarray  # whether a segment is among those; all False between uses


def new_workspace(slot_count: int, graph: Graph) -> Workspace:
    room = BATCH_LENGTH + (graph.adjacent if len(graph.starts) else len(graph.steps)) + 1
    return Workspace(
        np.zeros(slot_count, np.int64),
        np.empty(slot_count, np.int32),
        np.empty(room, np.int64),
        np.empty(room, np.float32),
        np.empty((2, room), np.float32),
        np.empty(slot_count + 1, np.int32),
        np.zeros(slot_count, bool),
    )


@inline_kernel
def is_exposed(segments: Segments, pixel: int) -> bool:
    """Whether a pixel has a neighbour in another segment."""
    return segments.mass[np.uint64(pixel)] >> COUNT_SHIFT < segments.neighbours[np.uint64(pixel)]


@borrowing_kernel
def tally_contact(
    segments: Segments, graph: Graph, field: Field, work: Workspace, walked: int, other: int
) -> int:
    """Tally both sides of a pair of segments by walking one, and return how many pixels that touched."""
    batch = Batch(work.packed, graph.steps)
    touched, count, pixel = 0, 0, walked
    for remaining in range(segments.size[walked], 0, -1):
        if is_exposed(segments, pixel):
            before, count = count, list_neighbours_in(segments.label, graph, pixel, other, work.packed, count)
            work.touched[np.uint64(touched)] = pixel
            touched += count > before
        if count >= BATCH_LENGTH or remaining == 1:
            weigh(field, batch, work.weights[:count], work.scratch)
            touched, count = _tally_batch(work, batch, count, touched), 0
        pixel = segments.following[np.uint64(pixel)]
    return touched


@inline_kernel
def _tally_batch(work: Workspace, batch: Batch, count: int, touched: int) -> int:
    # A walked pixel's pairs come together, so its own total can stay in a register.
    previous = total = np.int64(0)
    for i in range(count):
        pixel, neighbour, _ = pair_at(batch, i)
        mass = pair_mass(work.weights[i])
        previous, total = np.int64(pixel), total * (np.int64(pixel) == previous) + mass
        work.tally[pixel] = total
        touched = add_tally(work, neighbour, mass, touched)
    return touched


@inline_kernel
def pair_mass(affinity: float) -> np.int64:
    return COUNT_ONE + np.int64(affinity * np.float32(AFFINITY_ONE))


@inline_kernel
def mean_of(mass: int) -> float:
    """The mean affinity of the pairs in a mass."""
    return (mass & _AFFINITY_MASK) / ((mass >> COUNT_SHIFT) * AFFINITY_ONE)


@inline_kernel
def add_tally(work: Workspace, slot: int, mass: np.int64, touched: int) -> int:
    """Add to a slot's tally, and return the new number of slots that have one."""
    before = work.tally[slot]
    work.tally[slot] = before + mass
    work.touched[np.uint64(touched)] = slot
    return touched + (before == 0)


@inline_kernel
def gains(segments: Segments, work: Workspace, touched: int) -> tuple[float, float]:
    """dL and dJ of the tallied contact."""
    label_gain, joint_gain = 0.0, 0.0
    # Logarithms are slow, so factors are multiplied first, in batches too short to overflow.
    for start in range(0, touched, 48):
        label_factor, joint_factor = 1.0, 1.0
        for i in range(start, min(start + 48, touched)):
            pixel = np.uint64(work.touched[np.uint64(i)])
            before = segments.mass[pixel]
            after = before + work.tally[pixel]
            label_factor *= (after >> COUNT_SHIFT) / (before >> COUNT_SHIFT)
            joint_factor *= (after & _AFFINITY_MASK) / (before & _AFFINITY_MASK)
        label_gain += math.log(label_factor)
        joint_gain += math.log(joint_factor)
    return label_gain, joint_gain


@inline_kernel
def settle(segments: Segments, work: Workspace, touched: int, keep: bool) -> None:
    """Clear the tallies, after adding them to the pixels' masses if `keep`."""
    for i in range(touched):
        pixel = np.uint64(work.touched[i])
        if keep:
            segments.mass[pixel] += work.tally[pixel]
        work.tally[pixel] = 0


@inline_kernel
def absorb(segments: Segments, kept: int, absorbed: int) -> None:
    """Give the pixels of one segment to another."""
    following, pixel = segments.following, absorbed
    for _ in range(segments.size[absorbed]):
        segments.label[pixel] = kept
        pixel = following[pixel]
    for ring in (following, segments.lookout):
        ring[kept], ring[absorbed] = ring[absorbed], ring[kept]
    segments.size[kept] += segments.size[absorbed]
    segments.size[absorbed] = 0
