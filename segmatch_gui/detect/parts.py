"""Part-wise similarity: the mean correlation of two affinities over a grid of small parts.

A part's code says in which directions, and how far, its pixels belong together more than they do on
average. Pooling forgives small shifts. Scaling each part to unit length forgives faint contrast, and keeps
one occluded part from outweighing the rest.
"""

import cv2
import numpy as np

from ..affinity.neighbourhood import Disc
from ..common.progress import Progress
from ..common.threads import thread_map
from .baselines import VectorMeasure
from .measure import pieces, places
from .parameters import DetectorParameters

# Chosen by cross-validation on UIUC's training patches.
_PARTS = 200  # about how many a window has
_SIGMA_FACTORS = (1.6, 4.8)  # one for faint edges and one for strong
_RADIUS_FACTOR = 0.6
_NOISE = 0.02  # a spread of affinities under this is damped, not scaled up


class PartMeasure(VectorMeasure):
    """The similarity runs from -1 to 1, and is 0 for a flat window."""

    pairs_at_once = 12_000

    def __init__(self, parameters: DetectorParameters, shape: tuple[int, int]) -> None:
        super().__init__(parameters, shape)
        side = max(1, round((shape[0] * shape[1] / _PARTS) ** 0.5))
        self.radius = max(1.5, _RADIUS_FACTOR * parameters.radius)
        reach = int(self.radius)
        self.offsets = Disc((reach + 1, reach + 1), self.radius).offsets
        self.margin = reach + side
        rows, columns = (_centres(length, side) for length in shape)
        self.centres = np.stack(np.meshgrid(rows, columns, indexing="ij"), axis=-1).reshape(-1, 2)
        self.depth = len(self.offsets) * len(_SIGMA_FACTORS)
        tent = np.convolve(np.ones(side), np.ones(side)) / side**2
        # The middle of an odd offset lies between two pixels.
        self._tents = tent, np.convolve(tent, [0.5, 0.5])

    def encode(self, levels: np.ndarray) -> np.ndarray:
        """(H, W, depth) float32: the code of the part that is centred on each pixel."""
        return self._encode_stack(levels[None])[0]

    def encode_patches(self, patches: np.ndarray, progress: Progress | None = None) -> np.ndarray:
        at_once = max(1, 32_000 // patches[0, ..., 0].size)
        return np.concatenate(thread_map(self._encode_stack, pieces(patches, at_once), progress))

    def _encode_stack(self, patches: np.ndarray) -> np.ndarray:
        margin = (self.margin, self.margin)
        padded = np.pad(patches, ((0, 0), margin, margin, (0, 0)), "reflect")
        affinity = self.affinity(np.concatenate(padded))
        codes = np.empty((len(_SIGMA_FACTORS), len(self.offsets), *patches.shape[:3]), np.float32)
        for code, factor in zip(codes, _SIGMA_FACTORS, strict=True):
            planes = affinity.with_sigma(factor * self.parameters.sigma).planes()
            self._pool(planes, code)
            code -= code.mean(axis=0)
            energy = np.einsum("k...,k...->...", code, code) + np.float32(_NOISE**2 * len(code))
            code /= np.sqrt(energy * len(codes))
        return np.ascontiguousarray(np.moveaxis(codes.reshape(-1, *patches.shape[:3]), 0, -1))

    def _pool(self, planes: np.ndarray, out: np.ndarray) -> None:
        """Average the planes of stacked, padded patches over each part, into `out` (K, n, h, w)."""
        count, height, width = out.shape[1:]
        for code, plane, (down, right) in zip(out, planes, self.offsets.tolist(), strict=True):
            pooled = cv2.sepFilter2D(plane, -1, self._tents[right % 2], self._tents[down % 2])
            top, left = self.margin - down // 2, self.margin - right // 2  # a pair counts at its middle
            code[:] = pooled.reshape(count, -1, plane.shape[1])[:, top : top + height, left : left + width]

    def mirrored(self, codes: np.ndarray) -> np.ndarray:
        turned = np.where(self.offsets[:, :1] > 0, self.offsets * [1, -1], self.offsets)
        channels = np.arange(codes.shape[-1]).reshape(-1, len(turned))[:, places(turned, self.offsets)]
        return codes[:, :, ::-1].take(channels.ravel(), axis=-1)

    def vectors(self, scene: np.ndarray, corners: np.ndarray) -> np.ndarray:
        starts, steps = corners @ [scene.shape[1], 1], self.centres @ [scene.shape[1], 1]
        parts = scene.reshape(-1, scene.shape[2]).take(starts[:, None] + steps, axis=0)
        return parts.reshape(len(corners), len(steps) * self.depth)

    def compare(self, windows: np.ndarray, exemplars: np.ndarray) -> np.ndarray:
        return windows @ exemplars.T / len(self.centres)

    def agreement(self, window: np.ndarray, exemplar: np.ndarray) -> np.ndarray:
        return np.clip((self.encode(window) * self.encode(exemplar)).sum(axis=-1), 0, 1)

    def project(self, scene: np.ndarray, corners: np.ndarray, template: np.ndarray) -> np.ndarray:
        """`vectors(scene, corners) @ template`, without making the vectors."""
        starts, steps = corners @ [scene.shape[1], 1], self.centres @ [scene.shape[1], 1]
        first, count = starts.min(), np.ptp(starts) + 1
        codes, weights = scene.reshape(-1, self.depth)[first:], template.reshape(len(steps), self.depth)
        scores = np.zeros(count, np.float32)
        # One matrix product serves a whole row of parts, in every window from the first to the last.
        for row in np.unique(self.centres[:, 0]):
            chosen = self.centres[:, 0] == row
            shifts = steps[chosen]
            products = weights[chosen] @ codes[shifts[0] : shifts[-1] + count].T
            for product, shift in zip(products, shifts - shifts[0], strict=True):
                scores += product[shift : shift + count]
        return scores[starts - first]


def _centres(length: int, side: int) -> np.ndarray:
    inset = min(2 * side / 3, (length - 1) / 2)
    return np.rint(np.linspace(inset, length - 1 - inset, round((length - 1 - 2 * inset) / side) + 1)).astype(
        int
    )
