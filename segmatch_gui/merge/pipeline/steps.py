"""`segment`, from the image to its hierarchy."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from ...affinity.sources import image_affinity
from ...common.images import ValueRange
from ...common.progress import Progress, portion
from ...oversegment.colours import colours_of
from ...oversegment.watershed import watershed_hierarchy
from ..greedy import anneal
from .hierarchy import DetailHierarchy
from .parameters import SegmentParameters
from .refine import refine
from .trees import Tree

WORKING_PIXELS = 321 * 481 // 4


def segment(
    image: ArrayLike,
    detail: float = 0.5,
    *,
    value_range: ValueRange | None = None,
    channels: bool | None = None,
    progress: Progress | None = None,
) -> np.ndarray:
    """(H, W) int32 labels from 1, at a `detail` from 0 (coarse) to 1 (fine)."""
    detail = SegmentParameters(detail=detail).detail
    hierarchy = segment_hierarchy(
        image, value_range=value_range, channels=channels, progress=portion(progress, 0, 0.98)
    )
    return hierarchy.cut(detail, portion(progress, 0.98, 1))


def segment_hierarchy(
    image: ArrayLike,
    *,
    value_range: ValueRange | None = None,
    channels: bool | None = None,
    progress: Progress | None = None,
) -> DetailHierarchy:
    """The results of `segment` at every detail."""
    colours = colours_of(image, value_range, channels, portion(progress, 0, 0.1))
    zoom = min(1, (WORKING_PIXELS * 3 / colours.size) ** 0.5)
    size = [max(1, round(side * zoom)) for side in colours.shape[1::-1]]
    working = cv2.resize(colours, size, interpolation=cv2.INTER_AREA)
    regions = watershed_hierarchy(working).cut(800) - 1
    affinity = image_affinity(working, radius=3, cue="channels", value_range=(0, 255))
    stages = [affinity.with_sigma(sigma) for sigma in np.geomspace(1, 60, 12)]
    history = anneal(stages, regions, progress=portion(progress, 0.1, 0.8))
    sigmas = np.repeat(
        [stage.sigma or 1 for stage in history.stages],
        np.diff([*(stage.start for stage in history.stages), len(history)]),
    )
    count = int(regions.max()) + 1
    rest = np.stack([np.arange(count), np.zeros(count, int)], axis=1)
    pairs = np.concatenate([regions.flat[history.pairs - 1].reshape(-1, 2), rest])
    tree = Tree.spanning(count, pairs, np.append(np.log(sigmas) / np.log(60) + 1e-3, np.full(count, 2)))
    return refine(DetailHierarchy(regions, tree), working, colours, portion(progress, 0.8, 1))
