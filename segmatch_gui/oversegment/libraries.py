"""The methods of scikit-image and OpenCV, with each one's settings derived from a segment area."""

import math

import cv2
import numpy as np
from skimage import segmentation

from ..common.progress import Progress
from .steering import FRAGMENT_SHARE, Steering

_SLIC_COMPACTNESS = 10
_QUICKSHIFT_COLOUR_WIDTH = 6
_QUICKSHIFT_SIDE = 7  # a segment's side, in kernel widths
_MEAN_SHIFT_COLOUR_RADIUS = 6
_BYTE_STEPS = 2  # to one unit of colour


def _slic(colours: np.ndarray, area: float, _: Progress | None) -> np.ndarray:
    return segmentation.slic(
        colours,
        n_segments=math.ceil(colours.size / 3 / area),
        compactness=_SLIC_COMPACTNESS / np.ptp(colours),  # scikit-image scales the colours to 0-1
        convert2lab=False,
        enforce_connectivity=False,  # its own clean-up ignores colour, and loses up to half the segments
    )


def _felzenszwalb(colours: np.ndarray, area: float, _: Progress | None) -> np.ndarray:
    scale = 100 * area**0.62  # typical of photographs, so that the first try is often the last
    return segmentation.felzenszwalb(colours, scale=scale, sigma=0.8, min_size=round(FRAGMENT_SHARE * area))


def _quickshift(colours: np.ndarray, area: float, _: Progress | None) -> np.ndarray:
    width = math.sqrt(area) / _QUICKSHIFT_SIDE
    kernel_size = min(max(width, 1), 5)  # the time grows with its square
    return segmentation.quickshift(
        colours.astype(np.float64),  # ties are broken with noise that float32 would lose
        ratio=kernel_size / _QUICKSHIFT_COLOUR_WIDTH / min(width, 1),
        kernel_size=kernel_size,
        max_dist=3 * max(width, 1),
        convert2lab=False,
    )


def _mean_shift(colours: np.ndarray, area: float, _: Progress | None) -> np.ndarray:
    """Label each pixel by the colour of its mode. The region fusion that follows does the rest."""
    steps = min(_BYTE_STEPS, 255 / np.ptp(colours, axis=(0, 1)).max())
    levels = np.rint((colours - colours.min(axis=(0, 1))) * steps).astype(np.uint8)
    reach = min(max(round(math.sqrt(area) / 3), 1), 6)
    modes = cv2.pyrMeanShiftFiltering(levels, reach, _MEAN_SHIFT_COLOUR_RADIUS * steps, maxLevel=0)
    return modes @ np.array([1, 2**8, 2**16], np.int32)


slic = Steering(_slic, evenness=20)
felzenszwalb = Steering(_felzenszwalb, evenness=0)
quickshift = Steering(_quickshift, evenness=6, most_area=200)
mean_shift = Steering(_mean_shift, evenness=0, searches=False)
