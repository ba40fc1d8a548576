"""What each pixel adds to a histogram. Votes do not depend on the labeling, so scales share them."""

from typing import NamedTuple

import cv2
import numpy as np

from ..common.jit import kernel
from .colour import CHROMA_AXES, CHROMA_SPREADS

CHROMA_BINS = 5
CHROMA_EDGES = (0.5, 2.0)
"""The inner and the outer bin edge on either side of grey, in `CHROMA_SPREADS`."""


class Votes(NamedTuple):
    """Flat arrays of each pixel's bin and weight, and how many bins there are."""

    bins: np.ndarray
    weights: np.ndarray | None
    size: int

    def at(self, pixels: np.ndarray, shares: np.ndarray) -> "Votes":
        """These shares of these pixels' votes."""
        weights = shares if self.weights is None else shares * self.weights[pixels]
        return Votes(self.bins[pixels], weights, self.size)


def gradient(brightness: np.ndarray, sobel: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's direction (turns, clockwise from rightwards) and slope (grey levels a pixel), flat."""
    size, scale = (3, 1 / 8) if sobel else (1, 1 / 2)
    right, down = (
        cv2.Sobel(brightness, cv2.CV_32F, *order, ksize=size, scale=scale, borderType=cv2.BORDER_REPLICATE)
        for order in ((1, 0), (0, 1))
    )
    _to_polar(right.reshape(-1), down.reshape(-1))
    return right.reshape(-1), down.reshape(-1)


def orientation_votes(
    turns: np.ndarray, slopes: np.ndarray, size: int, weakest: float, soft: bool = False
) -> list[Votes]:
    """Each slope of at least `weakest` goes to the nearest of `size` directions, or in part to two."""
    bins, weights = _nearest_direction(turns, slopes, size, np.float32(weakest))
    if not soft:
        return [Votes(bins, weights, size)]
    position = turns * np.float32(size)
    lower = position.astype(np.uint8)
    upper_weights = weights * (position - lower)
    return [
        Votes(lower % size, weights - upper_weights, size),
        Votes((lower + 1) % size, upper_weights, size),
    ]


def chroma_votes(levels: np.ndarray, space: str, normalised: bool) -> Votes:
    """Each RGB pixel votes for a cell of the 5 × 5 table of its two chroma components."""
    edges = np.outer(CHROMA_SPREADS[space], CHROMA_EDGES).astype(np.float32)
    cells = _chroma_cells(levels.reshape(-1), CHROMA_AXES[space], edges, normalised)
    return Votes(cells, None, CHROMA_BINS**2)


def level_votes(values: np.ndarray, edges: tuple[float, ...]) -> Votes:
    """Each pixel votes for the interval between `edges` that its value lies in."""
    bins = np.zeros(values.size, np.uint8)
    for edge in edges:
        bins += values.reshape(-1) >= edge
    return Votes(bins, None, len(edges) + 1)


def pattern_votes(brightness: np.ndarray) -> Votes:
    """Local binary patterns: which of eight pixels, two away, are brighter by over two grey levels.

    If those form one arc, the bin is their number, 0 to 8. Every other pattern goes to bin 9.
    """
    height, width = brightness.shape
    padded, threshold = np.pad(brightness, 2, "edge"), brightness + np.float32(2)
    ring = [(0, 0), (0, 2), (0, 4), (2, 4), (4, 4), (4, 2), (4, 0), (2, 0)]
    brighter = [padded[y : y + height, x : x + width] > threshold for y, x in ring]
    count, changes = np.zeros((2, height, width), np.uint8)
    for index, this in enumerate(brighter):
        count += this
        changes += this != brighter[index - 1]
    return Votes(np.maximum(count, (changes > 2) * np.uint8(9)).reshape(-1), None, 10)


def tally(cells: np.ndarray, count: int, votes: Votes) -> np.ndarray:
    """The (count, votes.size) histograms of the pixels in each cell."""
    histograms = np.zeros((count, votes.size))
    _tally(histograms, cells.reshape(-1), votes.bins, votes.weights)
    return histograms


@kernel
def _tally(histograms: np.ndarray, cells: np.ndarray, bins: np.ndarray, weights: np.ndarray | None) -> None:
    for pixel in range(len(cells)):
        histograms[np.uint32(cells[pixel]), bins[pixel]] += 1 if weights is None else weights[pixel]


@kernel
def _to_polar(right: np.ndarray, down: np.ndarray) -> None:
    """Overwrite the components with the angle and the length. Unlike libm's atan2, this vectorises."""
    f = np.float32
    for pixel in range(len(right)):
        x, y = right[pixel], down[pixel]
        small, large = min(abs(x), abs(y)), max(abs(x), abs(y), f(1e-30))
        # Measured from the nearer of the axis and the diagonal, the series is exact to 2e-8.
        diagonal = small > f(0.41421356) * large
        t = (small - large if diagonal else small) / (small + large if diagonal else large)
        series = f(0)
        for odd in (15, 13, 11, 9, 7, 5, 3, 1):
            series = f(1 / odd) - t * t * series
        turn = t * series * f(0.5 / np.pi) + (f(0.125) if diagonal else f(0))
        turn = f(0.25) - turn if abs(y) > abs(x) else turn
        turn = f(0.5) - turn if x < 0 else turn
        right[pixel] = f(1) - turn if y < 0 else turn
        down[pixel] = np.sqrt(x * x + y * y)


@kernel
def _nearest_direction(
    turns: np.ndarray, slopes: np.ndarray, size: int, weakest: float
) -> tuple[np.ndarray, np.ndarray]:
    bins, weights = np.empty(len(turns), np.uint8), np.empty_like(slopes)
    for pixel in range(len(turns)):
        nearest = np.int32(turns[pixel] * np.float32(size) + np.float32(0.5))
        bins[pixel] = nearest if nearest < size else 0
        weights[pixel] = slopes[pixel] if slopes[pixel] >= weakest else np.float32(0)
    return bins, weights


@kernel
def _chroma_cells(rgb: np.ndarray, axes: np.ndarray, edges: np.ndarray, normalised: bool) -> np.ndarray:
    cells = np.zeros(len(rgb) // 3, np.uint8)
    for component in range(2):
        to_red, to_green, to_blue = axes[component]
        inner, outer = edges[component]
        for pixel in range(len(cells)):
            red, green, blue = rgb[3 * pixel], rgb[3 * pixel + 1], rgb[3 * pixel + 2]
            value = to_red * red + to_green * green + to_blue * blue
            if normalised:  # as if the pixel were lit to mid-grey
                value *= np.float32(384) / max(red + green + blue, np.float32(3))
            step = (value > -outer) + (value > -inner) + (value > inner) + (value > outer)
            cells[pixel] = cells[pixel] * CHROMA_BINS + step
    return cells
