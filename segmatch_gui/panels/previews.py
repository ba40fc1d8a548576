"""Coarse results that come at once, while the full one waits for the hand to rest."""

import time
from collections.abc import Callable

import numpy as np

from ..common.progress import Progress
from .depiction import Depiction, Labeling
from .picture import Picture

PREVIEW_PIXELS = 4_500
SHOWN_PREVIEW_PIXELS = 400_000
REST_SECONDS = 0.12


def wants_preview(picture: Picture) -> bool:
    """Whether a coarse result would come much sooner than the full one."""
    return picture.size > 5 * PREVIEW_PIXELS


def preview(picture: Picture, segmenter: Callable[[int], np.ndarray]) -> Depiction:
    """A quick likeness of a result. `segmenter(step)` gives the labels of `picture.thinned(step)`."""
    shown = picture.thinned(picture.step_for(SHOWN_PREVIEW_PIXELS))
    factor = shown.step_for(PREVIEW_PIXELS)
    labels = segmenter(picture.step_for(SHOWN_PREVIEW_PIXELS) * factor)
    for axis, side in enumerate(shown.pixels.shape):
        labels = labels.take((np.arange(side) + factor // 2) // factor, axis, mode="clip")
    return Depiction(shown, Labeling(labels), is_preview=True)


def wait_for_rest(progress: Progress) -> None:
    """Hold a costly job back for a moment, in which a moving slider will replace it."""
    for _ in range(10):
        progress(0)
        time.sleep(REST_SECONDS / 10)
