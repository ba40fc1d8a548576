"""The picture that descriptors are measured on, and its colour spaces."""

import numpy as np
from numpy.typing import ArrayLike

from ..common.images import ValueRange, checked_image, grey_levels

# Each row takes RGB to one chroma component, which is 0 for every grey.
CHROMA_AXES = {
    "opponent": np.array([[1, -1, 0] / np.sqrt(2), [1, 1, -2] / np.sqrt(6)], np.float32),
    "yuv": np.array([[-0.147, -0.289, 0.436], [0.615, -0.515, -0.1]], np.float32),
}
# The components are Laplace-distributed in photographs. These are their scales in VOC 2008's training set.
CHROMA_SPREADS = {"opponent": (11.5, 18.7), "yuv": (9.1, 10.9)}


def checked_picture(image: ArrayLike) -> np.ndarray:
    """A 2D image as (H, W, 1) or (H, W, 3), in its own type."""
    picture = checked_image(image)
    if picture.ndim != 3:
        raise ValueError(
            f"Descriptors need a 2D grey or RGB image; got shape {np.shape(image)}. Pick one slice of it."
        )
    return picture


def picture_levels(image: ArrayLike, value_range: ValueRange | None = None) -> np.ndarray:
    """A 2D image as (H, W, channels) grey levels of 0-255."""
    return grey_levels(checked_picture(image), value_range)


def as_rgb(levels: np.ndarray) -> np.ndarray:
    """`picture_levels` with three channels: grey is repeated."""
    return np.repeat(levels, 3, axis=-1) if levels.shape[-1] == 1 else levels


def opponent_channels(levels: np.ndarray) -> list[np.ndarray]:
    """Red against green, yellow against blue, and intensity, each spanning 0-255."""
    red, green, blue = np.moveaxis(as_rgb(levels), -1, 0)
    return [(red - green + 255) / 2, (red + green - 2 * blue + 510) / 4, (red + green + blue) / 3]
