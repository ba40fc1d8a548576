"""Spatial bins: which pixels' votes a pair's histograms gather."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ..common.jit import kernel
from .parameters import DescriptorParameters
from .segments import Segments
from .votes import Votes, tally

_BAND, _INTERIOR = 0, 1
_ZONES = {"V2": [_BAND], "V3": [_INTERIOR], "V5": [_BAND, _INTERIOR]}


class _Fringe(NamedTuple):
    """The pixels of either segment of a pair that lie within the margin of the other."""

    pixels: np.ndarray
    sides: np.ndarray
    """2 × the pair's row, + 1 in its second segment."""
    distances: np.ndarray


class SpatialBins:
    """The bins of every pair, indexed by pair, side and zone. V0 has one side, and only V5 two zones.

    A bin is a cell of a partition of the image, plus or minus shares of the pixels by the common boundary.
    """

    def __init__(self, segments: Segments, settings: DescriptorParameters) -> None:
        count, variant = len(segments.values), settings.variant
        self.members = np.arange(count)[:, None] if variant == "V0" else segments.neighbours
        self._cells, self._cell_count = segments.numbers, count
        self._cell_of_bin: np.ndarray | None = None if variant == "V4" else self.members[..., None]
        self._shares: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []
        if variant in _ZONES:
            interior = ~_band(segments.numbers, settings.margin)
            self._cells, self._cell_count = 2 * segments.numbers + interior, 2 * count
            self._cell_of_bin = 2 * self.members[..., None] + _ZONES[variant]
        is_soft = settings.assignment == "soft" and variant not in ("V0", "V3")
        if is_soft or variant == "V4":
            pixels, sides, distances = _fringe(segments, settings.margin)
            crossing = (1 - (distances - 0.5) / settings.margin) / 2 * is_soft
            self._shares.append((pixels, sides, np.float32(variant == "V4") - crossing))
            if is_soft:
                self._shares.append((pixels, sides ^ 1, crossing))
        self.zone_count = 2 if variant == "V5" else 1

    def gather(self, ballots: Sequence[Votes]) -> np.ndarray:
        """The (pairs, sides, zones, bins) histograms of all these votes."""
        histograms = np.zeros((*self.members.shape, self.zone_count, ballots[0].size))
        for votes in ballots:
            if self._cell_of_bin is not None:
                histograms += tally(self._cells, self._cell_count, votes)[self._cell_of_bin]
            for pixels, sides, shares in self._shares:
                fringe = tally(sides, self.members.size, votes.at(pixels, shares))
                histograms[:, :, 0] += fringe.reshape(-1, 2, votes.size)
        return np.maximum(histograms, 0, out=histograms)  # rounding can leave a trace below 0

    def weights(self, pair: int, box: tuple[slice, ...] = ()) -> np.ndarray:
        """How much each pixel counts in each bin of one pair, as (sides, zones, H, W) cut to `box`."""
        # Zeros take no time or memory until they are touched.
        weights = np.zeros((self.members.shape[1], self.zone_count, *self._cells.shape), np.float32)
        seen = weights[:, :, *box]
        if self._cell_of_bin is not None:
            seen += self._cells[box] == self._cell_of_bin[pair, ..., None, None]
        for pixels, sides, shares in self._shares:
            chosen = sides // 2 == pair
            weights.reshape(*weights.shape[:2], -1)[sides[chosen] % 2, 0, pixels[chosen]] += shares[chosen]
        return seen


def _disc(margin: int) -> np.ndarray:
    return np.hypot(*np.ogrid[-margin : margin + 1, -margin : margin + 1]) <= margin


def _band(numbers: np.ndarray, margin: int) -> np.ndarray:
    """True within `margin` of a pixel of another segment."""
    disc = _disc(margin).astype(np.uint8)
    return cv2.morphologyEx(numbers.astype(np.float32), cv2.MORPH_GRADIENT, disc) > 0


def _fringe(segments: Segments, margin: int) -> _Fringe:
    numbers, count = segments.numbers, len(segments.values)
    offsets = np.argwhere(_disc(margin)) - margin
    offsets = offsets[np.argsort(np.hypot(*offsets.T), kind="stable")][1:]
    keys = segments.neighbours @ [count, 1]
    return _Fringe(*_reach_across(numbers, np.flatnonzero(_band(numbers, margin)), offsets, keys, count))


@kernel
def _reach_across(
    numbers: np.ndarray, band: np.ndarray, offsets: np.ndarray, keys: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """With `offsets` sorted by length, a segment's first pixel that is met is its nearest."""
    height, width = numbers.shape
    pixels, sides, distances = [], [], []
    last_met_from = np.full(count, -1)
    for pixel in band:
        y, x = divmod(pixel, width)
        own = numbers[y, x]
        last_met_from[own] = pixel
        for step in range(len(offsets)):
            down, right = offsets[step, 0], offsets[step, 1]
            if not (0 <= y + down < height and 0 <= x + right < width):
                continue
            other = numbers[y + down, x + right]
            if last_met_from[other] != pixel:
                last_met_from[other] = pixel
                key = min(own, other) * count + max(own, other)
                pair = np.searchsorted(keys, key)
                if pair < len(keys) and keys[pair] == key:
                    pixels.append(pixel)
                    sides.append(2 * pair + (own > other))
                    distances.append(np.sqrt(down * down + right * right))
    return np.array(pixels, np.int64), np.array(sides, np.int32), np.array(distances, np.float32)
