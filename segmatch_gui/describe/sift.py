"""The reference descriptors: OpenCV's SIFT on a regular grid."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from ..common.images import luma
from .colour import opponent_channels, picture_levels

STEPS_AND_RADII = ((8, 16), (14, 24), (20, 32), (26, 40))
SIFT_LENGTH = 128


def grid_keypoints(shape: tuple[int, ...]) -> list[cv2.KeyPoint]:
    """Upright keypoints whose patches lie inside an image of this shape."""
    # OpenCV's patch is six keypoint sizes wide.
    return [
        cv2.KeyPoint(column, row, radius / 3, 0)
        for step, radius in STEPS_AND_RADII
        for row in range(radius, shape[0] - radius, step)
        for column in range(radius, shape[1] - radius, step)
    ]


def dense_sift(image: ArrayLike, *, opponent: bool = False) -> np.ndarray:
    """SIFT vectors every 8, 14, 20 and 26 pixels, on patches of radius 16, 24, 32 and 40.

    Parameters
    ----------
    image : (H, W) or (H, W, 3) array
    opponent
        Join the vectors of the three opponent colour channels, instead of describing the luma.

    Returns
    -------
    (n, 128) uint8 array, or (n, 384) with `opponent`. An image of 32 pixels a side or less has no rows.

    Examples
    --------
    >>> dense_sift(np.eye(48)).shape
    (4, 128)
    """
    levels = picture_levels(image)
    channels = opponent_channels(levels) if opponent else [luma(levels)]
    keypoints = grid_keypoints(levels.shape)
    if not keypoints:
        return np.empty((0, SIFT_LENGTH * len(channels)), np.uint8)
    sift = cv2.SIFT.create()
    vectors = [sift.compute(np.rint(channel).astype(np.uint8), keypoints)[1] for channel in channels]
    return np.hstack(vectors).astype(np.uint8)  # OpenCV has already rounded them to bytes
