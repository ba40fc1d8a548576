"""Bayesian similarity and the Rand index between many windows and many exemplars.

A pixel's code is its affinity with each neighbour, in fixed point. The joint expected size of a pixel is
then the dot product of two codes. An exemplar's code is 0 towards pixels outside it, so the product clips
the window's discs just as cropping would, and the scene is encoded only once.
"""

import math

import numpy as np

from ..affinity.model import Affinity, labeling_over
from ..affinity.neighbourhood import Disc
from ..common.jit import borrowing_kernel, inline_kernel, kernel
from ..measures.similarity import similarity_score
from .lanes import LANES, TILE, tile_products
from .measure import Matcher, Measure, places
from .parameters import DetectorParameters

# This many expected sizes, each under 2^16, can be multiplied without overflow. Their pixels fit the cache.
_RUN = 25
_MANTISSA_BITS, _EXPONENT_BIAS = 52, 1023


class AffinityMeasure(Measure):
    """Bayesian similarity or the probabilistic Rand index, as the parameters say."""

    def __init__(self, parameters: DetectorParameters, shape: tuple[int, int]) -> None:
        super().__init__(parameters, shape)
        self.disc = Disc(shape, self.radius)
        self.bayesian = parameters.measure == "bayesian"
        neighbours = 2 * len(self.disc.offsets)
        self.unit = min(math.isqrt((2**31 - 1) // neighbours), 2**15 - 1)  # so that a disc's sum fits int32
        self.pairs_at_once = 1_000_000 // neighbours
        self.blank = self._code(labeling_over(self.disc, np.zeros(shape, int)))

    def encode(self, levels: np.ndarray) -> np.ndarray:
        """(H, W, 2K) int16: the affinity along each of the K offsets, and against it."""
        return self._code(self.affinity(levels))

    def _code(self, affinity: Affinity) -> np.ndarray:
        # A scene has offsets that do not fit in a narrow window.
        planes = places(self.disc.offsets, affinity.neighbourhood.offsets)  # type: ignore[attr-defined]
        code = np.zeros((*affinity.shape, 2 * len(planes)), np.int16)
        _pack(affinity.planes(), planes, self.disc.offsets, np.float32(self.unit), code)
        return code

    def mirrored(self, codes: np.ndarray) -> np.ndarray:
        steps = np.stack([self.disc.offsets, -self.disc.offsets], axis=1).reshape(-1, 2)
        return codes[:, :, ::-1].take(places(steps * [1, -1], steps), axis=-1)

    def plain_matcher(self, exemplars: np.ndarray) -> Matcher:
        # Joint with a blank exemplar, a window keeps its own structure: that gives its own entropy.
        bank = _interleaved(np.concatenate([self.blank[None], exemplars]))
        count, sizes = len(exemplars), self.disc.sizes().astype(np.float64)

        def totals(scene: np.ndarray, corners: np.ndarray) -> np.ndarray:
            starts = np.resize(corners @ [scene.shape[1], 1], (-(-len(corners) // TILE), TILE))
            pairs = scene.view(np.int32).reshape(-1, bank.shape[3])
            sums = [_scan(group, pairs, starts, scene.shape[1], self.unit, self.bayesian) for group in bank]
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
def _pack(planes: np.ndarray, chosen: np.ndarray, offsets: np.ndarray, unit: float, code: np.ndarray) -> None:
    height, width = code.shape[:2]
    for row in range(height):
        for k in range(len(offsets)):
            down, right = offsets[k, 0], offsets[k, 1]
            if row + down < height:
                for column in range(max(0, -right), min(width, width - right)):
                    value = np.int16(planes[chosen[k], row, column] * unit + np.float32(0.5))
                    code[row, column, 2 * k] = code[row + down, column + right, 2 * k + 1] = value


@kernel
def _scan(
    group: np.ndarray, scene: np.ndarray, starts: np.ndarray, scene_width: int, unit: int, logarithms: bool
) -> np.ndarray:
    """(windows, LANES): over each window's pixels, the sum of the joint expected sizes or of their logs."""
    height, width = group.shape[:2]
    totals = np.ones((len(starts), TILE * LANES))
    exponents = np.zeros(totals.shape, np.int64)
    sums = np.empty(TILE * LANES, np.int32)
    for row in range(height):
        for first in range(0, width, _RUN):
            for tile in range(len(starts)):
                for column in range(first, min(first + _RUN, width)):
                    tile_products(group[row, column], scene, starts[tile], row * scene_width + column, sums)
                    _gather(totals[tile], sums, 1 / unit**2, logarithms)
                if logarithms:
                    _move_exponents(totals[tile].view(np.int64), exponents[tile])
    return (np.log(totals) + np.log(2) * exponents if logarithms else totals - 1).reshape(-1, LANES)


@inline_kernel
def _gather(totals: np.ndarray, sums: np.ndarray, scale: float, multiply: bool) -> None:
    for i in range(TILE * LANES):
        size = 1 + scale * sums[i]
        totals[i] = totals[i] * size if multiply else totals[i] + size


@inline_kernel
def _move_exponents(bits: np.ndarray, exponents: np.ndarray) -> None:
    """Bring running products back into [1, 2), so that one logarithm serves a whole window."""
    for i in range(TILE * LANES):
        exponent = (bits[i] >> _MANTISSA_BITS) - _EXPONENT_BIAS
        exponents[i] += exponent
        bits[i] -= exponent << _MANTISSA_BITS
