"""Affinities of images, labelings and points."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
from numpy.typing import ArrayLike

from ..common.images import ValueRange, grey_levels
from ..common.interrupt import interruptible
from ..common.labels import check_same_shape, checked_labels
from ..common.progress import Progress, portion
from .combine import joint_affinity
from .cues import EDGE_GAIN, Picture, barrier_term, cue_affinity, edge_levels
from .model import Affinity, Term, feature_cue, labeling_over
from .neighbourhood import Disc, NearPoints, positive
from .parameters import cue_names


def image_affinity(
    image: ArrayLike,
    sigma: float = 10,
    radius: float = 5,
    cue: str = "intensity",
    *,
    edges: ArrayLike | None = None,
    value_range: ValueRange | None = None,
    channels: bool | None = None,
    spacing: Sequence[float] | None = None,
    progress: Progress | None = None,
) -> Affinity:
    """The affinity exp(-|F_m - F_n|² / 2σ²) between pixels within `radius` of each other.

    Parameters
    ----------
    image : (H, W) or (Z, H, W) array, with or without a last axis of channels
    sigma
        In grey levels of 0-255.
    radius
        D, in pixels.
    cue
        What F is: "intensity" (the luma of an RGB image), "lab" (CIELAB, with L stretched to 0-255 and
        a and b alike), "channels" (the values themselves) or "texture" (the roughness in each direction).
        Under "contours", the strongest contour between the pixels stands in place of |F_m - F_n|.
        "segmentations" is the mean over six watersheds, in each of which F is the segment's mean colour.
        Cues joined by "+", such as "lab+texture", give the product of their affinities.
    edges
        A map of boundaries, whose `edge_affinity` joins the product.
    value_range
        The values that count as 0 and 255. By default uint8 is taken as it is, and every other type
        is stretched from its own minimum and maximum.
    channels
        Whether the last axis holds channels. By default it does if it is a third axis at most 4 long.
    spacing
        The voxel size along each axis. `radius` counts the finest side.

    Examples
    --------
    >>> image_affinity(np.uint8([[0, 10, 200]]), sigma=10, radius=1).expected_size().round(2)
    array([[1.61, 1.61, 1.  ]], dtype=float32)
    """
    sigma = positive(sigma, "σ (sigma)")

    def build(progress: Progress | None) -> Affinity:
        names, levels = cue_names(cue), grey_levels(image, value_range, channels)
        disc = Disc(levels.shape[:-1], radius, spacing)
        sides = np.ones(len(disc.shape)) if spacing is None else np.divide(spacing, min(spacing))
        picture, factors = Picture(levels, disc, sides, sigma), []
        if edges is not None:
            check_same_shape(disc.shape, np.shape(edges), "The image and its edge map")
            factors.append(
                edge_affinity(edges, sigma, radius, spacing=spacing, progress=portion(progress, 0, 0))
            )
        for index, name in enumerate(names):
            share = portion(progress, index / len(names), (index + 1) / len(names))
            factors.append(cue_affinity(name, picture, share))
        return reduce(joint_affinity, factors)

    return interruptible(build, progress)


def edge_affinity(
    edges: ArrayLike,
    sigma: float = 10,
    radius: float = 5,
    *,
    spacing: Sequence[float] | None = None,
    progress: Progress | None = None,
) -> Affinity:
    """The affinity exp(-b² / 2σ²), with b the highest crest of `edges` on the line between two pixels.

    Parameters
    ----------
    edges : (H, W) or (Z, H, W) array
        High on boundaries, which may be thin or thick. Values within 0 to 1 are chances, other uint8
        values run to 255, and the rest are stretched from their minimum and maximum. A certain boundary
        counts as a step of 51 grey levels.

    Examples
    --------
    >>> edge_affinity([[0, 0, 0, 1, 0, 0]], radius=1).expected_size().round(2)
    array([[2., 3., 3., 2., 2., 2.]], dtype=float32)
    """
    sigma, relief = positive(sigma, "σ (sigma)"), EDGE_GAIN * edge_levels(edges)
    disc = Disc(relief.shape, radius, spacing)
    return Affinity(disc, (barrier_term(disc, relief, sigma, progress),), sigma)


def label_affinity(
    labels: ArrayLike, radius: float = 5, *, spacing: Sequence[float] | None = None
) -> Affinity:
    """The affinity that is 1 between pixels of one label within `radius` of each other, else 0.

    >>> label_affinity([[4, 4, 9]], radius=1).expected_size()
    array([[2., 2., 1.]], dtype=float32)
    """
    checked = checked_labels(labels)
    if checked.ndim > 3:
        raise ValueError(f"A labeling has at most three axes; got shape {checked.shape}.")
    return labeling_over(Disc(checked.shape, radius, spacing), checked)


def point_affinity(points: ArrayLike, sigma: float = 150, radius: float = 150) -> Affinity:
    """The affinity exp(-d² / 2σ²) between (n, dimensions) points within `radius` of each other.

    >>> point_affinity([[0, 0], [3, 4], [90, 90]], sigma=5, radius=10).expected_size().round(2)
    array([1.61, 1.61, 1.  ], dtype=float32)
    """
    array = np.asarray(points)
    if array.ndim != 2 or array.size == 0 or array.dtype.kind not in "uif":
        raise ValueError(
            f"Points are numbers in an (n, dimensions) array; got {array.dtype}, shape {array.shape}."
        )
    if not np.isfinite(array).all():
        raise ValueError(
            f"Point {np.argmin(np.isfinite(array).all(axis=1))} has a NaN or infinite coordinate."
        )
    sigma, array = positive(sigma, "σ (sigma)"), array.astype(np.float64)
    near = NearPoints(array, radius)
    # Centred and in units of D, coordinates keep their precision as float32, whatever their own unit.
    features = (array - np.median(array, axis=0)).T / near.radius
    return Affinity(near, (Term((feature_cue(near, features, sigma / near.radius),)),), sigma)
