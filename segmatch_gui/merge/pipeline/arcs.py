"""The short arcs between small regions, and what the image looks like on either side of each."""

from dataclasses import dataclass

import numpy as np

from ...common.borders import cracks, distinct_pairs
from ...common.jit import inline_kernel, summing_kernel
from ...common.numbering import number_segments
from ...common.progress import Progress
from ...common.threads import thread_map
from .appearance import ENERGIES, GROUPS, WORDS, Appearance

SCALES = 4
_CELL = 8
# Where each scale is probed, in its own pixels: (across the arc, along it).
_PROBES = np.array(
    [(-1.1, -1), (-1.1, 1), (1.1, -1), (1.1, 1), (0, 0), (-2.2, 0), (2.2, 0), (-3.6, 0), (3.6, 0)], np.float32
)
_BEHIND, _AHEAD = len(_PROBES), len(_PROBES) + 1  # the means of the first two probes, and of the next two
# Across the arc; then a little to either side, which tells a true edge from its shoulder; then farther
# out, which tells a step from a line; and along each side, which is large in a coarse texture.
_COMPARED = np.array([(_BEHIND, _AHEAD), (4, 5), (4, 6), (7, _BEHIND), (8, _AHEAD), (7, 8), (0, 1), (2, 3)])
_SIZE = int(GROUPS[-1])
_COLOUR_WORDS, _TEXTONS = int(GROUPS[3]), int(GROUPS[4])
_PROFILE = np.array([-3.5, -2.2, -1.2, -0.5, 0.5, 1.2, 2.2, 3.5], np.float32)


@dataclass(frozen=True, eq=False)
class Arcs:
    """One row for each short stretch of border between two regions."""

    pairs: np.ndarray  # (n, 2)
    lengths: np.ndarray
    centres: np.ndarray  # (n, 2) row and column
    normals: np.ndarray  # (n, 2) unit vectors that point to the lighter side
    straightness: np.ndarray  # the distance between the arc's ends, over its length

    @classmethod
    def between(cls, regions: np.ndarray, lightness: np.ndarray) -> "Arcs":
        """The arcs of (H, W) `regions`, each of which has one `lightness`."""
        first, second = cracks(regions)
        before, after = regions.reshape(-1)[first], regions.reshape(-1)[second]
        pairs, arc = distinct_pairs(before, after)
        start, stop = np.divmod(first, regions.shape[1]), np.divmod(second, regions.shape[1])
        # One centre and normal cannot stand for a long border, so a grid cuts it up.
        cells = 1 + start[0] // _CELL * regions.shape[1] + start[1] // _CELL
        pieces, examples = number_segments(cells * (np.bincount(arc) > 2 * _CELL)[arc] * len(pairs) + arc)
        pairs, arc, lengths = pairs[arc[examples]], pieces, np.bincount(pieces)
        ends = list(zip(start, stop, strict=True))
        centres = np.stack([np.bincount(arc, a + b) / (2 * lengths) for a, b in ends], axis=1)
        signs = np.where(lightness[after] >= lightness[before], 1, -1)
        normals = np.stack([np.bincount(arc, (b - a) * signs) for a, b in ends], axis=1)
        spans = np.hypot(*normals.T)
        normals = normals / np.maximum(spans, 1)[:, None]
        return cls(pairs, *(part.astype(np.float32) for part in (lengths, centres, normals, spans / lengths)))


def arc_features(arcs: Arcs, look: Appearance, progress: Progress | None = None) -> tuple[np.ndarray, ...]:
    """Each arc's (n, features) description, and the (n, 5 SCALES) part that is contrast straight across."""
    pyramid = look.pyramid(SCALES)
    probed = thread_map(
        lambda level: _probe(pyramid[level], (arcs.centres - 0.5) / 2 ** (level + 1), arcs.normals),
        range(SCALES),
        progress,
    )
    contrasts = np.log(np.stack([contrast for contrast, _ in probed], axis=1))
    _, sides = probed[1]
    features = [
        contrasts.reshape(len(contrasts), -1),
        _soften(sides),
        _soften(_profiles(look.colours, arcs.centres, arcs.normals)),
        np.log(arcs.lengths),
        arcs.straightness,
        np.abs(arcs.normals[:, 1]),
        arcs.normals[:, 0],
        np.abs(arcs.centres / np.array(look.words.shape[1:], np.float32) - 0.5),
    ]
    return np.column_stack(features), contrasts[:, :, 0].reshape(len(contrasts), -1)


def _soften(values: np.ndarray) -> np.ndarray:
    """Linear near 0 and logarithmic beyond, with the sign kept."""
    return np.copysign(np.log(1 + np.abs(values)), values)


@summing_kernel
def _profiles(colours: np.ndarray, centres: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """Pixel by pixel across each arc: the step of lightness, its unevenness along the arc, and chroma's."""
    steps = np.empty((len(centres), 3, len(_PROFILE) - 1), np.float32)
    probes = np.empty((len(_PROFILE), 3, 3), np.float32)
    for arc in range(len(centres)):
        for i in range(len(_PROFILE)):
            for line in range(3):
                _interpolate(
                    colours, centres[arc], normals[arc], (_PROFILE[i], 1.3 * (line - 1)), probes[i, line]
                )
        for i in range(len(_PROFILE) - 1):
            lightness = squares = a = b = 0.0
            for line in range(3):
                rise = probes[i + 1, line, 0] - probes[i, line, 0]
                lightness, squares = lightness + rise / 3, squares + rise * rise / 3
                a += probes[i + 1, line, 1] - probes[i, line, 1]
                b += probes[i + 1, line, 2] - probes[i, line, 2]
            steps[arc, 0, i], steps[arc, 1, i] = lightness, np.sqrt(max(squares - lightness**2, 0))
            steps[arc, 2, i] = np.sqrt(a * a + b * b)
    return steps.reshape(len(centres), -1)


@summing_kernel
def _probe(means: np.ndarray, centres: np.ndarray, normals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(n, comparisons, 5) squared distances between probes; and each side's colour and roughness."""
    contrasts = np.empty((len(centres), len(_COMPARED), 5), np.float32)
    sides = np.empty((len(centres), 2, 5), np.float32)
    probes = np.empty((len(_PROBES) + 2, _SIZE), np.float32)
    for arc in range(len(centres)):
        for index in range(len(_PROBES)):
            offset = _PROBES[index, 0], _PROBES[index, 1]
            _interpolate(means, centres[arc], normals[arc], offset, probes[index])
        for i in range(_SIZE):
            probes[_BEHIND, i] = np.float32(0.5) * (probes[0, i] + probes[1, i])
            probes[_AHEAD, i] = np.float32(0.5) * (probes[2, i] + probes[3, i])
        for index in range(len(_COMPARED)):
            compare(probes[_COMPARED[index, 0]], probes[_COMPARED[index, 1]], contrasts[arc, index])
        for side in range(2):
            probe = probes[_BEHIND + side]
            sides[arc, side, 0], sides[arc, side, 1] = probe[0] / 50 - 1, probe[1] / 10
            sides[arc, side, 2], sides[arc, side, 3] = probe[2] / 10, probe[_COLOUR_WORDS - 1]
            sides[arc, side, 4] = probe[8] + probe[9]
    return contrasts, sides.reshape(len(centres), 10)


@inline_kernel
def _interpolate(
    means: np.ndarray, centre: np.ndarray, normal: np.ndarray, offset: tuple[float, float], out: np.ndarray
) -> None:
    """Read the channels of `means` at an offset across and along an arc."""
    height, width = means.shape[:2]
    row = min(max(centre[0] + offset[0] * normal[0] + offset[1] * normal[1], 0), height - 1)
    column = min(max(centre[1] + offset[0] * normal[1] - offset[1] * normal[0], 0), width - 1)
    top, left = int(row), int(column)
    bottom, right = min(top + 1, height - 1), min(left + 1, width - 1)
    down, across = np.float32(row - top), np.float32(column - left)
    a, b, c, d = means[top, left], means[top, right], means[bottom, left], means[bottom, right]
    for i in range(len(out)):
        upper, lower = a[i] + across * (b[i] - a[i]), c[i] + across * (d[i] - c[i])
        out[i] = upper + down * (lower - upper)


@summing_kernel
def compare(first: np.ndarray, second: np.ndarray, out: np.ndarray) -> None:
    """How far two summaries lie apart in each of the `GROUPS`, with a floor that suits a logarithm."""
    energy = colour = texture = np.float32(0)
    for i in range(3, 3 + ENERGIES):
        energy += (first[i] - second[i]) ** 2
    for i in range(WORDS):
        colour += chi_squared(first[_COLOUR_WORDS + i], second[_COLOUR_WORDS + i])
    for i in range(WORDS):
        texture += chi_squared(first[_TEXTONS + i], second[_TEXTONS + i])
    out[0] = 1 + (first[0] - second[0]) ** 2
    out[1] = 0.3 + (first[1] - second[1]) ** 2 + (first[2] - second[2]) ** 2
    out[2], out[3], out[4] = 0.03 + energy, 0.2 + colour, 0.1 + texture


@inline_kernel
def chi_squared(first: np.float32, second: np.float32) -> np.float32:
    return (first - second) * (first - second) / (first + second + np.float32(1e-3))
