"""Pictures of a labeling: outlines, mean colours, and a palette in which neighbours differ. No Qt."""

import numpy as np
from skimage.color import hsv2rgb

from ..common.images import luma
from ..common.jit import kernel

INKS = np.array([[0, 0, 0, 0], [1, 0.92, 0.1, 1], [0.1, 0.1, 0.75, 1], [1, 0.2, 0.75, 1], [0, 1, 1, 1]])
"""Clear, the line on dark ground, the line on bright ground, and the two segments of a merge."""

BRIGHT = 175  # the grey level above which yellow no longer stands out
SCREEN_SIDE = 1000  # a larger picture gets wider lines, or they would break up when it is seen whole

PALETTE_SIZE = 4093  # a prime, so that no image width makes the ids of stacked pixels share an entry
HUES = 18


def outline(labels: np.ndarray, axes: tuple[int, int] = (-2, -1)) -> np.ndarray:
    """True where a pixel differs from the next one down or to the right, in the plane of `axes`.

    >>> outline(np.array([[1, 1, 2], [1, 1, 2]])).astype(int)
    array([[0, 1, 0],
           [0, 1, 0]])
    """
    mask = np.zeros(labels.shape, bool)
    reach = 1 + max(labels.shape[axis] for axis in axes) // SCREEN_SIDE
    for axis in axes:
        lines = np.moveaxis(labels, axis, 0)
        np.moveaxis(mask, axis, 0)[:-reach] |= lines[:-reach] != lines[reach:]
    return mask


def ink_for(levels: np.ndarray) -> np.ndarray:
    """For each pixel of `grey_levels`, the entry of `INKS` that can be read on it."""
    return (luma(levels) > BRIGHT).astype(np.uint8) + np.uint8(1)


def as_rgb(levels: np.ndarray) -> np.ndarray:
    """`grey_levels` as uint8 RGB; anything but three channels becomes grey."""
    colours = levels if levels.shape[-1] == 3 else np.repeat(luma(levels)[..., None], 3, axis=-1)
    return np.clip(np.rint(colours), 0, 255).astype(np.uint8)


def mean_colours(labels: np.ndarray, rgb: np.ndarray) -> np.ndarray:
    """Each segment in its mean colour. Labels run from 0 to at most the number of pixels."""
    return _mean_colours(labels.reshape(-1), rgb.reshape(-1, 3), int(labels.max()) + 1).reshape(rgb.shape)


@kernel
def _mean_colours(labels: np.ndarray, rgb: np.ndarray, count: int) -> np.ndarray:
    sums = np.zeros((count, 4), np.int64)
    for pixel, label in enumerate(labels):
        sums[label, 3] += 1
        for channel in range(3):
            sums[label, channel] += rgb[pixel, channel]
    means = np.empty(rgb.shape, np.uint8)
    for pixel, label in enumerate(labels):
        share = 1 / sums[label, 3]
        for channel in range(3):
            means[pixel, channel] = sums[label, channel] * share + 0.5
    return means


def first_hues() -> np.ndarray:
    """A hue number for each entry of the palette. Label n has entry (n - 1) % PALETTE_SIZE."""
    return np.random.default_rng(0).integers(HUES, size=PALETTE_SIZE)


def palette(hues: np.ndarray) -> np.ndarray:
    """RGBA colours for napari: a clear one for label 0, then one for each entry."""
    tones = np.array([(0.85, 1.0), (0.5, 0.95), (0.9, 0.7)])[hues % 3]
    rgb = hsv2rgb(np.column_stack([hues / HUES, tones]))
    return np.vstack([np.zeros(4), np.column_stack([rgb, np.ones(len(rgb))])])


def separated(hues: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The hues, changed where touching segments share one. The larger segment keeps its own."""
    entries = (labels - 1) % PALETTE_SIZE
    touches = np.zeros((PALETTE_SIZE, PALETTE_SIZE), bool)
    for axis in range(labels.ndim):
        lines = np.moveaxis(entries, axis, 0)
        differ = lines[:-1] != lines[1:]
        first, second = lines[:-1][differ], lines[1:][differ]
        touches[first, second] = touches[second, first] = True
    sizes = np.bincount(entries.reshape(-1), minlength=PALETTE_SIZE)
    hues, settled = hues.copy(), np.zeros(PALETTE_SIZE, bool)
    for entry in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]:
        taken = np.bincount(hues[touches[entry] & settled], minlength=HUES)
        if taken[hues[entry]]:
            hues[entry] = np.argmin(3 * taken + np.roll(taken, 1) + np.roll(taken, -1))
        settled[entry] = True
    return hues
