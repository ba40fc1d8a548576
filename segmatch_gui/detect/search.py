"""Score every window of an image, at several scales and a tile at a time."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from ..common.blas import serial_blas
from ..common.progress import Progress, portion, report
from ..common.threads import thread_count, thread_map
from .boxes import peaks, suppress
from .classifiers import Scorer
from .measure import Measure, pieces
from .parameters import SearchParameters
from .patches import zoomed

_TILE = 320  # the side of the square of window corners whose scene is encoded at once


@dataclass(frozen=True, eq=False)
class ScoreMap:
    """The scores at one scale. Window (i, j) has the corner `origin + (i, j) × step`, in image pixels."""

    scores: np.ndarray
    origin: np.ndarray
    step: np.ndarray
    size: np.ndarray

    def candidates(self) -> np.ndarray:
        """The boxes at the map's peaks."""
        places = peaks(self.scores)
        sizes = np.broadcast_to(self.size, places.shape)
        return np.column_stack([self.origin + places * self.step, sizes, self.scores[tuple(places.T)]])

    def spread(self, shape: tuple[int, int], lowest: float) -> np.ndarray:
        """For each pixel, the score of the window that is centred on it."""
        (top, left), (down, right) = self.origin + (self.size - 1) / 2, self.step
        to_image = np.array([[right, 0, left], [0, down, top]])
        return cv2.warpAffine(self.scores, to_image, shape[::-1], borderValue=lowest)


@dataclass(frozen=True, eq=False)
class Search:
    """What a detector made of one image."""

    boxes: np.ndarray
    """Rows (top, left, height, width, score), best first."""
    maps: tuple[ScoreMap, ...]
    shape: tuple[int, int]

    @classmethod
    def of(cls, maps: list[ScoreMap], shape: tuple[int, int], settings: SearchParameters) -> "Search":
        candidates = np.concatenate([scores.candidates() for scores in maps])
        return cls(suppress(candidates, settings.overlap, settings.limit), tuple(maps), shape)

    def heat_map(self) -> np.ndarray:
        """For each pixel, the best score of a window centred on it; the lowest score where none is."""
        lowest = min(float(scores.scores.min()) for scores in self.maps)
        heat = self.maps[0].spread(self.shape, lowest)
        for scores in self.maps[1:]:
            np.maximum(heat, scores.spread(self.shape, lowest), out=heat)
        return heat


@dataclass(frozen=True)
class Scanner:
    """Slides one classifier's window over images."""

    measure: Measure
    score: Scorer
    windows_at_once: int

    def scan(
        self, levels: np.ndarray, size: np.ndarray, settings: SearchParameters, progress: Progress | None
    ) -> ScoreMap:
        """The scores of the windows of this `size`, which must fit. Any thread may call `progress`."""
        shape, stride = np.array(self.measure.shape), max(settings.stride, self.measure.least_stride)
        zoom = shape / size
        # A whole number of strides, so that the window in the image's own corner is always among them.
        top, left = overhang = (settings.overhang * shape).astype(int) // stride * stride
        scene = np.pad(zoomed(levels, zoom), ((top, top), (left, left), (0, 0)), "edge")
        scores = np.empty((scene.shape[:2] - shape) // stride + 1, np.float32)
        side = max(1, _TILE // stride)
        tiles = list(itertools.product(*(range(0, length, side) for length in scores.shape)))
        # The cores share whole tiles if there are enough, and else the windows of each tile.
        many = len(tiles) >= 2 * thread_count()
        map_tiles, map_batches = (thread_map, _serial_map) if many else (_serial_map, thread_map)

        def fill(index: int) -> None:
            row, column = tiles[index]
            block = scores[row : row + side, column : column + side]
            corners = (np.argwhere(np.ones(block.shape, bool)) + tiles[index]) * stride
            code, corners = self._encode_under(scene, corners)
            batches = pieces(corners, self.windows_at_once)
            share = portion(progress, index / len(tiles), (index + 1) / len(tiles))
            found = map_batches(lambda batch: self.score(*self.measure.windows(code, batch)), batches, share)
            block[:] = np.concatenate(found).reshape(block.shape)

        with serial_blas():
            map_tiles(fill, range(len(tiles)), progress)
        return ScoreMap(scores, -overhang / zoom, stride / zoom, size)

    def _encode_under(self, scene: np.ndarray, corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The code of the part of the scene that these windows need, and their corners in it."""
        first = np.maximum(corners[0] - self.measure.margin, 0)
        last = corners[-1] + self.measure.shape + self.measure.margin
        return self.measure.encode_scene(scene[first[0] : last[0], first[1] : last[1]]), corners - first


def _serial_map(function: Callable[[Any], Any], items: Sequence[Any], progress: Progress | None) -> list[Any]:
    results = []
    for item in items:
        results.append(function(item))
        report(progress, len(results) / len(items))
    return results
