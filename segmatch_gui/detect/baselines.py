"""The measures that structure is compared against. Each describes a window as a whole."""

from abc import abstractmethod

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.stats import rankdata

from ..common.images import luma
from .measure import Matcher, Measure, as_scene, crops

_EIGENPATCHES = 50  # of each class
_SIFT_SIDE = 16
_EDGE_POINTS = 100
_RINGS, _SECTORS = 5, 12


class VectorMeasure(Measure):
    """A measure that turns each window into a vector, and takes dot products."""

    pairs_at_once = 20_000

    def encode(self, levels: np.ndarray) -> np.ndarray:
        return luma(levels)

    @abstractmethod
    def vectors(self, scene: np.ndarray, corners: np.ndarray) -> np.ndarray:
        """One row for each window."""

    def compare(self, windows: np.ndarray, exemplars: np.ndarray) -> np.ndarray:
        """The (windows, exemplars) similarities of vectors."""
        return windows @ exemplars.T

    def plain_matcher(self, exemplars: np.ndarray) -> Matcher:
        described = self.vectors(*as_scene(exemplars))
        return lambda scene, corners: self.compare(self.vectors(scene, corners), described)


class Correlation(VectorMeasure):
    """Normalized correlation."""

    def vectors(self, scene: np.ndarray, corners: np.ndarray) -> np.ndarray:
        return _standardised(crops(scene, corners, self.shape))


class OrdinalCorrelation(VectorMeasure):
    """Spearman's correlation of the grey levels' ranks."""

    pairs_at_once = 2000

    def vectors(self, scene: np.ndarray, corners: np.ndarray) -> np.ndarray:
        return _standardised(rankdata(crops(scene, corners, self.shape).reshape(len(corners), -1), axis=1))


class Eigenpatches(Correlation):
    """PCA: the exemplars are each class's leading eigenvectors, whose sign means nothing."""

    def candidates(self, patches: np.ndarray) -> np.ndarray:
        _, strengths, axes = np.linalg.svd(_standardised(luma(patches)), full_matrices=False)
        axes = axes[: min(_EIGENPATCHES, max(1, np.count_nonzero(strengths > 1e-3)))]
        levels = 127.5 + 127.5 * axes / np.abs(axes).max(axis=1, keepdims=True)
        return levels.reshape(-1, *self.shape, 1).repeat(patches.shape[-1], axis=-1)

    def compare(self, windows: np.ndarray, exemplars: np.ndarray) -> np.ndarray:
        return np.abs(windows @ exemplars.T)


class Sift(VectorMeasure):
    """One upright SIFT vector of the window at 16×16. At unit length, dot products rank as distances do."""

    pairs_at_once = 1000

    def vectors(self, scene: np.ndarray, corners: np.ndarray) -> np.ndarray:
        # One call describes them all, side by side, with a margin as wide as a descriptor's reach.
        side, pitch = _SIFT_SIDE, _SIFT_SIDE + 12
        windows = crops(scene, corners, self.shape)
        small = np.stack([cv2.resize(w, (side, side), interpolation=cv2.INTER_AREA) for w in windows])
        sheet = np.pad(_bytes(small), ((0, 0), (6, 6), (6, 6)), "edge").reshape(-1, pitch)
        keypoints = [cv2.KeyPoint(pitch / 2, (n + 0.5) * pitch, side / 6, 0) for n in range(len(small))]
        return _unit(cv2.SIFT.create().compute(sheet, keypoints)[1])


class ShapeContext(VectorMeasure):
    """1 minus the mean χ² cost of the best pairing of 100 edge points, by their log-polar histograms."""

    pairs_at_once = 32
    least_stride = 4

    def vectors(self, scene: np.ndarray, corners: np.ndarray) -> np.ndarray:
        return np.stack([_shape_contexts(window) for window in crops(scene, corners, self.shape)])

    def compare(self, windows: np.ndarray, exemplars: np.ndarray) -> np.ndarray:
        from sklearn.metrics.pairwise import additive_chi2_kernel

        scores = np.empty((len(windows), len(exemplars)))
        for row, window in zip(scores, windows, strict=True):
            costs = additive_chi2_kernel(np.concatenate(exemplars), window) / -2
            row[:] = [1 - cost[linear_sum_assignment(cost)].mean() for cost in np.split(costs, len(row))]
        return scores


def _shape_contexts(window: np.ndarray) -> np.ndarray:
    edges = np.argwhere(cv2.Canny(_bytes(window), 100, 200)) @ [1j, 1]
    histograms = np.zeros((_EDGE_POINTS, _RINGS * _SECTORS), np.float32)
    if len(edges) < 2:
        return histograms + 1 / histograms.shape[1]
    points = edges[np.linspace(0, len(edges) - 1, _EDGE_POINTS).astype(int)]
    steps = points - points[:, None]
    rings = np.digitize(np.abs(steps) / np.abs(steps).mean(), np.geomspace(1 / 8, 1, _RINGS - 1))
    sectors = (np.angle(steps) // (2 * np.pi / _SECTORS)).astype(int) % _SECTORS
    np.add.at(histograms, (np.arange(_EDGE_POINTS)[:, None], rings * _SECTORS + sectors), 1 / _EDGE_POINTS)
    return histograms


def _bytes(levels: np.ndarray) -> np.ndarray:
    return np.clip(np.rint(levels), 0, 255).astype(np.uint8)


def _standardised(windows: np.ndarray) -> np.ndarray:
    rows = windows.reshape(len(windows), -1).astype(np.float32, copy=False)
    return _unit(rows - rows.mean(axis=1, keepdims=True))


def _unit(rows: np.ndarray) -> np.ndarray:
    """Rows of length 1, or about 0 where they hold only rounding."""
    return rows / np.maximum(np.sqrt(np.einsum("ij,ij->i", rows, rows)), 0.1)[:, None]
