"""Describe each pair of adjacent regions: their border, how they differ, and what surrounds them."""

import numpy as np

from ...common.jit import inline_kernel, kernel, summing_kernel
from .arcs import chi_squared, compare
from .graph import (
    ABOVE,
    AREA,
    FRAME,
    LENGTH,
    MODE,
    MODES,
    MOMENTS,
    ODDS,
    PLACE,
    SEAMS,
    SQUARES,
    STRENGTH,
    TONE,
    TONES,
    UPRIGHT,
    Graph,
)

# The columns of a region's outline. The weakest two borders are kept, so that a pair can leave out its own.
_PERIMETER, _STRENGTH, _WEAKEST, _NEXT_WEAKEST = range(4)
_MODE_BANDS = (0, 2, 6, MODES)
_OWN, _RATIOS, _PLAIN = 14, 23, 10
STRENGTH_FEATURE = 2 * _OWN + _RATIOS + 6
"""The column of `pair_features` that holds the mean strength of the border's arcs."""


def pair_features(graph: Graph) -> np.ndarray:
    """(pairs, features) float32. Where the two regions are described in turn, the smaller comes first."""
    areas = graph.regions[:, AREA]
    means = graph.regions / areas[:, None]
    swap = areas[graph.pairs[:, 0]] > areas[graph.pairs[:, 1]]
    pairs = np.where(swap[:, None], graph.pairs[:, ::-1], graph.pairs)
    borders = graph.borders / graph.borders[:, :1]
    borders[:, LENGTH] = graph.borders[:, LENGTH]
    outlines = _outlines(len(graph), pairs, borders)
    own = _own_features(means, areas, outlines)
    ratios, plain = _shared_features(means, areas, outlines, pairs, borders)
    whole = graph.regions[:, SEAMS:TONE].sum(axis=0)
    setting = [whole[1] / whole[0], outlines[:, _STRENGTH].sum() / outlines[:, _PERIMETER].sum()]
    return np.concatenate(
        [
            own[pairs].reshape(len(pairs), -1),
            np.log(ratios),
            plain,
            borders[:, ABOVE:],
            np.full((len(pairs), 2), setting, np.float32),
        ],
        axis=1,
    )


@kernel
def _outlines(count: int, pairs: np.ndarray, borders: np.ndarray) -> np.ndarray:
    outlines = np.zeros((count, 4), np.float32)
    outlines[:, _WEAKEST:] = 1
    for index in range(len(pairs)):
        length, strength = borders[index, LENGTH], borders[index, STRENGTH]
        for side in range(2):
            outline = outlines[pairs[index, side]]
            outline[_PERIMETER] += length
            outline[_STRENGTH] += length * strength
            outline[_NEXT_WEAKEST] = min(outline[_NEXT_WEAKEST], max(outline[_WEAKEST], strength))
            outline[_WEAKEST] = min(outline[_WEAKEST], strength)
    return outlines


@kernel
def _own_features(means: np.ndarray, areas: np.ndarray, outlines: np.ndarray) -> np.ndarray:
    """Each region's size, shape, place, colour and roughness."""
    features, pixels = np.empty((len(means), _OWN), np.float32), areas.sum()
    for region in range(len(means)):
        mean, area, outline, out = means[region], areas[region], outlines[region], features[region]
        tall, wide, _ = _spread(mean[MOMENTS:])
        inner_length = max(mean[SEAMS] * area - outline[_PERIMETER], 0)
        inner_strength = max(mean[SEAMS + 1] * area - outline[_STRENGTH], 0)
        out[0] = np.log(area / pixels)
        out[1] = np.log(outline[_PERIMETER] ** 2 / area)
        out[2] = np.log((tall + 1e-5) / (wide + 1e-5))
        out[3] = np.log((tall + wide + 1e-5) * pixels / area)
        for side in range(3):
            out[4 + side] = np.sqrt(mean[FRAME + side] * np.sqrt(area))
        out[7], out[8], out[9] = mean[0], np.arcsinh(mean[1] / 8), np.arcsinh(mean[2] / 8)
        out[10], out[11] = mean[3] + mean[4], mean[13] + mean[14]
        out[12] = np.log(1 + _variance(mean, 0))
        out[13] = np.log((inner_strength + 1) / (inner_length + 20))
    return features


@summing_kernel
def _shared_features(
    means: np.ndarray, areas: np.ndarray, outlines: np.ndarray, pairs: np.ndarray, borders: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """What depends on both regions: positive values whose logarithms count, and plain ones."""
    ratios, plain = np.empty((len(pairs), _RATIOS), np.float32), np.empty((len(pairs), _PLAIN), np.float32)
    pixels = areas.sum()
    for index in range(len(pairs)):
        small, large, border = pairs[index, 0], pairs[index, 1], borders[index]
        _differences(means[small], means[large], ratios[index])
        length, strength = border[LENGTH], border[STRENGTH]
        tall, wide, skew = _spread(border[PLACE:])
        ratios[index, 16] = length / np.sqrt(pixels)
        ratios[index, 17] = strength + 1e-3
        ratios[index, 18] = 1e-2 + (tall + wide) * pixels / length**2
        ratios[index, 19] = 1e-3 + max(tall * wide - skew**2, 0) / (tall + wide + 1e-5) ** 2
        for side in range(2):
            outline = outlines[pairs[index, side]]
            rest = max(outline[_STRENGTH] - length * strength, 0) + 1
            weakest = outline[_NEXT_WEAKEST] if strength <= outline[_WEAKEST] else outline[_WEAKEST]
            ratios[index, 20 + side] = length / outline[_PERIMETER]
            plain[index, side] = rest / (outline[_PERIMETER] - length + 2)
            plain[index, 2 + side] = np.sqrt(weakest)
            plain[index, 4 + side] = length / outline[_PERIMETER]
        ratios[index, 22] = 1e-4 + _distance(means[small], means[large], MOMENTS, MOMENTS + 2)
        plain[index, 6], plain[index, 7], plain[index, 8] = strength, border[ODDS], border[UPRIGHT]
        plain[index, 9] = means[small, MOMENTS] - means[large, MOMENTS]
    return ratios, plain


@summing_kernel
def _differences(first: np.ndarray, second: np.ndarray, out: np.ndarray) -> None:
    """Sixteen measures of how unlike two regions are."""
    compare(first, second, out)
    tones = np.float32(0.01)
    for column in range(TONE, TONE + TONES):
        tones += chi_squared(first[column], second[column])
    out[5] = tones
    for channel in range(3):
        spread = 1 + _variance(first, channel) + _variance(second, channel)
        out[6 + channel] = 0.02 + (first[channel] - second[channel]) ** 2 / spread
    for band in range(3):
        out[9 + band] = 1e-5 + _distance(
            first, second, MODE + _MODE_BANDS[band], MODE + _MODE_BANDS[band + 1]
        )
    # Shading scales chroma with lightness, and leaves hue alone.
    dark, light = first[0] + 16, second[0] + 16
    out[12] = 1e-4 + (first[1] / dark - second[1] / light) ** 2 + (first[2] / dark - second[2] / light) ** 2
    chromas = np.sqrt((first[1] ** 2 + first[2] ** 2 + 4) * (second[1] ** 2 + second[2] ** 2 + 4))
    out[13] = 1.005 - (first[1] * second[1] + first[2] * second[2] + 4) / chromas
    out[14] = 0.01 + _distance(first, second, 13, 15)
    out[15] = 0.01 + (first[15] - second[15]) ** 2


@inline_kernel
def _distance(first: np.ndarray, second: np.ndarray, start: int, stop: int) -> np.float32:
    total = np.float32(0)
    for column in range(start, stop):
        total += (first[column] - second[column]) ** 2
    return total


@inline_kernel
def _variance(mean: np.ndarray, channel: int) -> float:
    return max(mean[SQUARES + channel] - mean[channel] ** 2, 0)


@inline_kernel
def _spread(moments: np.ndarray) -> tuple[float, float, float]:
    """The variances of y and x, and their covariance."""
    y, x = moments[0], moments[1]
    return max(moments[2] - y * y, 0), max(moments[3] - x * x, 0), moments[4] - x * y
