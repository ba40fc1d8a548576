"""Part-wise similarity: the mean correlation of two affinities over a grid of small parts.

A part's code says in which directions, and how far, its pixels belong together more than they do on
average. Pooling forgives small shifts. Scaling each part to unit length forgives faint contrast, and keeps
one occluded part from outweighing the rest.
"""

import cv2
import numpy as np

from ..affinity.neighbourhood import Disc
from ..common.jit import kernel
from ..common.progress import Progress
from ..common.threads import thread_map
from .measure import Matcher, Measure, as_scene, pieces, places
from .parameters import DetectorParameters

# Chosen by cross-validation on UIUC's training patches.
_PARTS = 200  # about how many a window has
_SIGMA_FACTORS = (1.6, 4.8)  # one for faint edges and one for strong
_RADIUS_FACTOR = 0.6
_NOISE = 0.02  # a spread of affinities under this is damped, not scaled up

_PIXELS_AT_ONCE = 64_000  # of patches that are encoded together
_CACHED_VALUES = 2**18  # of window vectors, which are compared before they leave the cache
_SCANS_A_VECTOR = 6  # gathering one window's vector costs about as much as this many steps of `project`


class PartMeasure(Measure):
    """The similarity runs from -1 to 1, and is 0 for a flat window."""

    pairs_at_once = 12_000

    def __init__(self, parameters: DetectorParameters, shape: tuple[int, int]) -> None:
        super().__init__(parameters, shape)
        side = max(1, round((shape[0] * shape[1] / _PARTS) ** 0.5))
        self.radius = max(1.5, _RADIUS_FACTOR * parameters.radius)
        reach = int(self.radius)
        self.offsets = Disc((reach + 1, reach + 1), self.radius).offsets
        self.margin = reach + side
        self._grid = [_centres(length, side) for length in shape]
        self.centres = np.stack(np.meshgrid(*self._grid, indexing="ij"), axis=-1).reshape(-1, 2)
        self.depth = len(self.offsets) * len(_SIGMA_FACTORS)
        tent = np.convolve(np.ones(side), np.ones(side)) / side**2
        # The middle of an odd offset lies between two pixels.
        self._tents = tent, np.convolve(tent, [0.5, 0.5])

    def encode(self, levels: np.ndarray) -> np.ndarray:
        """(H, W, depth) float32: the code of the part that is centred on each pixel."""
        return self._parts_at(levels[None], *map(np.arange, levels.shape[:2]))[0]

    def encode_patches(self, patches: np.ndarray, progress: Progress | None = None) -> np.ndarray:
        return self._in_batches(patches, list(map(np.arange, self.shape)), progress)

    def patch_vectors(self, patches: np.ndarray, progress: Progress | None = None) -> np.ndarray:
        """The `vectors` of (n, h, w, C) patches, without the codes between their parts' centres."""
        return self._in_batches(patches, self._grid, progress).reshape(len(patches), -1)

    def _in_batches(
        self, patches: np.ndarray, grid: list[np.ndarray], progress: Progress | None
    ) -> np.ndarray:
        batches = pieces(patches, max(1, _PIXELS_AT_ONCE // patches[0, ..., 0].size))
        return np.concatenate(thread_map(lambda batch: self._parts_at(batch, *grid), batches, progress))

    def _parts_at(self, patches: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """(n, rows, columns, depth): the codes of each patch's parts that are centred on this grid."""
        margin = (self.margin, self.margin)
        padded = np.pad(patches, ((0, 0), margin, margin, (0, 0)), "reflect")
        affinity = self.affinity(np.concatenate(padded))
        stacked_rows = np.add.outer(np.arange(len(padded)) * padded.shape[1], rows).ravel()
        starts = self.margin - self.offsets // 2  # a pair counts at its middle
        codes = np.empty((len(stacked_rows), len(columns), len(_SIGMA_FACTORS), len(starts)), np.float32)
        pooled = np.empty((len(starts), *affinity.shape), np.float32)
        for index, factor in enumerate(_SIGMA_FACTORS):
            planes = affinity.with_sigma(factor * self.parameters.sigma).planes()
            for out, plane, (down, right) in zip(pooled, planes, self.offsets.tolist(), strict=True):
                cv2.sepFilter2D(plane, -1, self._tents[right % 2], self._tents[down % 2], dst=out)
            _standardise(pooled, starts, stacked_rows, columns, codes[:, :, index])
        return codes.reshape(len(patches), len(rows), len(columns), self.depth)

    def mirrored(self, codes: np.ndarray) -> np.ndarray:
        turned = np.where(self.offsets[:, :1] > 0, self.offsets * [1, -1], self.offsets)
        channels = np.arange(codes.shape[-1]).reshape(-1, len(turned))[:, places(turned, self.offsets)]
        return codes[:, :, ::-1].take(channels.ravel(), axis=-1)

    def vectors(self, scene: np.ndarray, corners: np.ndarray) -> np.ndarray:
        """For each window, the codes of its parts in one row."""
        starts, steps = corners @ [scene.shape[1], 1], self.centres @ [scene.shape[1], 1]
        parts = scene.reshape(-1, scene.shape[2]).take(starts[:, None] + steps, axis=0)
        return parts.reshape(len(corners), len(steps) * self.depth)

    def plain_matcher(self, exemplars: np.ndarray) -> Matcher:
        described = self.vectors(*as_scene(exemplars)) / np.float32(len(self.centres))
        at_once = max(len(described), _CACHED_VALUES // described.shape[1])

        def match(scene: np.ndarray, corners: np.ndarray) -> np.ndarray:
            span = np.ptp(corners @ [scene.shape[1], 1]) + 1
            if len(described) * span <= _SCANS_A_VECTOR * len(corners):
                return np.column_stack([self.project(scene, corners, one) for one in described])
            return np.vstack([self.vectors(scene, some) @ described.T for some in pieces(corners, at_once)])

        return match

    def agreement(self, window: np.ndarray, exemplar: np.ndarray) -> np.ndarray:
        return np.clip((self.encode(window) * self.encode(exemplar)).sum(axis=-1), 0, 1)

    def project(self, scene: np.ndarray, corners: np.ndarray, template: np.ndarray) -> np.ndarray:
        """`vectors(scene, corners) @ template`, without making the vectors."""
        starts, steps = corners @ [scene.shape[1], 1], self.centres @ [scene.shape[1], 1]
        first, count = starts.min(), np.ptp(starts) + 1
        codes, weights = scene.reshape(-1, self.depth)[first:], template.reshape(len(steps), self.depth)
        scores = np.zeros(count, np.float32)
        # One matrix product serves a whole row of parts, in every window from the first to the last.
        for row in np.unique(self._grid[0]):
            chosen = self.centres[:, 0] == row
            shifts = steps[chosen]
            products = weights[chosen] @ codes[shifts[0] : shifts[-1] + count].T
            for product, shift in zip(products, shifts - shifts[0], strict=True):
                scores += product[shift : shift + count]
        return scores[starts - first]


def _centres(length: int, side: int) -> np.ndarray:
    inset = min(2 * side / 3, (length - 1) / 2)
    count = round((length - 1 - 2 * inset) / side) + 1
    return np.rint(np.linspace(inset, length - 1 - inset, count)).astype(int)


@kernel
def _standardise(
    pooled: np.ndarray, starts: np.ndarray, rows: np.ndarray, columns: np.ndarray, codes: np.ndarray
) -> None:
    """Read each part's K pooled affinities, centre them, and scale them to their σ's share of length 1."""
    count, floor = np.float32(len(pooled)), np.float32(_NOISE**2 * len(pooled))
    line = np.empty((len(pooled), len(columns)), np.float32)  # one row of parts, so that the sums vectorise
    totals, energies = np.empty(len(columns), np.float32), np.empty(len(columns), np.float32)
    for i, row in enumerate(rows):
        totals[:] = energies[:] = 0
        for k, values in enumerate(line):
            source = pooled[k, starts[k, 0] + row, starts[k, 1] :]
            for j in range(len(columns)):
                values[j] = source[np.uint64(columns[j])]
                totals[j] += values[j]
        for values in line:
            for j in range(len(columns)):
                values[j] -= totals[j] / count
                energies[j] += values[j] * values[j]
        for j in range(len(columns)):
            scale = np.float32(1) / np.sqrt((energies[j] + floor) * np.float32(len(_SIGMA_FACTORS)))
            for k in range(len(pooled)):
                codes[i, j, k] = line[k, j] * scale
