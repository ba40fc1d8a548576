"""Steer a method to a segment count, on a copy of the image that is small enough for it."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from ..common.bands import bands
from ..common.jit import borrowing_kernel
from ..common.progress import Progress, portion, report
from ..common.threads import thread_map
from .fusion import fuse
from .pieces import components

FRAGMENT_SHARE = 1 / 12
"""Pieces below this share of the mean segment's area are fragments, and join a neighbour."""

_FEWEST_PIXELS, _MOST_PIXELS = 2**15, 2**18  # what an image may be shrunk to
_LEAST_AREA = 16  # ... unless its segments would get smaller than this
_ROUNDING = 1e-3  # shrinking a flat image moves its colour by less
_MOST_TRIES = 5
_FEWEST, _AIM, _MOST = 0.9, 1.15, 1.6  # a method's own count, over the one asked for
_COLOUR_PER_PIXEL = np.float32(6)  # on enlarging, the colour difference that weighs like one small pixel


@dataclass(frozen=True)
class Steering:
    """A method as `oversegment` calls it."""

    split: Callable[[np.ndarray, float, Progress | None], np.ndarray]
    """Labels (h, w, 3) colours with segments of roughly a given area, connected or not."""
    evenness: float
    """That of the region fusion, which joins fragments and any segments beyond the count."""
    most_area: int = _MOST_PIXELS
    """For a method whose time grows with the segments' area: the image is shrunk towards this one."""
    searches: bool = True
    """Whether to try other areas until the method's own count is close."""

    def __call__(self, colours: np.ndarray, n_segments: int, progress: Progress | None) -> np.ndarray:
        pixels = min(max(self.most_area * n_segments, _FEWEST_PIXELS), _MOST_PIXELS)
        small = _shrunk(colours, max(pixels, _LEAST_AREA * n_segments))
        if n_segments == 1 or np.abs(small - small[0, 0]).max() < _ROUNDING:
            return np.ones(colours.shape[:2], np.int32)
        share = 0.6 if small is not colours else 0.95
        labels = self._search(small, min(n_segments, small.size // 3), portion(progress, 0, share - 0.05))
        labels = self._settle(labels, small, n_segments, portion(progress, share - 0.05, share))
        if small is colours:
            return labels
        enlarged = np.empty(colours.shape[:2], np.int32)
        thread_map(
            lambda rows: _fill_from_nearest(labels, small, colours, rows.start, enlarged[rows]),
            bands(colours.shape[:2]),
            portion(progress, share, 0.8),
        )
        return self._settle(enlarged, colours, int(labels.max()), portion(progress, 0.8, 1))

    def _search(self, colours: np.ndarray, n_segments: int, progress: Progress | None) -> np.ndarray:
        """Secant steps on log area against log count, which is close to a straight line."""
        area = wanted_area = colours.size / 3 / n_segments
        if not self.searches:
            return self.split(colours, area, progress)
        tries: list[tuple[float, float, np.ndarray]] = []
        for attempt in range(_MOST_TRIES):
            labels = self.split(colours, area, None)
            sizes = np.bincount(components(labels)[0].ravel())
            ratio = max(float(np.sum(sizes >= FRAGMENT_SHARE * wanted_area)), 0.5) / n_segments
            if _FEWEST <= ratio <= _MOST:
                return labels
            slope = math.log(tries[-1][1] / ratio) / math.log(area / tries[-1][0]) if tries else 0.8
            tries.append((area, ratio, labels))
            if slope < 0.1 and min(tries[-2][1], ratio) > _MOST:  # it will go no coarser
                break
            area *= np.clip((ratio / _AIM) ** (1 / np.clip(slope, 0.3, 1.5)), 1 / 16, 16)
            report(progress, 1 - 0.5 ** (attempt + 1))
        # Fusion can remove any excess, but nothing makes up for too few.
        return min(tries, key=lambda tried: (tried[1] < _FEWEST, abs(math.log(tried[1]))))[2]

    def _settle(
        self, labels: np.ndarray, colours: np.ndarray, n_segments: int, progress: Progress | None
    ) -> np.ndarray:
        """At most `n_segments` connected segments, labelled from 1."""
        pieces, count = components(labels, portion(progress, 0, 0.3))
        smallest = FRAGMENT_SHARE * labels.size / n_segments
        fusing = portion(progress, 0.3, 0.9)
        hierarchy = fuse(pieces, count, colours, self.evenness, smallest=smallest, progress=fusing)
        return hierarchy.cut(n_segments, portion(progress, 0.9, 1))


def _shrunk(colours: np.ndarray, pixels: int) -> np.ndarray:
    height, width = colours.shape[:2]
    if height * width <= pixels:
        return colours
    rows = min(max(round(math.sqrt(pixels * height / width)), 1), pixels)
    return cv2.resize(colours, (min(pixels // rows, width), rows), interpolation=cv2.INTER_AREA)


@borrowing_kernel
def _fill_from_nearest(
    labels: np.ndarray, small: np.ndarray, colours: np.ndarray, top: int, out: np.ndarray
) -> None:
    """Give each pixel the label of whichever of the four small pixels around it is nearest and most alike.

    `segment` lets nine pixels vote instead, which smooths outlines but outvotes the smallest segments.
    """
    height, width = labels.shape
    down, across = height / colours.shape[0], width / colours.shape[1]
    for row in range(top, top + len(out)):
        y = (row + 0.5) * down - 0.5
        above, below = int(max(y, 0)), min(int(y + 1), height - 1)
        for column in range(out.shape[1]):
            x = (column + 0.5) * across - 0.5
            left, right = int(max(x, 0)), min(int(x + 1), width - 1)
            label, least = labels[above, left], np.inf
            if not label == labels[above, right] == labels[below, left] == labels[below, right]:
                for i, j in ((above, left), (above, right), (below, left), (below, right)):
                    distance = _COLOUR_PER_PIXEL**2 * ((i - y) ** 2 + (j - x) ** 2)
                    for channel in range(3):
                        distance += (small[i, j, channel] - colours[row, column, channel]) ** 2
                    if distance < least:
                        label, least = labels[i, j], distance
            out[row - top, column] = label
