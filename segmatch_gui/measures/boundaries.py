"""Score a segmentation's boundaries against several people's labelings, as the BSDS benchmark does."""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..common.progress import Progress, portion
from .matching import matched_pixels
from .regions import References, checked_references
from .thinning import thin_boundaries

TOLERANCE = 0.0075
"""How far apart two boundary pixels may lie and still match, as a share of the image's diagonal."""

MAX_DIAGONAL = 2048


@dataclass(frozen=True)
class BoundaryScores:
    """Counts of boundary pixels, and their ratios. Adding two pools their counts."""

    confirmed: int = 0
    """The segmentation's pixels that match those of at least one reference."""
    drawn: int = 0
    """All of the segmentation's pixels."""
    found: int = 0
    """The references' pixels that match one of the segmentation's."""
    wanted: int = 0
    """All of the references' pixels."""

    @property
    def precision(self) -> float:
        """`confirmed / drawn`; 1 if nothing is drawn."""
        return self.confirmed / self.drawn if self.drawn else 1.0

    @property
    def recall(self) -> float:
        """`found / wanted`; 1 if nothing is wanted."""
        return self.found / self.wanted if self.wanted else 1.0

    @property
    def f_measure(self) -> float:
        """The harmonic mean of precision and recall."""
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)

    def __add__(self, other: "BoundaryScores") -> "BoundaryScores":
        return BoundaryScores(*map(sum, zip(astuple(self), astuple(other), strict=True)))


def boundary_scores(
    labels: ArrayLike, refs: References, *, progress: Progress | None = None
) -> BoundaryScores:
    """Boundary precision and recall of (H, W) `labels` against labelings of the same shape.

    Boundaries are thinned, and matched one to one with each reference's in turn, within `TOLERANCE`.
    As that distance grows with the image, one whose diagonal exceeds `MAX_DIAGONAL` is scored on every
    second, third, ... row and column.

    >>> halves, quarters = np.tile(np.arange(200) // [[[100]], [[50]]], (1, 200, 1))
    >>> scores = boundary_scores(quarters, [halves])
    >>> round(scores.precision, 3), scores.recall
    (0.333, 1.0)
    """
    labels, refs = checked_references(labels, refs)
    drawn, *wanted = boundary_maps([labels, *refs], portion(progress, 0, 0.3))
    return match_boundaries(drawn, wanted, portion(progress, 0.3, 1))


def boundary_maps(labelings: Sequence[np.ndarray], progress: Progress | None = None) -> list[np.ndarray]:
    """The thin boundaries of checked labelings of one shape, at the size at which they are matched."""
    shape, count = labelings[0].shape, len(labelings)
    if len(shape) != 2:
        raise ValueError(f"Boundaries are scored on flat labelings; got shape {shape}.")
    step = math.ceil(math.hypot(*shape) / MAX_DIAGONAL)
    return [
        thin_boundaries(labels[::step, ::step], portion(progress, index / count, (index + 1) / count))
        for index, labels in enumerate(labelings)
    ]


def match_boundaries(
    drawn: np.ndarray, wanted: Sequence[np.ndarray], progress: Progress | None = None
) -> BoundaryScores:
    """The scores of one of `boundary_maps` against others."""
    reach, count = TOLERANCE * math.hypot(*drawn.shape), len(wanted)
    confirmed, found = np.zeros_like(drawn), 0
    for index, theirs in enumerate(wanted):
        matched = matched_pixels(drawn, theirs, reach, portion(progress, index / count, (index + 1) / count))
        confirmed |= matched
        found += _count(matched)
    return BoundaryScores(_count(confirmed), _count(drawn), found, sum(map(_count, wanted)))


def _count(mask: np.ndarray) -> int:
    return int(np.count_nonzero(mask))
