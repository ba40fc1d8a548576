"""Pictures of a labeling: outlines, mean colours, and a palette in which neighbours differ."""

from typing import Any

import cv2
import numpy as np
from skimage.color import hsv2rgb
from skimage.draw import circle_perimeter

from ..common.images import luma
from ..common.jit import kernel
from ..common.numbering import number_segments
from .sight import LINE_SIDE

YELLOW, NAVY, MAGENTA, CYAN = (255, 235, 25), (25, 25, 190), (255, 50, 190), (0, 230, 255)

BRIGHT = 185  # the grey level above which yellow no longer stands out
BACKDROP_SIDE = 21

PALETTE_SIZE = 4093  # a prime, so that no image width makes the ids of stacked pixels share an entry
HUES = 18


def outline(labels: np.ndarray, axes: tuple[int, ...] = (-2, -1), width: int | None = None) -> np.ndarray:
    """True where a pixel differs from the one `width` down or to the right, in the plane of `axes`.

    By default the lines are wide enough for the picture to be seen whole.

    >>> outline(np.array([[1, 1, 2], [1, 1, 2]])).astype(int)
    array([[0, 1, 0],
           [0, 1, 0]])
    """
    mask = np.zeros(labels.shape, bool)
    reach = width or 1 + max(labels.shape[axis] for axis in axes) // LINE_SIDE
    for axis in axes:
        lines = np.moveaxis(labels, axis, 0)
        np.moveaxis(mask, axis, 0)[:-reach] |= lines[:-reach] != lines[reach:]
    return mask


def as_words(rgba: np.ndarray) -> np.ndarray:
    """uint8 RGBA with each pixel as one number, which NumPy moves far faster."""
    return rgba.view(np.uint32)[..., 0]


def as_channels(words: np.ndarray) -> np.ndarray:
    """The inverse of `as_words`."""
    return words[..., None].view(np.uint8)


def as_rgb(levels: np.ndarray) -> np.ndarray:
    """`grey_levels` as uint8 RGB; anything but three channels becomes grey."""
    levels = levels if levels.shape[-1] == 3 else luma(levels)[..., None]
    whole = np.clip(levels + np.float32(0.5), 0, 255).astype(np.uint8)
    return whole if levels.shape[-1] == 3 else whole.repeat(3, axis=-1)


def backdrop(rgb: np.ndarray, axes: tuple[int, ...]) -> np.ndarray:
    """The picture blurred in the plane of `axes`, so that grain does not flip the colour of `lines_over`."""
    planes = np.moveaxis(rgb, axes, (-3, -2))
    blurred = [cv2.blur(plane, (BACKDROP_SIDE,) * 2) for plane in planes.reshape(-1, *planes.shape[-3:])]
    return np.ascontiguousarray(np.moveaxis(np.reshape(blurred, planes.shape), (-3, -2), axes))


def lines_over(rgb: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """RGBA that is clear off the mask, and on it has a colour that can be read on `rgb`."""
    return _lines(rgb.reshape(-1, 3), mask.reshape(-1)).reshape(*mask.shape, 4)


def mean_colours(labels: np.ndarray, rgb: np.ndarray) -> np.ndarray:
    """RGBA with each segment in its mean colour."""
    numbers, firsts = number_segments(np.ascontiguousarray(labels))
    colours = _mean_colours(numbers.reshape(-1), rgb.reshape(-1, 3), len(firsts))
    return as_channels(as_words(colours).take(numbers))


def fills(labels: np.ndarray, hues: np.ndarray, opacity: float) -> np.ndarray:
    """The colours that napari gives a Labels layer with this palette, `as_words`."""
    return as_words(np.rint(255 * palette(hues) * [1, 1, 1, opacity]).astype(np.uint8)).take(
        entries_of(labels)
    )


def shade(rgba: np.ndarray, mask: np.ndarray) -> None:
    """Darken a picture on the mask, so that lines show on any colour."""
    _shade(as_words(rgba).reshape(-1), mask.reshape(-1))


def light_up(
    rgba: np.ndarray, sides: tuple[np.ndarray, np.ndarray], axes: tuple[int, ...], place: list[int] | None
) -> None:
    """Tint the two segments of a merge. The second has a pixel at `place`, and is ringed if hard to find."""
    for side, colour in zip(sides, (CYAN, MAGENTA), strict=True):
        _tint(rgba.reshape(-1, 4), side.reshape(-1), colour, 0.45 if colour is CYAN else 0.8)
    shape = (rgba.shape[axes[0]], rgba.shape[axes[1]])
    radius = max(shape) // 35 + 3
    if place is not None and np.count_nonzero(sides[1]) < radius**2:
        ring: list[Any] = list(place)
        row, column = (place[axis] for axis in axes)
        for extra in range(2 + max(shape) // LINE_SIDE):
            ring[axes[0]], ring[axes[1]] = circle_perimeter(row, column, radius + extra, "andres", shape)
            rgba[tuple(ring)] = (*MAGENTA, 255)


def flatten(rgba: np.ndarray, rgb: np.ndarray) -> np.ndarray:
    """An overlay laid on a picture."""
    alpha = rgba[..., 3:] / np.float32(255)
    return (rgba[..., :3] * alpha + rgb * (1 - alpha) + 0.5).astype(np.uint8)


@kernel
def _lines(rgb: np.ndarray, mask: np.ndarray) -> np.ndarray:
    rgba = np.zeros((len(mask), 4), np.uint8)
    for pixel in range(len(mask)):
        if mask[pixel]:
            ink = NAVY if 0.25 * rgb[pixel, 0] + 0.75 * rgb[pixel, 1] > BRIGHT else YELLOW
            rgba[pixel, 0], rgba[pixel, 1], rgba[pixel, 2], rgba[pixel, 3] = ink[0], ink[1], ink[2], 220
    return rgba


@kernel
def _mean_colours(numbers: np.ndarray, rgb: np.ndarray, count: int) -> np.ndarray:
    sums = np.zeros((count, 4), np.int64)
    for pixel in range(len(numbers)):
        number = np.uint32(numbers[pixel])
        sums[number, 3] += 1
        for channel in range(3):
            sums[number, channel] += rgb[pixel, channel]
    colours = np.full((count, 4), 255, np.uint8)
    for segment in range(count):
        for channel in range(3):
            colours[segment, channel] = sums[segment, channel] / sums[segment, 3] + 0.5
    return colours


@kernel
def _shade(words: np.ndarray, mask: np.ndarray) -> None:
    for pixel in range(len(mask)):
        # Five eighths of each colour, and a little light for black, all at once.
        word = words[pixel]
        darker = ((word >> 1) & 0x7F7F7F) + ((word >> 3) & 0x1F1F1F) + 0xFF0D0D0D
        words[pixel] = darker if mask[pixel] else word


@kernel
def _tint(rgba: np.ndarray, mask: np.ndarray, colour: tuple[int, int, int], strength: float) -> None:
    for pixel in range(len(mask)):
        if mask[pixel]:
            under = rgba[pixel, 3] / 255 * (1 - strength)
            for channel in range(3):
                mixed = rgba[pixel, channel] * under + colour[channel] * strength
                rgba[pixel, channel] = mixed / (under + strength)
            rgba[pixel, 3] = 255 * (under + strength)


def first_hues() -> np.ndarray:
    """A hue number for each entry of the palette."""
    return np.random.default_rng(0).integers(HUES, size=PALETTE_SIZE)


def entries_of(labels: np.ndarray) -> np.ndarray:
    """The entry of the palette that napari gives each label."""
    return (labels - 1) % PALETTE_SIZE


def palette(hues: np.ndarray) -> np.ndarray:
    """RGBA colours from 0 to 1, one for each entry."""
    tones = np.array([(0.85, 1.0), (0.5, 0.95), (0.9, 0.7)])[hues % 3]
    return np.column_stack([hsv2rgb(np.column_stack([hues / HUES, tones])), np.ones(len(hues))])


def separated(hues: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The hues, changed where touching segments share one. The larger segment keeps its own."""
    entries = entries_of(labels)
    touches = np.zeros((PALETTE_SIZE, PALETTE_SIZE), bool)
    for axis in range(labels.ndim):
        lines = np.moveaxis(entries, axis, 0)
        differ = lines[:-1] != lines[1:]
        first, second = lines[:-1][differ], lines[1:][differ]
        touches[first, second] = touches[second, first] = True
    sizes = np.bincount(entries.reshape(-1), minlength=PALETTE_SIZE)
    return _separate(hues.copy(), touches, np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)])


@kernel
def _separate(hues: np.ndarray, touches: np.ndarray, order: np.ndarray) -> np.ndarray:
    for place, entry in enumerate(order):
        taken = np.zeros(HUES, np.int64)
        for larger in order[:place]:
            taken[hues[larger]] += touches[entry, larger]
        if taken[hues[entry]]:
            hues[entry] = np.argmin(100 * taken + np.roll(taken, 1) + np.roll(taken, -1))
    return hues
