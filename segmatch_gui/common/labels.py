"""Check label arrays, and number their segments."""

import numpy as np
from numpy.typing import ArrayLike

from .limits import check_pixel_count


def checked_labels(labels: ArrayLike, name: str = "The labeling") -> np.ndarray:
    """The labels as a contiguous array of native integers, with their values unchanged."""
    check_pixel_count(np.shape(labels), name)
    array = np.asarray(labels)
    if array.ndim == 0 or array.dtype.kind not in "buif":
        raise ValueError(f"{name} must be an array of whole numbers; got {array.dtype}, shape {array.shape}.")
    if array.dtype.kind == "f":
        if not np.isfinite(array).all():
            raise ValueError(f"{name} has NaN or infinite values; labels are whole numbers.")
        bad = (array != np.rint(array)) | (np.abs(array) >= np.float64(2**63))
        if bad.any():
            raise ValueError(f"{name} holds {array[bad][0]}; labels are whole numbers of up to 64 bits.")
        return array.astype(np.int64, order="C")
    native = np.uint8 if array.dtype.kind == "b" else array.dtype.newbyteorder("=")
    return np.ascontiguousarray(array, dtype=native)


def check_same_shape(first: tuple[int, ...], second: tuple[int, ...], what: str) -> None:
    """Refuse two things, called `what` together, that do not cover the same pixels."""
    if first != second:
        raise ValueError(f"{what} must have the same shape; got {first} and {second}.")
