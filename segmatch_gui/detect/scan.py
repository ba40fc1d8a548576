"""Bayesian similarity and the Rand index between many windows and many exemplars.

A pixel's code is its affinity with each neighbour, in fixed point. The joint expected size of a pixel is
then the dot product of two codes. An exemplar's code is 0 towards pixels outside it, so the product clips
the window's discs just as cropping would, and the scene is encoded only once.
"""

import math
from typing import NamedTuple, cast

import numpy as np

from ..affinity.model import Affinity, labeling_over
from ..affinity.neighbourhood import Disc
from ..common.jit import borrowing_kernel, inline_kernel, kernel
from ..measures.similarity import similarity_score
from .lanes import LANES, TILE, tile_products
from .measure import Matcher, Measure, places
from .parameters import DetectorParameters

_MANTISSA_BITS, _EXPONENT_BIAS = 52, 1023


class _Layout(NamedTuple):
    spans: np.ndarray  # for each row of a window, the range of pairs whose neighbours can lie inside it
    run: int  # how many expected sizes can be multiplied in float32
    scale: np.float32  # from a dot product of codes to an expected size
    logarithms: bool


class AffinityMeasure(Measure):
    """Bayesian similarity or the probabilistic Rand index, as the parameters say."""

    def __init__(self, parameters: DetectorParameters, shape: tuple[int, int]) -> None:
        super().__init__(parameters, shape)
        self.disc = Disc(shape, self.radius)
        self.bayesian = parameters.measure == "bayesian"
        self.steps = np.unique(np.concatenate([self.disc.offsets, -self.disc.offsets]), axis=0)
        neighbours = len(self.steps)
        self.unit = min(math.isqrt((2**31 - 1) // neighbours), 2**15 - 1)  # so that a disc's sum fits int32
        self.pairs_at_once = 1_000_000 // neighbours
        self.blank = self._code(labeling_over(self.disc, np.zeros(shape, int)))
        used = self.blank.view(np.int32).max(axis=1) > 0
        spans = np.column_stack([used.argmax(axis=1), used.shape[1] - used[:, ::-1].argmax(axis=1)])
        run = int(127 / math.log2(neighbours + 1))
        self._layout = _Layout(spans, run, np.float32(self.unit**-2), self.bayesian)

    def encode(self, levels: np.ndarray) -> np.ndarray:
        """(H, W, neighbours) int16: the affinity along each of `steps`, which are in reading order."""
        return self._code(self.affinity(levels))

    def _code(self, affinity: Affinity) -> np.ndarray:
        # A scene has offsets that do not fit in a narrow window.
        planes = places(self.steps[len(self.steps) // 2 :], cast(Disc, affinity.neighbourhood).offsets)
        code = np.zeros((*affinity.shape, len(self.steps)), np.int16)
        _pack(affinity.planes(), planes, self.steps, np.float32(self.unit), code)
        return code

    def mirrored(self, codes: np.ndarray) -> np.ndarray:
        return codes[:, :, ::-1].take(places(self.steps * [1, -1], self.steps), axis=-1)

    def plain_matcher(self, exemplars: np.ndarray) -> Matcher:
        # Joint with a blank exemplar, a window keeps its own structure: that gives its own entropy.
        bank = _interleaved(np.concatenate([self.blank[None], exemplars]))
        count, sizes = len(exemplars), self.disc.sizes().astype(np.float64)

        def totals(scene: np.ndarray, corners: np.ndarray) -> np.ndarray:
            pairs = scene.view(np.int32)
            starts = corners @ [pairs[0].size, pairs.shape[2]]
            tiles = np.resize(starts, (-(-len(corners) // TILE), TILE))
            sums = [_scan(group, pairs, tiles, self._layout) for group in bank]
            return np.hstack(sums)[: len(corners), : count + 1]

        whole, *own = totals(self.blank, np.zeros((1, 2), int))[0]

        def match(scene: np.ndarray, corners: np.ndarray) -> np.ndarray:
            window, joint = np.hsplit(totals(scene, corners), [1])
            if self.bayesian:
                return similarity_score(*((whole - logs) / sizes.size for logs in (window, own, joint)))
            return 1 - (window + own - 2 * joint) / (sizes.sum() - sizes.size)

        return match


def _interleaved(codes: np.ndarray) -> np.ndarray:
    """(groups, height, width, K, LANES) pairs, so that one load serves all the exemplars of a group."""
    pairs = codes.view(np.int32)
    filled = np.resize(pairs, (-(-len(pairs) // LANES), LANES, *pairs.shape[1:]))
    return np.ascontiguousarray(np.moveaxis(filled, 1, -1))


@borrowing_kernel
def _pack(planes: np.ndarray, chosen: np.ndarray, steps: np.ndarray, unit: float, code: np.ndarray) -> None:
    height, width, count = code.shape
    for row in range(height):
        for k in range(count // 2, count):
            down, right, plane = steps[k, 0], steps[k, 1], planes[chosen[k - count // 2], row]
            if row + down < height:
                for column in range(max(0, -right), min(width, width - right)):
                    value = np.int16(plane[column] * unit + np.float32(0.5))
                    code[row, column, k] = code[row + down, column + right, count - 1 - k] = value


@kernel
def _scan(group: np.ndarray, scene: np.ndarray, starts: np.ndarray, layout: _Layout) -> np.ndarray:
    """(windows, LANES): over each window's pixels, the sum of the joint expected sizes or of their logs."""
    height, width, depth = group.shape[:3]
    totals = np.ones((len(starts), TILE * LANES))
    exponents = np.zeros(totals.shape, np.int64)
    sums, run = np.empty(TILE * LANES, np.int32), np.empty(TILE * LANES, np.float32)
    pairs, multiply = scene.reshape(-1), layout.logarithms
    for row in range(height):
        low, high = layout.spans[row, 0], layout.spans[row, 1]
        for first in range(0, width, layout.run):
            for tile in range(len(starts)):
                run[:] = multiply
                for column in range(first, min(first + layout.run, width)):
                    shift = (row * scene.shape[1] + column) * depth + low
                    tile_products(group[row, column, low:high], pairs, starts[tile], shift, sums)
                    _combine(run, sums, np.float32(1), layout.scale, multiply)
                _combine(totals[tile], run, 0.0, 1.0, multiply)
                if multiply:
                    _move_exponents(totals[tile].view(np.int64), exponents[tile])
    return (np.log(totals) + np.log(2) * exponents if multiply else totals - 1).reshape(-1, LANES)


@inline_kernel
def _combine(totals: np.ndarray, values: np.ndarray, base: float, scale: float, multiply: bool) -> None:
    for i in range(TILE * LANES):
        value = base + scale * np.float32(values[i])
        totals[i] = totals[i] * value if multiply else totals[i] + value


@inline_kernel
def _move_exponents(bits: np.ndarray, exponents: np.ndarray) -> None:
    """Bring running products back into [1, 2), so that one logarithm serves a whole window."""
    for i in range(TILE * LANES):
        exponent = (bits[i] >> _MANTISSA_BITS) - _EXPONENT_BIAS
        exponents[i] += exponent
        bits[i] -= exponent << _MANTISSA_BITS
