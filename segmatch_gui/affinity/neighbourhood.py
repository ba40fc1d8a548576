"""Which pixels or points are neighbours, and the flat layout that kernels walk."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from ..common.bands import bands
from ..common.limits import MAX_NEIGHBOURS, MAX_POINT_PAIRS
from ..common.threads import thread_map

SPAN, SPANS_A_WORD = 16, 4


class Graph(NamedTuple):
    """A neighbourhood as kernels see it: slot m's neighbours are m + steps[j], nearest first.

    On a grid, every slot has the same steps, `starts` is empty, and step 2k + 1 undoes step 2k.
    Among points, slot m owns steps[starts[m]:starts[m + 1]].
    """

    steps: np.ndarray
    starts: np.ndarray
    adjacent: int  # segments touch through this many of a slot's first steps
    # A grid's steps again, as runs of SPAN slots, whose labels compare at once into a word of bits.
    spans: np.ndarray  # (words, SPANS_A_WORD): the step to each run
    span_masks: np.ndarray  # (words,): the bits that are neighbours
    span_steps: np.ndarray  # (words, 64): each of those bits' index in `steps`


class Neighbourhood(ABC):
    """The pairs within `radius` of each other.

    Each pixel has a slot in a flat array. Empty slots pad the pixels, so that no step leaves the array
    or wraps round to another row, and kernels need no border case. Slot 0 is always empty.
    """

    shape: tuple[int, ...]
    radius: float
    graph: Graph
    _padded_shape: tuple[int, ...]
    margin: int  # empty slots before the first pixel and after the last

    @property
    def slot_count(self) -> int:
        return math.prod(self._padded_shape) + 2 * self.margin

    @abstractmethod
    def sizes(self) -> np.ndarray:
        """A_m: the number of each pixel's neighbours, itself included, as float32."""

    def pixels(self, slots: np.ndarray) -> np.ndarray:
        """A view of the last axis of `slots`, without the padding and in the pixels' shape."""
        inside: tuple[Any, ...] = (..., *map(slice, self.shape))
        return self._padded(slots)[inside]

    def spread(self, values: np.ndarray, dtype: type, empty: float = 0) -> np.ndarray:
        """`values`, whose last axes have the pixels' shape, laid out in slots."""
        leading = values.shape[: values.ndim - len(self.shape)]
        slots: np.ndarray = np.empty((*leading, self.slot_count), dtype)
        slots[..., : self.margin] = slots[..., -self.margin :] = empty
        padded, pixels = self._padded(slots), self.pixels(slots)

        def fill(rows: slice) -> None:
            band = (slice(None),) * len(leading) + (rows,)
            padded[band] = empty
            pixels[band] = values[band]

        thread_map(fill, bands(self.shape))
        return slots

    def slot_of(self, flat_index: np.ndarray) -> np.ndarray:
        """The slots of pixels, from their indices in the flattened image."""
        index = np.unravel_index(flat_index, self.shape)
        return np.ravel_multi_index(index, self._padded_shape) + self.margin

    def pixel_of(self, slots: np.ndarray) -> np.ndarray:
        """The inverse of `slot_of`, with -1 for an empty slot."""
        rest, pixel, stride = slots - self.margin, np.zeros_like(slots), 1
        inside = (rest >= 0) & (slots < self.slot_count - self.margin)
        for side, padded_side in zip(self.shape[::-1], self._padded_shape[::-1], strict=True):
            rest, place = np.divmod(rest, padded_side)
            inside &= place < side
            pixel += place * stride
            stride *= side
        return np.where(inside, pixel, -1)

    def check_matches(self, other: "Neighbourhood") -> None:
        """Refuse a neighbourhood that does not hold the same pairs."""
        if self.shape != other.shape:
            raise ValueError(f"Affinities must have the same shape; got {self.shape} and {other.shape}.")
        if self.radius != other.radius:
            raise ValueError(f"Affinities must share one radius D; got {self.radius:g} and {other.radius:g}.")
        if not all(np.array_equal(a, b) for a, b in zip(self.graph[:2], other.graph[:2], strict=True)):
            raise ValueError("Affinities must have the same neighbours: the same points, or one voxel size.")

    def _padded(self, slots: np.ndarray) -> np.ndarray:
        return slots[..., self.margin : -self.margin].reshape(*slots.shape[:-1], *self._padded_shape)


class Disc(Neighbourhood):
    """The Euclidean disc, or ball, around each pixel, clipped at the border.

    `spacing` is the voxel size along each axis; `radius` counts the finest of those sides.
    """

    def __init__(self, shape: Sequence[int], radius: float, spacing: Sequence[float] | None = None) -> None:
        self.shape, self.radius = tuple(shape), positive(radius, "The radius D")
        if radius < 1:
            raise ValueError(f"The radius D must be at least 1, or no pixel has a neighbour; got {radius}.")
        self._ball = _ball(self.shape, self.radius, _relative_spacing(spacing, len(shape)))
        reach = np.array(self._ball.shape) // 2
        self._padded_shape = (self.shape[0], *(np.add(self.shape, reach)[1:].tolist()))
        self.strides = np.cumprod([1, *self._padded_shape[:0:-1]])[::-1]
        self.margin = int(reach @ self.strides) + SPAN

        offsets = np.argwhere(self._ball) - reach
        forward = offsets[offsets @ self.strides > 0]
        lengths = (forward**2).sum(axis=1)
        self.offsets = forward[np.argsort(lengths, kind="stable")]
        """(K, ndim): one of each pair of opposite offsets, nearest first."""
        steps = np.outer(self.offsets @ self.strides, [1, -1]).astype(np.int32).ravel()
        self.graph = Graph(steps, np.empty(0, np.int64), 2 * int((lengths == 1).sum()), *_spans(steps))

    def sizes(self) -> np.ndarray:
        # Along each axis, only the places near a border differ; count for those, and repeat the middle one.
        counts = self._ball.astype(np.float32)
        for axis, (side, width) in enumerate(zip(self.shape, self._ball.shape, strict=True)):
            kinds, reach = min(side, width), width // 2
            landing = np.arange(kinds)[:, None] + np.arange(-reach, reach + 1)
            inside = ((landing >= 0) & (landing < kinds)).astype(np.float32)
            counts = np.moveaxis(np.tensordot(inside, counts, (1, axis)), 0, axis)
        for axis in reversed(range(len(self.shape))):
            repeats = np.ones(counts.shape[axis], int)
            repeats[len(repeats) // 2] += self.shape[axis] - len(repeats)
            counts = counts.take(np.arange(len(repeats)).repeat(repeats), axis)  # `repeat` would hold the GIL
        return counts

    @cached_property
    def lines(self) -> np.ndarray:
        """(K, length): the cracks that the straight line along each offset crosses, the last one repeated.

        The crack between a slot and the next along an axis is `axis * slot_count` steps on from the slot.
        """
        lines = np.empty((len(self.offsets), np.abs(self.offsets).sum(axis=1).max(initial=1)), np.int32)
        for line, offset in zip(lines, self.offsets, strict=True):
            times = np.concatenate([(np.arange(n) + 0.5) / max(n, 1) for n in np.abs(offset)])
            axes = np.repeat(np.arange(len(offset)), np.abs(offset))[np.argsort(times, kind="stable")]
            moves = (np.sign(offset) * self.strides)[axes]
            cracks = axes * self.slot_count + np.cumsum(moves) - np.maximum(moves, 0)
            line[: len(cracks)], line[len(cracks) :] = cracks, cracks[-1]
        return lines


class NearPoints(Neighbourhood):
    """The points within `radius` of each point. All of them count as adjacent."""

    def __init__(self, points: np.ndarray, radius: float) -> None:
        from scipy.spatial import KDTree

        self.shape = self._padded_shape = (len(points),)
        self.radius, self.margin = positive(radius, "The radius D"), 1
        tree = KDTree(points)
        # Counting costs far less than listing, so the limit is checked first.
        _check_pair_count(int(tree.count_neighbors(tree, radius)) - len(points), radius)
        pairs = tree.sparse_distance_matrix(tree, radius, output_type="ndarray")
        pairs = pairs[pairs["i"] != pairs["j"]]
        pairs = pairs[np.lexsort((pairs["j"], pairs["v"], pairs["i"]))]
        counts = np.bincount(pairs["i"], minlength=len(points))
        starts = np.concatenate([[0, 0], np.cumsum(counts), [len(pairs)]])
        self.graph = Graph(
            (pairs["j"] - pairs["i"]).astype(np.int32),
            starts,
            int(counts.max()),
            *_spans(np.empty(0, np.int32)),
        )

    def sizes(self) -> np.ndarray:
        return self.pixels(np.diff(self.graph.starts)).astype(np.float32) + 1


def positive(value: float, name: str) -> float:
    """`value` as a float, if it is a finite number above zero."""
    if not (isinstance(value, Real) and 0 < value < math.inf):
        raise ValueError(f"{name} must be a finite number above 0; got {value}.")
    return float(value)


def _spans(steps: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The last three fields of a `Graph`."""
    firsts: list[int] = []
    for step in np.sort(steps).tolist():
        if not firsts or step >= firsts[-1] + SPAN:
            firsts.append(step)
    spans = np.pad(np.array(firsts, np.int32), (0, -len(firsts) % SPANS_A_WORD))
    span = np.searchsorted(firsts, steps, "right") - 1
    indices = np.full((len(spans), SPAN), -1, np.int32)
    indices[span, steps - spans[span]] = np.arange(len(steps))
    indices = indices.reshape(-1, SPANS_A_WORD * SPAN)
    masks = (indices >= 0) @ (np.uint64(1) << np.arange(SPANS_A_WORD * SPAN, dtype=np.uint64))
    return spans.reshape(-1, SPANS_A_WORD), masks, indices


def _check_pair_count(count: int, radius: float) -> None:
    if count > MAX_POINT_PAIRS:
        raise ValueError(
            f"The radius D = {radius:g} gives the points {count:,} neighbours in all; "
            f"the limit is {MAX_POINT_PAIRS:,}. Use a smaller D or fewer points."
        )


def _relative_spacing(spacing: Sequence[float] | None, ndim: int) -> np.ndarray:
    if spacing is None:
        return np.ones(ndim)
    if len(spacing) != ndim:
        raise ValueError(f"The spacing needs one voxel size for each of {ndim} axes; got {tuple(spacing)}.")
    sides = np.array([positive(side, "A voxel size") for side in spacing])
    return sides / sides.min()


def _ball(shape: tuple[int, ...], radius: float, spacing: np.ndarray) -> np.ndarray:
    """The mask of the offsets within `radius`, without those that are longer than the image."""
    bound = min(radius, 1e100) * (1 + 1e-12)  # so that rounding keeps the pixels exactly on the circle
    reach = [min(int(bound / step), side - 1) for step, side in zip(spacing, shape, strict=True)]
    # A ball fills over an eighth of its box, so a box this large needs no count.
    if math.prod(2 * r + 1 for r in reach) <= 8 * MAX_NEIGHBOURS:
        axes = np.ix_(*(np.arange(-r, r + 1) * step for r, step in zip(reach, spacing, strict=True)))
        ball = np.asarray(sum(axis**2 for axis in axes) <= bound**2)
        if ball.sum() <= MAX_NEIGHBOURS:
            return ball
    raise ValueError(f"The radius D = {radius:g} is past the limit of {MAX_NEIGHBOURS:,} neighbours a pixel.")
