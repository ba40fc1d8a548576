"""Bring any image array to grey levels of 0-255."""

import numpy as np
from numpy.typing import ArrayLike

from .limits import MAX_CHANNELS, check_pixel_count

ValueRange = tuple[float, float]

LUMA_WEIGHTS = (0.2125, 0.7154, 0.0721)  # ITU-R BT.709, as in scikit-image


def checked_image(image: ArrayLike, channels: bool | None = None) -> np.ndarray:
    """The image with its channels on a last axis and no alpha, in its own type.

    Parameters
    ----------
    image : (H, W) or (Z, H, W) array, with or without a last axis of channels
    channels
        Whether the last axis holds channels, all of which are then kept. By default it does if the
        array has three or more axes and the last is at most 4 long: grey, grey and alpha, RGB or RGBA.
    """
    shape = np.shape(image)
    guessed = channels is None
    if guessed:
        channels = len(shape) == 4 or (len(shape) == 3 and shape[-1] <= 4)
    grid = shape[:-1] if channels else shape
    if len(grid) not in (2, 3):
        raise ValueError(f"An image has two or three axes, apart from its channels; got shape {shape}.")
    check_pixel_count(grid, "The image")
    if channels and not 1 <= shape[-1] <= MAX_CHANNELS:
        raise ValueError(f"An image has 1 to {MAX_CHANNELS} channels; got shape {shape}.")
    array = np.asarray(image)
    if array.dtype.kind not in "buif":
        raise ValueError(f"An image holds real numbers; got type {array.dtype}.")
    if not channels:
        array = array[..., None]
    elif guessed and shape[-1] in (2, 4):
        array = array[..., :-1]
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        count = array.size - np.count_nonzero(np.isfinite(array))
        raise ValueError(f"The image has {count:,} NaN or infinite values. Fill them in or crop them away.")
    return array


def own_range(image: np.ndarray) -> ValueRange:
    """The values that become 0 and 255 by default: those of uint8, else the image's own extremes."""
    return (0.0, 255.0) if image.dtype == np.uint8 else (float(image.min()), float(image.max()))


def grey_levels(
    image: ArrayLike, value_range: ValueRange | None = None, channels: bool | None = None
) -> np.ndarray:
    """The image as float32 with a last axis of channels, and `value_range` stretched to 0-255.

    >>> grey_levels([[0.0, 0.2, 1.0]])[..., 0]
    array([[  0.,  51., 255.]], dtype=float32)
    """
    array = checked_image(image, channels)
    low, high = own_range(array) if value_range is None else map(float, value_range)
    if value_range is not None and not -np.inf < low < high < np.inf:
        raise ValueError(f"A value range runs from a lower to a higher finite number; got {value_range}.")
    if (low, high) == (0, 255):
        return array.astype(np.float32, order="C")
    # Halves keep the span of extreme floats finite; float64 keeps small changes on a large offset.
    levels = np.multiply(array, 0.5, dtype=np.float64)
    levels -= low / 2
    levels /= (high / 2 - low / 2) or 1
    levels *= 255
    return levels.astype(np.float32, order="C")


def luma(levels: np.ndarray) -> np.ndarray:
    """One brightness a pixel from `grey_levels`: the luma of RGB, else the mean of the channels."""
    if levels.shape[-1] == 3:
        red, green, blue = (np.float32(weight) for weight in LUMA_WEIGHTS)
        return red * levels[..., 0] + green * levels[..., 1] + blue * levels[..., 2]
    return levels[..., 0] if levels.shape[-1] == 1 else levels.mean(axis=-1)
