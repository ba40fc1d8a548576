"""An image's segments at every detail."""

from dataclasses import dataclass

import numpy as np

from ...common.borders import cracks
from ...common.progress import Progress
from ...oversegment.hierarchy import Hierarchy
from .parameters import SegmentParameters
from .trees import Tree


@dataclass(frozen=True, eq=False, repr=False)
class DetailHierarchy:
    """Nested segmentations of one image. A cut costs one look-up a pixel."""

    regions: np.ndarray
    """(H, W) int32: the segments at detail 1, numbered from 0."""
    tree: Tree
    """How they join. Two stay apart at the details above 1 - the height at which they join."""

    def __repr__(self) -> str:
        return f"DetailHierarchy(shape={self.regions.shape}, up to {self.segment_count(1):,} segments)"

    def segment_count(self, detail: float = 0.5) -> int:
        """The number of segments at a detail from 0 to 1."""
        return 1 + int(np.count_nonzero(self.tree.heights > 1 - SegmentParameters(detail=detail).detail))

    def cut(self, detail: float = 0.5, progress: Progress | None = None) -> np.ndarray:
        """(H, W) int32 labels from 1, at a detail from 0 to 1."""
        return Hierarchy(self.regions, self.tree.joins).cut(self.segment_count(detail), progress)

    def contours(self) -> np.ndarray:
        """(H, W) float32, from 0 to 1: the height of each pixel's boundary with the pixel right or below."""
        first, second = cracks(self.regions)
        heights = self.tree.height_between(self.regions.flat[first], self.regions.flat[second])
        contours = np.zeros(self.regions.size, np.float32)
        np.maximum.at(contours, first, np.minimum(heights, 1))
        return contours.reshape(self.regions.shape)
