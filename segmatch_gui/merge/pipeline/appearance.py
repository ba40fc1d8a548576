"""What each pixel looks like: its colour, its texture, and the image's own words for both."""

from dataclasses import dataclass

import cv2
import numpy as np

from ...common.jit import kernel, summing_kernel

WORDS = 32
ENERGIES = 13
GROUPS = np.cumsum([0, 1, 2, ENERGIES, WORDS, WORDS])
"""Where lightness, chroma, texture energies, colour words and textons start in a summary."""

_SAMPLE = 4096
_KMEANS_ROUNDS = 6
_RUN = 512


@dataclass(frozen=True, eq=False)
class Appearance:
    """One image's planes of values and of words."""

    colours: np.ndarray
    """(H, W, 3) float32."""
    values: np.ndarray
    """(3 + ENERGIES, H, W) float32: the colours, then how much they vary at each scale and direction."""
    words: np.ndarray
    """(2, H, W) uint8: each pixel's nearest of `WORDS` typical colours, and of as many typical patterns."""

    @classmethod
    def of(cls, colours: np.ndarray) -> "Appearance":
        """Describe (H, W, 3) Lab colours."""
        values = np.empty((3 + ENERGIES, *colours.shape[:2]), np.float32)
        values[:3] = np.moveaxis(colours, -1, 0)
        responses = _filter_responses(values[:3])
        np.abs(responses, out=values[3:])
        tinted = values[:3] * np.array([1, 2, 2], np.float32)[:, None, None]
        return cls(colours, values, np.stack([_words(tinted), _words(responses)]))

    def totals(self, regions: np.ndarray, count: int) -> np.ndarray:
        """(count, GROUPS[-1]) float32: each region's sums of the values and counts of the words."""
        return _totals(self.values, self.words, regions, count)

    def pyramid(self, levels: int) -> list[np.ndarray]:
        """Local means of the `totals`, as (H / 2, W / 2, GROUPS[-1]) and then ever smaller and smoother."""
        rows, columns = (np.arange(side, dtype=np.int32) // 2 for side in self.words.shape[1:])
        height, width = rows[-1] + 1, columns[-1] + 1
        means = self.totals(rows[:, None] * width + columns, height * width).reshape(height, width, -1)
        means /= np.outer(np.bincount(rows), np.bincount(columns)).astype(np.float32)[..., None]
        pyramid = [cv2.GaussianBlur(means, (3, 3), 0, borderType=cv2.BORDER_REPLICATE)]
        for _ in range(levels - 1):
            pyramid.append(cv2.pyrDown(pyramid[-1], borderType=cv2.BORDER_REPLICATE))
        return pyramid


def _filter_responses(colours: np.ndarray) -> np.ndarray:
    """Edges in four directions and spots, at two scales; chroma's spots; and the finest grain."""
    responses = np.empty((ENERGIES, *colours.shape[1:]), np.float32)
    lightness = colours[0]
    for first, sigma in ((0, 0.7), (5, 1.8)):
        smooth = cv2.GaussianBlur(lightness, (0, 0), sigma)
        across = cv2.Sobel(smooth, -1, 1, 0, dst=responses[first], scale=sigma / 4)
        down = cv2.Sobel(smooth, -1, 0, 1, dst=responses[first + 1], scale=sigma / 4)
        cv2.addWeighted(across, 0.7, down, 0.7, 0, dst=responses[first + 2])
        cv2.addWeighted(across, 0.7, down, -0.7, 0, dst=responses[first + 3])
        cv2.Laplacian(smooth, -1, dst=responses[first + 4], scale=2 * sigma**2)
    for response, chroma in zip(responses[10:12], colours[1:], strict=True):
        cv2.subtract(chroma, cv2.GaussianBlur(chroma, (0, 0), 3), dst=response)
    cv2.Laplacian(lightness, -1, dst=responses[12], scale=0.3)
    _compress(responses.reshape(-1))
    return responses


@kernel
def _compress(responses: np.ndarray) -> None:
    """Bend strong responses down, so that one bright edge does not outweigh a faint texture."""
    for i in range(len(responses)):
        responses[i] /= np.sqrt(abs(responses[i]) + np.float32(0.5))


def _words(planes: np.ndarray) -> np.ndarray:
    """Each pixel's cluster, by k-means on a fixed sample. It runs alike on any number of threads."""
    points = planes.reshape(len(planes), -1)
    sample = points.take(np.random.default_rng(0).integers(points.shape[1], size=_SAMPLE), axis=1)
    centres = sample[:, :WORDS].T.copy()
    for _ in range(_KMEANS_ROUNDS):
        nearest = _nearest(sample, centres)
        counts = np.bincount(nearest, minlength=WORDS)
        sums = np.stack([np.bincount(nearest, row, WORDS) for row in sample], axis=1)
        centres[counts > 0] = sums[counts > 0] / counts[counts > 0, None]
    return _nearest(points, centres).reshape(planes.shape[1:])


@summing_kernel
def _nearest(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    nearest = np.empty(points.shape[1], np.uint8)
    distance, least = np.empty(_RUN, np.float32), np.empty(_RUN, np.float32)
    best = np.empty(_RUN, np.int32)
    for start in range(0, len(nearest), _RUN):
        count = min(_RUN, len(nearest) - start)
        least[:] = np.inf
        for word in range(len(centres)):
            distance[:] = 0
            for axis in range(len(points)):
                run, centre = points[axis, start:], centres[word, axis]
                for i in range(count):
                    distance[i] += (run[i] - centre) * (run[i] - centre)
            for i in range(count):
                best[i] = np.int32(word) if distance[i] < least[i] else best[i]
                least[i] = min(distance[i], least[i])
        nearest[start : start + count] = best[:count]
    return nearest


@kernel
def _totals(values: np.ndarray, words: np.ndarray, regions: np.ndarray, count: int) -> np.ndarray:
    planes = 3 + ENERGIES
    totals = np.zeros((count, planes + 2 * WORDS), np.float32)
    for row in range(regions.shape[0]):
        for column in range(regions.shape[1]):
            total = totals[regions[row, column]]
            for plane in range(planes):
                total[plane] += values[plane, row, column]
            total[planes + words[0, row, column]] += 1
            total[planes + WORDS + words[1, row, column]] += 1
    return totals
