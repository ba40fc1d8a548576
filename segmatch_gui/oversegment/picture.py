"""Any flat image as three colour coordinates a pixel, converted a band of rows at a time."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from ..common.images import ValueRange, checked_image, grey_levels, own_range

BAND_PIXELS = 2**18
"""The pixels handled between two progress reports."""


def bands(shape: tuple[int, ...]) -> list[slice]:
    """Runs of rows that cover an image, each of about `BAND_PIXELS`."""
    step = max(1, BAND_PIXELS // shape[1])
    return [slice(top, min(top + step, shape[0])) for top in range(0, shape[0], step)]


@dataclass(frozen=True)
class Picture:
    """A checked image, and how its values become colours on Lab's scale."""

    values: np.ndarray
    value_range: ValueRange
    axes: np.ndarray | None
    """(C, 3): takes channels to colours. None for RGB, which goes to Lab."""

    @classmethod
    def of(
        cls, image: ArrayLike, value_range: ValueRange | None = None, channels: bool | None = None
    ) -> "Picture":
        """Check an image. The arguments are those of `grey_levels`."""
        values = checked_image(image, channels)
        if values.ndim != 3:
            raise ValueError(
                f"Oversegmentation takes one flat image; got shape {np.shape(image)}. "
                "Pass one slice, or channels=True if the last axis holds channels."
            )
        if value_range is None:
            low, high = own_range(values)
            value_range = (low, high) if low < high else (min(low, 0), max(high, 1))
        step = max(1, round((values.size / 2**16) ** 0.5))
        sample = grey_levels(values[::step, ::step], value_range, channels=True)
        return cls(values, value_range, None if values.shape[2] == 3 else _main_axes(sample))

    @property
    def shape(self) -> tuple[int, int]:
        """Rows and columns."""
        return self.values.shape[0], self.values.shape[1]

    def colours(self, rows: slice = slice(None)) -> np.ndarray:
        """(rows, W, 3) float32 colours, in which black and white lie 100 apart."""
        levels = grey_levels(self.values[rows], self.value_range, channels=True)
        np.clip(levels, 0, 255, out=levels)
        if self.axes is not None:
            return levels @ self.axes
        levels *= np.float32(1 / 255)
        return cv2.cvtColor(levels, cv2.COLOR_RGB2Lab)


def _main_axes(levels: np.ndarray) -> np.ndarray:
    """The three directions in which the channels vary most, padded with zeros if there are fewer."""
    count = levels.shape[-1]
    axes = np.eye(count, 3)
    if count > 3:
        centred = levels.reshape(-1, count) - levels.mean(axis=(0, 1), dtype=np.float64)
        axes = np.linalg.eigh(centred.T @ centred).eigenvectors[:, :-4:-1]
    return (axes * (100 / 255 / count**0.5)).astype(np.float32)
