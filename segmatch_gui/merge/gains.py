"""What joining two segments does to the entropies, and the joining itself.

With L the count of a pixel's neighbours in its own segment and J their summed affinity, a pixel that
has c neighbours in the other segment, of summed affinity w, adds log(1 + c/L) to dL and log(1 + w/J)
to dJ. The merge raises S exactly when (1 + S)·dJ > dL.
"""

import math
from typing import NamedTuple

import numpy as np

from ..affinity.neighbourhood import Graph
from ..affinity.weights import Fan, Field, step_range, weigh
from ..common.jit import borrowing_kernel, inline_kernel

# A "mass" packs a count of neighbours above their summed affinity in fixed point. One integer addition
# updates both, and the sum does not depend on the order of its terms.
AFFINITY_ONE = 1 << 28
COUNT_SHIFT = 44
COUNT_ONE = 1 << COUNT_SHIFT
_AFFINITY_MASK = COUNT_ONE - 1


class Segments(NamedTuple):
    """A labeling in slots. A segment is named by the slot of one of its pixels; 0 is no segment."""

    label: np.ndarray
    following: np.ndarray  # the next pixel of the same segment, in a ring
    size: np.ndarray  # of the segment that a slot names, else 0
    mass: np.ndarray  # each pixel's L and J
    neighbours: np.ndarray  # each pixel's A, which bounds its L


class Workspace(NamedTuple):
    """One thread's buffers."""

    tally: np.ndarray  # each pixel's c and w, as a mass; all 0 between uses
    touched: np.ndarray  # the pixels with a tally
    step_indices: np.ndarray
    weights: np.ndarray
    scratch: np.ndarray
    rivals: np.ndarray  # the segments that one segment might join
    listed: np.ndarray  # whether a segment is among the rivals; all False between uses


def new_workspace(slot_count: int, graph: Graph) -> Workspace:
    fan = (graph.adjacent if len(graph.starts) else len(graph.steps)) + 1
    return Workspace(
        np.zeros(slot_count, np.int64),
        np.empty(slot_count, np.int32),
        np.empty(fan, np.int32),
        np.empty(fan, np.float32),
        np.empty((2, fan), np.float32),
        np.empty(slot_count, np.int32),
        np.zeros(slot_count, bool),
    )


@borrowing_kernel
def tally_contact(
    segments: Segments, graph: Graph, field: Field, work: Workspace, pair: tuple[int, int], reach: int
) -> int:
    """Tally both sides of a pair by walking the first, and return how many pixels that touched.

    Only each pixel's nearest `reach` neighbours count.
    """
    walked, other = pair
    label, steps, found = segments.label, graph.steps, work.step_indices
    touched, pixel = 0, walked
    for _ in range(segments.size[walked]):
        if segments.mass[pixel] >> COUNT_SHIFT < segments.neighbours[pixel]:
            low, high = step_range(graph, pixel)
            count = 0
            for j in range(low, min(high, low + reach)):
                # Always writing, and counting only matches, avoids a branch that cannot be predicted.
                found[np.uint64(count)] = j
                count += label[np.uint64(pixel + steps[np.uint64(j)])] == other
            if count:
                weigh(field, Fan(pixel, steps, found), count, work.weights, work.scratch)
                touched = _tally_fan(work, steps, pixel, count, touched)
        pixel = np.int64(segments.following[pixel])  # type: ignore[assignment]
    return touched


@inline_kernel
def _tally_fan(work: Workspace, steps: np.ndarray, pixel: int, count: int, touched: int) -> int:
    total = 0
    for i in range(count):
        neighbour = np.uint64(pixel + steps[np.uint64(work.step_indices[i])])
        mass = COUNT_ONE + np.int64(work.weights[i] * np.float32(AFFINITY_ONE))
        before = work.tally[neighbour]
        work.tally[neighbour] = before + mass
        work.touched[np.uint64(touched)] = neighbour
        touched += before == 0
        total += mass  # type: ignore[assignment]
    work.tally[pixel] = total
    work.touched[touched] = pixel
    return touched + 1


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
    following[kept], following[absorbed] = following[absorbed], following[kept]
    segments.size[kept] += segments.size[absorbed]
    segments.size[absorbed] = 0
