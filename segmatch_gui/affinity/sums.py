"""Sums of affinities over each pixel's neighbourhood, computed in bands and never stored pair by pair."""

import numpy as np

from ..common.jit import kernel
from ..common.progress import Progress
from ..common.threads import thread_map
from .neighbourhood import Disc, Graph, Neighbourhood
from .weights import Field, Run, pairs_around, weigh

RUN_LENGTH = 1024  # short enough for a run's rows to stay in the first-level cache
_PAIRS_PER_BAND = 2**21


def neighbour_sums(
    neighbourhood: Neighbourhood, first: Field, second: Field, squares: bool, progress: Progress | None = None
) -> np.ndarray:
    """Σ_n of M1, M2 and M1·M2 for each pixel, itself included; with `squares`, then of their squares."""
    sums = np.empty((6 if squares else 3, neighbourhood.slot_count), np.float32)
    start, stop = neighbourhood.margin, neighbourhood.slot_count - neighbourhood.margin
    graph = neighbourhood.graph
    if isinstance(neighbourhood, Disc):
        add, length = _add_runs, max(_PAIRS_PER_BAND // (len(graph.steps) + 1), RUN_LENGTH)
    else:
        add, length = _add_batches, RUN_LENGTH

    def complete(band: int) -> None:
        end = min(band + length, stop)
        sums[:, band:end] = 1
        add(graph, first, second, band, end, sums)

    thread_map(complete, range(start, stop, length), progress)
    return neighbourhood.pixels(sums)


@kernel
def _add_runs(graph: Graph, first: Field, second: Field, start: int, stop: int, sums: np.ndarray) -> None:
    """Complete the sums of the slots from `start` to `stop`, and write to no others."""
    a, b = np.empty(RUN_LENGTH, np.float32), np.empty(RUN_LENGTH, np.float32)
    scratch = np.empty((2, RUN_LENGTH), np.float32)
    for step_index in range(0, len(graph.steps), 2):
        step = graph.steps[step_index]
        # Each pair is weighed once for both its ends. Pairs that start before the band can end in it.
        low = start - step
        while low < stop:
            count = min(RUN_LENGTH, stop - low)
            run = Run(low, step, step_index)
            weigh(first, run, a[:count], scratch)
            weigh(second, run, b[:count], scratch)
            early = min(max(start - low, 0), count)
            _add(sums, low + early, a[early:count], b[early:count])
            landing = min(max(stop - low - step, 0), count)
            _add(sums, low + step, a[:landing], b[:landing])
            low += count
            if low + step >= stop:
                low = max(low, start)


@kernel
def _add(sums: np.ndarray, start: int, a: np.ndarray, b: np.ndarray) -> None:
    first, second, joint = sums[0, start:], sums[1, start:], sums[2, start:]
    for i in range(len(a)):
        first[i] += a[i]
        second[i] += b[i]
        joint[i] += a[i] * b[i]
    if len(sums) > 3:
        first, second, joint = sums[3, start:], sums[4, start:], sums[5, start:]
        for i in range(len(a)):
            first[i] += a[i] * a[i]
            second[i] += b[i] * b[i]
            joint[i] += (a[i] * b[i]) * (a[i] * b[i])


@kernel
def _add_batches(graph: Graph, first: Field, second: Field, start: int, stop: int, sums: np.ndarray) -> None:
    a, b = np.empty(graph.adjacent, np.float32), np.empty(graph.adjacent, np.float32)
    scratch = np.empty((2, graph.adjacent), np.float32)
    for slot in range(start, stop):
        pairs = pairs_around(graph, slot)
        count = len(pairs.packed)
        weigh(first, pairs, a[:count], scratch)
        weigh(second, pairs, b[:count], scratch)
        for i in range(count):
            _add(sums, slot, a[i : i + 1], b[i : i + 1])
