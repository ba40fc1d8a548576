"""The one kernel that turns cues into the affinities of pairs of slots."""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload

from ..common.jit import borrowing_kernel, inline_kernel, kernel
from .neighbourhood import Graph

# Affinities under 2^-30 count as 0, which keeps their products clear of slow subnormal numbers.
FAINTEST_EXPONENT = np.float32(30)
_ZERO, _HALF, _ONE = np.float32(0), np.float32(0.5), np.float32(1)
# Taylor's series of 2^x, which is good to float32's precision for |x| <= 1/2.
_C1, _C2, _C3, _C4, _C5, _C6 = np.cumprod(np.log(2) / np.arange(1, 7)).astype(np.float32)


class Field(NamedTuple):
    """An affinity as kernels see it: the weighted mean of terms `table × 2^-exponent`.

    A term's exponent sums `sharpness × difference²` over its features and `sharpness × highest²` over
    its barriers. Features are NaN and tables are 0 in empty slots, where the affinity is therefore 0.
    """

    features: np.ndarray  # (C, slots)
    feature_sharpness: np.ndarray  # (C,)
    barriers: np.ndarray  # (B, ndim × slots): on the cracks between pixels
    barrier_sharpness: np.ndarray  # (B,)
    lines: np.ndarray  # see Disc.lines
    tables: np.ndarray  # (T, K, slots): the value for each slot and forward step
    bounds: np.ndarray  # (terms + 1, 3): where each term's features, barriers and tables start
    shares: np.ndarray  # (terms,) weights


class Run(NamedTuple):
    """Consecutive slots, each paired with the slot one forward step on. Loops over a run vectorise."""

    start: int
    step: int
    step_index: int


class Batch(NamedTuple):
    """Any pairs, as `pack` gives them."""

    packed: np.ndarray
    steps: np.ndarray


@inline_kernel
def pack(slot: int, step_index: int) -> int:
    """A slot and the step to one of its neighbours in one integer, so that listing a pair is one store."""
    return (np.int64(slot) << 32) + step_index  # type: ignore[return-value]


def pair_at(pairs: Run | Batch, i: int) -> tuple[int, int, int]:
    """The two slots of the i-th pair, and the index of the step between them. For kernels only."""
    raise NotImplementedError


@overload(pair_at, inline="always")
def _pair_by_type(pairs: Any, i: Any) -> Any:
    # Unsigned slots spare the test for negative indices, which would stop vectorisation.
    def of_run(pairs: Any, i: Any) -> Any:
        return np.uint64(pairs.start + i), np.uint64(pairs.start + pairs.step + i), pairs.step_index

    def of_batch(pairs: Any, i: Any) -> Any:
        packed = pairs.packed[np.uint64(i)]
        slot, index = packed >> 32, packed & 0xFFFFFFFF
        return np.uint64(slot), np.uint64(slot + pairs.steps[np.uint64(index)]), index

    return of_run if pairs.instance_class is Run else of_batch


@inline_kernel
def step_range(graph: Graph, slot: int) -> tuple[int, int]:
    """The part of `graph.steps` that leads to a slot's neighbours."""
    if len(graph.starts):
        return graph.starts[slot], graph.starts[slot + 1]
    return 0, len(graph.steps)


@inline_kernel
def weigh(field: Field, pairs: Run | Batch, out: np.ndarray, scratch: np.ndarray) -> None:
    """Fill `out` with the affinities of the first pairs. `scratch` has two rows, at least as long."""
    if len(field.shares) == 1:
        # Not the literal 0, for which numba would compile a second copy.
        _weigh_term(field, len(field.shares) - 1, pairs, out, scratch[0])
    else:
        _weigh_mean(field, pairs, out, scratch)


@borrowing_kernel
def _weigh_mean(field: Field, pairs: Run | Batch, out: np.ndarray, scratch: np.ndarray) -> None:
    values, total = scratch[1, : len(out)], _ZERO
    out[:] = 0
    for term in range(len(field.shares)):
        _weigh_term(field, term, pairs, values, scratch[0])
        share = field.shares[term]
        total += share
        for i in range(len(out)):
            out[i] += share * values[i]
    # Dividing last gives exactly 1 where every term is 1.
    for i in range(len(out)):
        out[i] = min(out[i] / total, _ONE)


@borrowing_kernel
def _weigh_term(field: Field, term: int, pairs: Run | Batch, out: np.ndarray, highest: np.ndarray) -> None:
    out[:] = 0
    for channel in range(field.bounds[term, 0], field.bounds[term + 1, 0]):
        feature, sharpness = field.features[channel], field.feature_sharpness[channel]
        for i in range(len(out)):
            m, n, _ = pair_at(pairs, i)
            difference = feature[m] - feature[n]
            out[i] += sharpness * difference * difference
    for barrier in range(field.bounds[term, 1], field.bounds[term + 1, 1]):
        _highest_between(field.barriers[barrier], field.lines, pairs, highest[: len(out)])
        sharpness = field.barrier_sharpness[barrier]
        for i in range(len(out)):
            out[i] += sharpness * highest[i] * highest[i]
    for i in range(len(out)):
        out[i] = _falloff(out[i])
    for table in range(field.bounds[term, 2], field.bounds[term + 1, 2]):
        for i in range(len(out)):
            m, n, step_index = pair_at(pairs, i)
            out[i] *= field.tables[table, step_index >> 1, n if step_index & 1 else m]


@borrowing_kernel
def _highest_between(barrier: np.ndarray, lines: np.ndarray, pairs: Run | Batch, out: np.ndarray) -> None:
    """The highest barrier on each pair's line, which always runs forward so that both ends agree."""
    out[:] = 0
    for place in range(lines.shape[1]):
        for i in range(len(out)):
            m, n, step_index = pair_at(pairs, i)
            start = np.int64(n if step_index & 1 else m)
            out[i] = max(out[i], barrier[np.uint64(start + lines[step_index >> 1, place])])


@inline_kernel
def _falloff(exponent: np.float32) -> np.float32:
    """2^-exponent, and 0 for NaN. Unlike the C library's exp, it vectorises."""
    visible = exponent < FAINTEST_EXPONENT
    bounded = exponent if visible else _ZERO
    whole = np.int32(bounded + _HALF)
    x = np.float32(whole) - bounded
    fraction = _ONE + x * (_C1 + x * (_C2 + x * (_C3 + x * (_C4 + x * (_C5 + x * _C6)))))
    power = np.int32((127 - whole) << 23).view(np.float32)  # 2^-whole, from its bits
    return fraction * power if visible else _ZERO


@kernel
def pairs_around(graph: Graph, slot: int) -> Batch:
    """A slot paired with each of its neighbours."""
    low, high = step_range(graph, slot)
    return Batch(np.arange(pack(slot, low), pack(slot, high)), graph.steps)
