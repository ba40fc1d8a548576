"""What every measure of likeness between windows and exemplars offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from ..affinity.model import Affinity
from ..affinity.parameters import AffinityParameters
from ..affinity.sources import image_affinity
from ..common.progress import Progress
from ..common.threads import thread_map
from ..measures.bayesian import compare_affinities
from .parameters import DetectorParameters

Matcher = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From a scene's code and the (n, 2) top-left corners of windows in it, to (n, exemplars) similarities."""


class Measure(ABC):
    """An image is encoded once, pixel by pixel. Any of its windows can then be matched with exemplars."""

    pairs_at_once = 4096  # of a window and an exemplar of 1,000 pixels: a few hundredths of a second
    least_stride = 1
    margin = 0  # how far beyond a window the pixels that shape its code lie

    def __init__(self, parameters: DetectorParameters, shape: tuple[int, int]) -> None:
        self.parameters, self.shape = parameters, shape
        self.radius = parameters.radius

    @abstractmethod
    def encode(self, levels: np.ndarray) -> np.ndarray:
        """The (H, W, ...) code of (H, W, C) grey levels."""

    @abstractmethod
    def plain_matcher(self, exemplars: np.ndarray) -> Matcher:
        """Get ready to match with the stacked codes of exemplars, as they are."""

    def encode_patches(self, patches: np.ndarray, progress: Progress | None = None) -> np.ndarray:
        """The stacked codes of (n, h, w, C) patches."""
        return np.stack(thread_map(self.encode, list(patches), progress))

    def encode_scene(self, levels: np.ndarray) -> np.ndarray:
        """The work that the windows of a scene can share: by default, all of `encode`."""
        return self.encode(levels)

    def windows(self, scene: np.ndarray, corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rest of it: from what `encode_scene` gave, the code and corners that a matcher takes."""
        return scene, corners

    def candidates(self, patches: np.ndarray) -> np.ndarray:
        """The exemplars that the patches of one class offer."""
        return patches

    def affinity(self, levels: np.ndarray) -> Affinity:
        """The affinity of (H, W, C) values that are grey levels already."""
        settings = {name: getattr(self.parameters, name) for name in AffinityParameters.model_fields}
        settings["radius"] = self.radius
        return image_affinity(levels, **settings, value_range=(0, 255), channels=True)

    def agreement(self, window: np.ndarray, exemplar: np.ndarray) -> np.ndarray:
        """For each pixel of two patches, how well their structure agrees, from 0 to 1."""
        return compare_affinities(self.affinity(window), self.affinity(exemplar)).agreement

    def mirrored(self, codes: np.ndarray) -> np.ndarray:
        """The stacked codes of the mirror images."""
        return codes[:, :, ::-1]

    def matcher(self, exemplars: np.ndarray) -> Matcher:
        """As `plain_matcher`, but taking the better of the plain and the mirrored match if that is set."""
        if not self.parameters.mirror:
            return self.plain_matcher(exemplars)
        both = self.plain_matcher(np.concatenate([exemplars, self.mirrored(exemplars)]))
        return lambda scene, corners: np.maximum(*np.hsplit(both(scene, corners), 2))

    def windows_at_once(self, exemplar_count: int) -> int:
        """How many windows make a piece of work that is short enough to cancel."""
        pixels = self.shape[0] * self.shape[1]
        return max(1, self.pairs_at_once * 1000 // (max(pixels, 250) * (exemplar_count + 3)))


def as_scene(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Stacked codes of patches as one tall scene, and the corner of each patch in it."""
    count, height = codes.shape[:2]
    return codes.reshape(count * height, *codes.shape[2:]), np.outer(np.arange(count), [height, 0])


def crops(scene: np.ndarray, corners: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """The (n, *shape) windows of a 2D array."""
    return np.lib.stride_tricks.sliding_window_view(scene, shape)[corners[:, 0], corners[:, 1]]


def places(wanted: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The index in `offsets` of each row of `wanted`."""
    place = {offset: index for index, offset in enumerate(map(tuple, offsets.tolist()))}
    return np.array([place[offset] for offset in map(tuple, wanted.tolist())])


def pieces(array: np.ndarray, size: int) -> list[np.ndarray]:
    """`array` cut along its first axis into views of at most `size` rows."""
    return [array[start : start + size] for start in range(0, len(array), size)]
