"""What every decoder of image files gives."""

from typing import NamedTuple

import numpy as np

LABELS_MARK = "SegMatch labels"
"""The description in the label images that SegMatch writes."""


class Decoded(NamedTuple):
    """What an image file holds."""

    pixels: np.ndarray
    channels: bool = False  # whether the last axis holds channels: red, green and blue if there are three
    indices: np.ndarray | None = None  # into the palette, if there is one
    marked: bool = False  # whether SegMatch wrote it as labels

    @property
    def is_surely_labels(self) -> bool:
        """Whether its mark or its type says that it is no picture."""
        return self.marked or (is_label_type(self.pixels.dtype) and not self.channels)


def is_label_type(dtype: np.dtype) -> bool:
    """Whether these are integers wider than any camera's, which napari too takes for labels."""
    return dtype.kind in "iu" and dtype.itemsize >= 4


def without_alpha(pixels: np.ndarray) -> Decoded:
    """Decode grey or RGB samples on the last axis, each with or without alpha."""
    return Decoded(pixels[..., 0]) if pixels.shape[-1] < 3 else Decoded(pixels[..., :3], channels=True)


def from_palette(indices: np.ndarray, palette: np.ndarray) -> Decoded:
    colours = np.zeros((max(len(palette), 256), 3), np.uint8)
    colours[: len(palette)] = palette
    if (colours == colours[:, :1]).all():
        return Decoded(colours[:, 0][indices], indices=indices)
    return Decoded(colours[indices], channels=True, indices=indices)
