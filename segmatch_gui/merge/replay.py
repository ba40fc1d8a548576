"""Kernels that read states and boundaries from a list of merges. Ids run from 1 to the pixel count."""

import numpy as np

from ..common.jit import kernel


@kernel
def ids_after(pairs: np.ndarray, pixels: int) -> np.ndarray:
    """For each id, the id of the segment that holds it after these merges."""
    ids = np.arange(pixels + 1, dtype=np.int32)
    # Backwards, the kept side's final id is already known.
    for i in range(len(pairs) - 1, -1, -1):
        ids[pairs[i, 1]] = ids[pairs[i, 0]]
    return ids


@kernel
def ranks_of(ids: np.ndarray) -> np.ndarray:
    """Flat ids renumbered 1, 2, ..., in their own order."""
    ranks, count = np.empty(len(ids), np.int32), 0
    for pixel in range(len(ids)):
        count += ids[pixel] == pixel + 1
        ranks[pixel] = count
    for pixel in range(len(ids)):
        ranks[pixel] = ranks[ids[pixel] - 1]
    return ranks


def merge_forest(pairs: np.ndarray, pixels: int) -> tuple[np.ndarray, np.ndarray]:
    """For each id, the id that absorbed it and the step at which it did; one past the end if none did."""
    parents, steps = np.zeros(pixels + 1, np.int32), np.full(pixels + 1, len(pairs) + 1, np.int32)
    parents[pairs[:, 1]] = pairs[:, 0]
    steps[pairs[:, 1]] = np.arange(1, len(pairs) + 1)
    return parents, steps


@kernel
def join_steps(parents: np.ndarray, steps: np.ndarray, firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """The step at which each pair of ids comes together. The small side is absorbed, so paths are short."""
    joined = np.zeros(len(firsts), np.int32)
    for i in range(len(firsts)):
        early, late = firsts[i], seconds[i]
        while early != late and early:
            if steps[late] < steps[early]:
                early, late = late, early
            joined[i] = steps[early]
            early = parents[early]
    return joined
