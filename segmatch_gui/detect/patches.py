"""Check training patches, and bring them and scenes to one value range and one resolution."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from ..common.images import ValueRange, checked_image, grey_levels, luma, own_range
from ..common.limits import MAX_PIXELS, check_pixel_count

MAX_PATCHES = 20_000
LEAST_SIDE = 3
_LIKE_SPANS = 16  # values of different types are taken to share a unit if their spans are within this factor


@dataclass(frozen=True)
class Format:
    """What a detector's patches were like, and so how it reads an image."""

    shape: tuple[int, int]
    reduced: tuple[int, int]
    channels: int
    dtype: str
    value_range: ValueRange

    @classmethod
    def of(cls, patches: list[np.ndarray], pixels: int, value_range: ValueRange | None) -> "Format":
        """The format of `checked_patches`, reduced to about `pixels`."""
        shapes = sorted({patch.shape[:2] for patch in patches})
        if len(shapes) > 1:
            raise ValueError(f"Patches must all have the same size; got shapes {shapes[0]} and {shapes[-1]}.")
        height, width = shapes[0]
        if min(height, width) < LEAST_SIDE:
            raise ValueError(f"Patches must be at least {LEAST_SIDE} pixels a side; got shape {shapes[0]}.")
        types = sorted(set(map(type_name, patches)))
        if len(types) > 1:
            raise ValueError(
                f"Patches must share one type, and so one value range; got {' and '.join(types)}."
            )
        low, high = map(float, shared_range(patches) if value_range is None else value_range)
        factor = min(1, math.sqrt(pixels / (height * width)))
        rows, columns = (max(LEAST_SIDE, round(side * factor)) for side in (height, width))
        if len(patches) * rows * columns > MAX_PIXELS // 4:
            raise ValueError(
                f"{len(patches):,} patches of {rows * columns:,} pixels are past the limit of "
                f"{MAX_PIXELS // 4:,} pixels in all. Use fewer, or lower patch_pixels."
            )
        channels = max(patch.shape[2] for patch in patches)
        return cls((height, width), (rows, columns), channels, types[0], (low, high))

    def patch_levels(self, patches: list[np.ndarray]) -> np.ndarray:
        """(n, *reduced, channels) grey levels."""
        levels = [resized(self.levels(patch, self.value_range), self.reduced) for patch in patches]
        return np.array(levels, np.float32).reshape(len(patches), *self.reduced, self.channels)

    def levels(self, array: np.ndarray, value_range: ValueRange | None) -> np.ndarray:
        """A `checked_plane` as (H, W, channels) grey levels, on the patches' scale unless given a range."""
        levels = grey_levels(array, self.range_for(array, value_range), channels=True)
        if levels.shape[2] == self.channels:
            return levels
        if levels.shape[2] == 1:
            return levels.repeat(self.channels, axis=2)
        if self.channels == 1:
            return luma(levels)[..., None]
        raise ValueError(f"The patches have {self.channels} channels, and this image has {levels.shape[2]}.")

    def range_for(self, image: np.ndarray, given: ValueRange | None) -> ValueRange | None:
        """The range `given`; else the patches', unless the image is in another unit, as 0-1 beside 0-255."""
        if given is not None:
            return given
        if type_name(image) == self.dtype and not self._only_one_is_fractions(image):
            return self.value_range
        if image.dtype == np.uint8:
            return None
        low, high = float(image.min()), float(image.max())
        ratio = (high - low) / (self.value_range[1] - self.value_range[0])
        if 1 / _LIKE_SPANS < ratio < 2:
            return self.value_range
        return (0.0, 1.0) if 0 <= low <= high <= 1 else None

    def _only_one_is_fractions(self, image: np.ndarray) -> bool:
        """Whether either the float patches or the float image run from 0 to 1, and the other far beyond."""
        if self.dtype != "float":
            return False
        low, high = self.value_range
        if low >= 0 and high <= 1:
            # The median, since a few glaring pixels are no other unit.
            return bool(np.median(image[:: 1 + len(image) // 64]) > 2)
        return high - low > _LIKE_SPANS and bool(image.min() >= 0 and image.max() <= 1)


def checked_plane(image: ArrayLike, channels: bool | None) -> np.ndarray:
    """A 2D image as (H, W, C), in its own type."""
    array = checked_image(image, channels)
    if array.ndim != 3:
        raise ValueError(f"Detection works on 2D images; got shape {np.shape(image)}.")
    return array


def checked_patches(patches: Iterable[ArrayLike], kind: str, channels: bool | None) -> list[np.ndarray]:
    """The patches of one class, each as (h, w, C)."""
    if channels is not False and isinstance(patches, np.ndarray) and patches.shape[2:] in ((3,), (4,)):
        raise ValueError(f"Pass a sequence of {kind} patches; got one colour patch of shape {patches.shape}.")
    checked = []
    for number, patch in enumerate(patches, 1):
        if number > MAX_PATCHES:
            raise ValueError(f"There are more than {MAX_PATCHES:,} {kind} patches, which is the limit.")
        if np.ndim(patch) < 2:
            raise ValueError(
                f"Pass a sequence of {kind} patches; got one whose item has shape {np.shape(patch)}."
            )
        try:
            checked.append(checked_plane(patch, channels))
        except ValueError as error:
            raise ValueError(f"{kind.capitalize()} patch {number}: {error}") from None
    return checked


def resized(levels: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """(H, W, C) levels at another size."""
    return zoomed(levels, np.divide(shape, levels.shape[:2]))


def zoomed(levels: np.ndarray, zoom: np.ndarray) -> np.ndarray:
    """(H, W, C) levels, with the place (row, column) moved to (row, column) × `zoom`."""
    if (zoom == 1).all():
        return levels
    check_pixel_count(np.rint(zoom * levels.shape[:2]).astype(int).tolist(), "At this scale, the image")
    method = cv2.INTER_AREA if zoom.max() <= 1 else cv2.INTER_LINEAR
    # OpenCV's area averaging takes at most four channels.
    groups = (levels[..., first : first + 4] for first in range(0, levels.shape[2], 4))
    return np.dstack([cv2.resize(g, None, fx=zoom[1], fy=zoom[0], interpolation=method) for g in groups])


def cut_out(image: np.ndarray, box: ArrayLike) -> np.ndarray:
    """The pixels of a box (top, left, height, width), with the border repeated where it overhangs.

    >>> cut_out(np.array([[1, 2, 3]]), (0, -1, 1, 3))
    array([[1, 1, 2]])
    """
    numbers = np.asarray(box, float)
    if numbers.ndim != 1 or len(numbers) < 4 or not np.isfinite(numbers[:4]).all():
        raise ValueError(f"A box is a finite top, left, height and width; got {box!r}.")
    top, left, height, width = map(round, numbers[:4].tolist())
    if min(height, width) < 1 or not (-height < top < image.shape[0] and -width < left < image.shape[1]):
        raise ValueError(f"The box {(top, left, height, width)} holds none of the image {image.shape[:2]}.")
    check_pixel_count((height, width), "The box")
    rows = np.arange(top, top + height).clip(0, image.shape[0] - 1)
    return image[np.ix_(rows, np.arange(left, left + width).clip(0, image.shape[1] - 1))]


def shared_range(images: list[np.ndarray]) -> ValueRange:
    """The range that covers each image's own."""
    lows, highs = zip(*map(own_range, images), strict=True)
    return min(lows), max(highs)


def type_name(image: np.ndarray) -> str:
    """The image's type, with floats of every width as one."""
    return "float" if image.dtype.kind == "f" else image.dtype.name
