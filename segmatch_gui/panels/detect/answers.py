"""Search a picture in the background, coarsely first. No Qt."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...common.images import ValueRange
from ...common.progress import Progress
from ...detect import Detector, SearchParameters
from ..pixels import Pixels

_PREVIEW_WINDOWS = 2000
_SAMPLED_ROWS = 256


class Answer(NamedTuple):
    detector: Detector
    pixels: Pixels
    value_range: ValueRange | None
    boxes: np.ndarray
    heat: np.ndarray
    typical: float
    """The median score of the windows."""


def answers(
    detector: Detector,
    pixels: Pixels,
    value_range: ValueRange | None,
    settings: SearchParameters,
    progress: Progress | None,
) -> Iterator[Answer]:
    """A preview, where one would come much sooner, and then the result."""
    image = pixels.read()
    for stride in _strides(detector, pixels.shape, settings):
        search = detector.search(
            image,
            settings,
            stride=stride,
            value_range=value_range,
            channels=pixels.channels,
            progress=progress,
        )
        sample = [scale.scores[:: 1 + len(scale.scores) // _SAMPLED_ROWS].ravel() for scale in search.maps]
        typical = float(np.median(np.concatenate(sample)))
        yield Answer(detector, pixels, value_range, search.boxes, search.heat_map(), typical)


def _strides(detector: Detector, shape: tuple[int, ...], settings: SearchParameters) -> list[int]:
    zoom = math.prod(detector.format.reduced) / math.prod(detector.format.shape)
    windows = sum(math.prod(shape) * zoom / scale**2 for scale in settings.scales)
    coarse = min(round(math.sqrt(windows / _PREVIEW_WINDOWS)), max(2, min(detector.format.reduced) // 4))
    return [coarse, settings.stride] if coarse >= 2 * settings.stride else [settings.stride]
