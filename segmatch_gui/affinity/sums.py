"""Sums of affinities over each pixel's neighbourhood, computed in bands and never stored pair by pair."""

import math

import numpy as np

from ..common.bands import bands
from ..common.jit import kernel
from ..common.progress import Progress, portion
from ..common.threads import thread_map
from .neighbourhood import Disc, Graph, Neighbourhood
from .weights import Field, Run, pairs_around, weigh

RUN_LENGTH = 1024  # short enough for a run's rows to stay in the first-level cache
_PAIRS_PER_BAND = 2**20
_SHORTEST_BAND = 1024


def neighbour_sums(
    neighbourhood: Neighbourhood, first: Field, second: Field, squares: bool, progress: Progress | None = None
) -> np.ndarray:
    """Σ_n of M1, M2 and M1·M2 for each pixel, itself included; with `squares`, then of their squares."""
    sums = np.empty((6 if squares else 3, neighbourhood.slot_count), np.float32)
    thread_map(lambda part: sums[:, part].fill(1), bands((neighbourhood.slot_count,)))
    start, stop = neighbourhood.margin, neighbourhood.slot_count - neighbourhood.margin
    graph = neighbourhood.graph
    if isinstance(neighbourhood, Disc):
        add, length = _add_runs, max(_PAIRS_PER_BAND // (len(graph.steps) + 1), _SHORTEST_BAND)
        turns = 1 + math.ceil(graph.steps.max(initial=0) / length)
    else:
        add, length, turns = _add_batches, _SHORTEST_BAND, 1

    def add_band(band: int) -> None:
        add(graph, first, second, band, min(band + length, stop), sums)

    # A band also adds to the slots just after it, so those that run side by side lie several apart.
    for turn in range(turns):
        share = portion(progress, turn / turns, (turn + 1) / turns)
        thread_map(add_band, range(start, stop, length)[turn::turns], share)
    return neighbourhood.pixels(sums)


@kernel
def _add_runs(graph: Graph, first: Field, second: Field, start: int, stop: int, sums: np.ndarray) -> None:
    """Weigh each pair that begins in the slots from `start` to `stop`, once for both its ends."""
    a, b = np.empty(RUN_LENGTH, np.float32), np.empty(RUN_LENGTH, np.float32)
    scratch = np.empty((2, RUN_LENGTH), np.float32)
    for low in range(start, stop, RUN_LENGTH):
        count = min(RUN_LENGTH, stop - low)
        for step_index in range(0, len(graph.steps), 2):
            run = Run(low, graph.steps[step_index], step_index)
            weigh(first, run, a[:count], scratch)
            weigh(second, run, b[:count], scratch)
            _add(sums, low, a[:count], b[:count])
            _add(sums, low + graph.steps[step_index], a[:count], b[:count])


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
