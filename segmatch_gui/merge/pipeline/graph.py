"""Regions and their borders as sums, which merging only has to add up."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import eigh
from scipy.special import expit

from ...common.borders import distinct_pairs
from ...common.jit import kernel
from .appearance import GROUPS, Appearance
from .arcs import Arcs

MODES = 16
STRENGTHS = np.array([0.05, 0.15, 0.3, 0.5, 0.7], np.float32)
TONES = 16

# The columns of a region's sums, after those of `Appearance.totals`.
AREA = int(GROUPS[-1])
MOMENTS = AREA + 1  # y, x, y², x², xy, in units of the square root of the image's area
SQUARES = MOMENTS + 5  # of the three colours
FRAME = SQUARES + 3  # its length along the image's top, bottom and sides
SEAMS = FRAME + 3  # the length, and the summed strength, of all its arcs, inner ones too
TONE = SEAMS + 2  # a histogram of lightness
MODE = TONE + TONES  # see `Graph.with_modes`

# The columns of a border's sums, each weighted by the arcs' lengths. The arcs' contrasts come last.
LENGTH, STRENGTH, ODDS, UPRIGHT = range(4)
PLACE = 4  # moments, as above
ABOVE = PLACE + 5  # how much of it passes each of `STRENGTHS`


@dataclass(frozen=True, eq=False)
class Graph:
    """Numbered regions, and the borders between those that touch."""

    regions: np.ndarray  # (n, columns) float32
    pairs: np.ndarray  # (m, 2) int32
    borders: np.ndarray  # (m, columns) float32

    @classmethod
    def of(cls, sums: np.ndarray, arcs: Arcs, odds: np.ndarray, contrasts: np.ndarray) -> "Graph":
        """From `region_sums`, and each arc's log odds of being a boundary."""
        strengths = expit(odds)
        borders = np.column_stack(
            [
                np.ones_like(odds),
                strengths,
                odds,
                np.abs(arcs.normals[:, 1]),
                *_moments(*arcs.centres.T / np.sqrt(sums[:, AREA].sum())),
                strengths[:, None] > STRENGTHS,
                contrasts,
            ]
        )
        borders *= arcs.lengths[:, None]
        regions = sums.copy()
        for ends in arcs.pairs.T:
            regions[:, SEAMS:TONE] += _add_rows(borders[:, :ODDS].copy(), ends.copy(), len(sums))
        return cls(regions, arcs.pairs, borders).merged(np.arange(len(sums), dtype=np.int32))

    def __len__(self) -> int:
        return len(self.regions)

    def merged(self, numbers: np.ndarray) -> "Graph":
        """The graph in which region i has become part of region `numbers[i]`."""
        first, second = numbers[self.pairs.T]
        pairs, which = distinct_pairs(first, second)
        borders, kept = _add_rows(self.borders, which, len(pairs)), pairs[:, 0] != pairs[:, 1]
        return Graph(_add_rows(self.regions, numbers, int(numbers.max()) + 1), pairs[kept], borders[kept])

    def with_modes(self) -> "Graph":
        """Add the slowest modes of diffusion across weak borders, which see closed outlines from afar.

        They are the normalized-cut eigenvectors, each over the square root of its eigenvalue.
        """
        lengths, areas = self.borders[:, LENGTH].astype(float), self.regions[:, AREA].astype(float)
        flow = np.zeros((len(self), len(self)))
        flow[*self.pairs.T] = lengths * (np.exp(-12 * self.borders[:, STRENGTH] / lengths) + 1e-4)
        flow += flow.T
        scale = 1 / np.sqrt(areas / areas.sum())
        laplacian = (np.diag(flow.sum(axis=1)) - flow) * np.outer(scale, scale)
        count = min(MODES, len(self) - 1)
        rates, modes = eigh(laplacian, subset_by_index=(0, count), check_finite=False)
        regions = self.regions.copy()
        regions[:, MODE : MODE + count] = modes[:, 1:] * (scale * areas)[:, None] / np.sqrt(rates[1:])
        return replace(self, regions=regions)


def region_sums(regions: np.ndarray, look: Appearance) -> np.ndarray:
    """The sums of (H, W) `regions`, numbered from 0, apart from those that need the arcs."""
    count = int(regions.max()) + 1
    sums = np.zeros((count, MODE + MODES), np.float32)
    sums[:, :AREA] = look.totals(regions, count)
    _add_pixels(regions, look.values, sums)
    for column, edge in enumerate([regions[0], regions[-1], regions[:, [0, -1]].ravel()], FRAME):
        sums[:, column] = np.bincount(edge, minlength=count)
    return sums


def _moments(y: np.ndarray, x: np.ndarray) -> list[np.ndarray]:
    return [y, x, y * y, x * x, x * y]


@kernel
def _add_pixels(regions: np.ndarray, colours: np.ndarray, sums: np.ndarray) -> None:
    unit = 1 / np.sqrt(regions.size)
    for row in range(regions.shape[0]):
        for column in range(regions.shape[1]):
            total, y, x = sums[regions[row, column]], row * unit, column * unit
            for offset, value in enumerate((1.0, y, x, y * y, x * x, x * y)):
                total[AREA + offset] += value
            for channel in range(3):
                total[SQUARES + channel] += colours[channel, row, column] ** 2
            tone = min(max(colours[0, row, column] / 100, 0), 0.9999) * (TONES - 1)
            total[TONE + int(tone)] += 1 - tone % 1
            total[TONE + int(tone) + 1] += tone % 1


@kernel
def _add_rows(rows: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    sums = np.zeros((count, rows.shape[1]), np.float32)
    for index in range(len(rows)):
        total, row = sums[groups[index]], rows[index]
        for column in range(len(row)):
            total[column] += row[column]
    return sums
