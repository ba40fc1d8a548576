"""Any flat image as three colour coordinates a pixel, which is what every method works on."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from ..common.bands import BAND_PIXELS, bands
from ..common.images import ValueRange, checked_image, grey_levels, own_range
from ..common.progress import Progress
from ..common.threads import thread_map


def colours_of(
    image: ArrayLike, value_range: ValueRange | None, channels: bool | None, progress: Progress | None
) -> np.ndarray:
    """(H, W, 3) float32 colours, in which black and white lie 100 apart.

    RGB becomes CIELAB, and more than three channels their three principal components. The first
    arguments are those of `grey_levels`.
    """
    values = checked_image(image, channels)
    if values.ndim != 3:
        raise ValueError(
            f"Oversegmentation takes one flat image; got shape {np.shape(image)}. "
            "Pass one slice, or channels=True if the last axis holds channels."
        )
    if value_range is None:
        low, high = own_range(values)
        value_range = (low, high) if low < high else (min(low, 0), max(high, 1))
    axes = None if values.shape[2] == 3 else _main_axes(values, value_range)
    colours = np.empty((*values.shape[:2], 3), np.float32)

    def convert(rows: slice) -> None:
        levels = grey_levels(values[rows], value_range, channels=True)
        np.clip(levels, 0, 255, out=levels)
        if axes is None:
            # Not the cue's exact Lab: `segment` was fitted on OpenCV's, which interpolates a table.
            levels *= np.float32(1 / 255)
            cv2.cvtColor(levels, cv2.COLOR_RGB2Lab, colours[rows])
        else:
            np.matmul(levels, axes, out=colours[rows])

    thread_map(convert, bands(values.shape[:2], 1 / max(1, values.shape[2] // 3)), progress)
    return colours


def _main_axes(values: np.ndarray, value_range: ValueRange) -> np.ndarray:
    """(C, 3): the directions in which the channels vary most, padded with zeros if there are fewer."""
    count = values.shape[2]
    axes = np.eye(count, 3)
    if count > 3:
        step = max(1, round((values.size / BAND_PIXELS) ** 0.5))
        sample = grey_levels(values[::step, ::step], value_range, channels=True).reshape(-1, count)
        centred = sample - sample.mean(axis=0, dtype=np.float64)
        axes = np.linalg.eigh(centred.T @ centred).eigenvectors[:, :-4:-1]
    return (axes * (100 / 255 / count**0.5)).astype(np.float32)
