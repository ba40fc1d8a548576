"""Score every window of an image, at several scales and a tile at a time."""

import itertools
from dataclasses import dataclass

import cv2
import numpy as np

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
        """The scores of the windows of this `size`, which must fit in the image."""
        shape, stride = np.array(self.measure.shape), max(settings.stride, self.measure.least_stride)
        zoom = shape / size
        # A whole number of strides, so that the window in the image's own corner is always among them.
        top, left = overhang = (settings.overhang * shape).astype(int) // stride * stride
        scene = np.pad(zoomed(levels, zoom), ((top, top), (left, left), (0, 0)), "edge")
        scores = np.empty((scene.shape[:2] - shape) // stride + 1, np.float32)
        side = max(1, _TILE // stride)
        tiles = list(itertools.product(*(range(0, length, side) for length in scores.shape)))
        for done, (row, column) in enumerate(tiles):
            block = scores[row : row + side, column : column + side]
            share = portion(progress, done / len(tiles), (done + 1) / len(tiles))
            corners = (np.argwhere(np.ones(block.shape, bool)) + np.array([row, column])) * stride
            block[:] = self._score_tile(scene, corners, share).reshape(block.shape)
        return ScoreMap(scores, -overhang / zoom, stride / zoom, size)

    def _score_tile(self, scene: np.ndarray, corners: np.ndarray, progress: Progress | None) -> np.ndarray:
        report(progress, 0)
        first = np.maximum(corners[0] - self.measure.margin, 0)
        last = corners[-1] + self.measure.shape + self.measure.margin
        code = self.measure.encode_scene(scene[first[0] : last[0], first[1] : last[1]])
        batches = pieces(corners - first, min(self.windows_at_once, -(-len(corners) // thread_count())))
        return np.concatenate(
            thread_map(lambda batch: self.score(*self.measure.windows(code, batch)), batches, progress)
        )
