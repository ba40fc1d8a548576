"""From an image to the vectors that stand for it, in a form where distance means unlikeness."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from ..common.images import ValueRange
from ..common.progress import Progress, portion
from ..oversegment import watershed_scales
from .colour import as_rgb, checked_picture, picture_levels
from .pairs import PairDescriptors, describe_labelings
from .parameters import ExtractionParameters, FeatureParameters
from .parts import unit
from .sift import dense_sift

PART_WEIGHTS = {"shape": 0.5, "chroma": 0.4, "tone": 0.3}
"""Against 1 for the other parts. At full weight, these peaked histograms would drown the gradients."""


def describe_scales(
    image: ArrayLike,
    parameters: ExtractionParameters | None = None,
    *,
    value_range: ValueRange | None = None,
    progress: Progress | None = None,
) -> list[PairDescriptors]:
    """The pair descriptors of an (H, W) or (H, W, 3) image at each chosen watershed scale.

    >>> noise = np.random.default_rng(0).random((90, 90, 3))
    >>> [len(scale.segments.values) for scale in describe_scales(noise)]
    [290, 181, 113, 71]
    """
    settings, picture = parameters or ExtractionParameters(), checked_picture(image)
    scales = watershed_scales(
        picture, settings.n_segments, value_range=value_range, progress=portion(progress, 0, 0.8)
    )
    chosen = [scales[scale] for scale in settings.scales]
    return describe_labelings(
        picture, chosen, settings.pair, value_range=value_range, progress=portion(progress, 0.8, 1)
    )


def weighted(descriptors: PairDescriptors) -> np.ndarray:
    """The vectors with `PART_WEIGHTS` applied, squared since `rooted` will take their root."""
    weights = [PART_WEIGHTS.get(column.partition("_")[0], 1) for column in descriptors.columns]
    return descriptors.vectors * np.square(weights, dtype=np.float32)


def rooted(vectors: np.ndarray) -> np.ndarray:
    """Square roots, scaled to length 1: the product of two is their Bhattacharyya coefficient."""
    return unit(np.sqrt(vectors, dtype=np.float32))


def image_features(
    image: ArrayLike,
    parameters: FeatureParameters | None = None,
    *,
    value_range: ValueRange | None = None,
    progress: Progress | None = None,
) -> np.ndarray:
    """The (n, d) vectors of an image, in a compact type. Grey and colour images give the same d."""
    settings, levels = parameters or FeatureParameters(), picture_levels(image, value_range)
    shrink = settings.longest_side / max(levels.shape[:2])
    if shrink < 1:
        size = [max(1, round(side * shrink)) for side in levels.shape[1::-1]]
        levels = np.atleast_3d(cv2.resize(levels, size, interpolation=cv2.INTER_AREA))
    picture = np.rint(as_rgb(levels).clip(0, 255)).astype(np.uint8)
    if settings.descriptor != "pairs":
        return dense_sift(picture, opponent=settings.descriptor == "opponent-sift")
    scales = describe_scales(picture, settings.extraction, progress=progress)
    return np.vstack([weighted(scale) for scale in scales]).astype(np.float16)
