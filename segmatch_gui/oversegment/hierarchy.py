"""Nested segmentations, kept as small regions and the order in which they join."""

from dataclasses import dataclass

import numpy as np

from ..common.bands import bands
from ..common.forest import roots_after
from ..common.jit import kernel
from ..common.progress import Progress, report
from .parameters import OversegmentParameters


@dataclass(frozen=True)
class Hierarchy:
    """Every segment count of one image. A cut costs one look-up a pixel."""

    regions: np.ndarray
    """(H, W) int32: the finest segmentation, numbered from 0."""
    joins: np.ndarray
    """(regions - 1, 2) int32, in order: each row gives a segment's name and the lower one that it takes."""

    @property
    def finest_count(self) -> int:
        """The most segments that a cut can have."""
        return len(self.joins) + 1

    def cut(self, n_segments: int, progress: Progress | None = None) -> np.ndarray:
        """(H, W) int32 labels from 1, of exactly `min(n_segments, finest_count)` segments."""
        count = min(OversegmentParameters(n_segments=n_segments).n_segments, self.finest_count)
        joins = self.joins[: self.finest_count - count]
        names = roots_after(joins[:, 0], joins[:, 1], self.finest_count)
        label_of_name = np.zeros(self.finest_count, np.int32)
        labels, used = np.empty_like(self.regions), 0
        for rows in bands(labels.shape):
            used = _paint(self.regions[rows].ravel(), names, label_of_name, used, labels[rows].ravel())
            report(progress, rows.stop / len(labels))
        return labels


@kernel
def _paint(
    regions: np.ndarray, names: np.ndarray, label_of_name: np.ndarray, used: int, labels: np.ndarray
) -> int:
    for pixel in range(len(regions)):
        name = names[regions[pixel]]
        if label_of_name[name] == 0:
            used += 1
            label_of_name[name] = used
        labels[pixel] = label_of_name[name]
    return used
