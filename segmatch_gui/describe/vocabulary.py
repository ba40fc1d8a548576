"""Turn an image's vectors into one histogram of visual words, the same way for every descriptor."""

import math
from collections.abc import Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from ..common.progress import Progress
from .codebook import train_codebook
from .features import rooted
from .parameters import RecognitionParameters
from .parts import unit

_VECTORS_PER_WORD = 50
_MOST_VECTORS = 2**20
_WHITENING = 0.25  # the power of its variance that each principal axis is divided by; 0.5 would whiten fully


def training_sample(vectors: np.ndarray, image_count: int, settings: RecognitionParameters) -> np.ndarray:
    """One image's share of the vectors that a `Vocabulary` learns from. It is the same on every run."""
    total = min(_VECTORS_PER_WORD * math.prod(settings.branches), _MOST_VECTORS)
    # Seeded by the content, so that neither file names nor the order of the work play a part.
    generator = np.random.default_rng(int(vectors.sum(dtype=np.float64) * 1000))
    return vectors[generator.permutation(len(vectors))[: math.ceil(total / image_count)]]


class Vocabulary:
    """Visual words, learnt from the `training_sample` of each training image.

    Vectors are rooted, partly whitened and scaled to length 1 before they meet the codebook.
    """

    def __init__(
        self, samples: Sequence[np.ndarray], settings: RecognitionParameters, progress: Progress | None = None
    ) -> None:
        if sum(map(len, samples)) < 2:
            raise ValueError("The training images give no descriptors: they are too small or too flat.")
        vectors, self._nearest = np.vstack(samples), settings.nearest_words
        # k-means turns a change in the order of a sum into other words, so the core count must play no part.
        with threadpool_limits(1):
            roots = rooted(vectors)
            variances, axes = np.linalg.eigh(np.cov(roots.T))
            floor = 0.05 * variances.mean() + 1e-9  # so that axes of pure noise are not blown up
            self._mean = roots.mean(axis=0)
            self._projection = (axes / (variances + floor) ** _WHITENING).astype(np.float32)
            self._codebook = train_codebook(self._project(vectors), settings.branches, progress)

    def histogram(self, vectors: np.ndarray) -> np.ndarray:
        """The share of an image's (n, d) vectors that each word takes."""
        return self._codebook.histogram(self._project(vectors), self._nearest)

    def _project(self, vectors: np.ndarray) -> np.ndarray:
        return unit((rooted(vectors) - self._mean) @ self._projection)
