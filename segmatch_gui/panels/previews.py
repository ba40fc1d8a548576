"""Coarse results that come at once, while the full one waits for the hand to rest."""

import math
import time
from collections.abc import Callable

import numpy as np

from ..common.progress import Progress
from .depiction import Depiction, Labeling
from .picture import Picture

PREVIEW_PIXELS = 4_500
SHOWN_PREVIEW_PIXELS = 400_000
REST_SECONDS = 0.12


def preview(picture: Picture, segmenter: Callable[[int], np.ndarray], least_step: float = 1) -> Depiction:
    """A quick likeness of a result. `segmenter(step)` gives the labels of `picture.thinned(step)`."""
    shown_step = picture.step_for(SHOWN_PREVIEW_PIXELS)
    shown = picture.thinned(shown_step)
    factor = max(shown.step_for(PREVIEW_PIXELS), math.ceil(least_step / shown_step))
    labels = segmenter(shown_step * factor)
    for axis, side in enumerate(shown.pixels.shape):
        labels = labels.take((np.arange(side) + factor // 2) // factor, axis, mode="clip")
    return Depiction(shown, Labeling(labels), is_preview=True)


def wait_for_rest(progress: Progress, is_previewing: Callable[[], bool] = lambda: False) -> None:
    """Hold a costly job back for a moment, in which a moving slider will replace it.

    The moment starts when the preview is in. Else one slow preview would let the job slow all that follow.
    """
    rested = 0
    while rested < 10:
        progress(0)
        time.sleep(REST_SECONDS / 10)
        rested += not is_previewing()
