"""The interface of a classifier, and the simplest one: mean similarity to the exemplars."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .measure import Measure

Scorer = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From a scene's code and the (n, 2) corners of windows in it, to their n scores."""


@dataclass(frozen=True, eq=False)
class Classifier(ABC):
    """Exemplars, and how the similarities with them make a score. Every field is an array."""

    exemplars: np.ndarray
    """(n, h, w, C) grey levels."""
    weights: np.ndarray
    """(n,): above 0 for an exemplar of the object, below 0 for one of the background."""

    @property
    def threshold(self) -> float | None:
        """The score that parts object from background, if there is a natural one."""
        return None

    @abstractmethod
    def scorer(self, measure: Measure) -> Scorer:
        """Get ready to score windows."""

    def windows_at_once(self, measure: Measure) -> int:
        """How many windows make a piece of work that is short enough to cancel."""
        return measure.windows_at_once(len(self.exemplars))

    def field_shapes(self, measure: Measure) -> dict[str, tuple[int, ...]]:
        """The shape that each array but `exemplars` must have."""
        return {"weights": (len(self.exemplars),)}


class MeanSimilarity(Classifier):
    """The mean similarity to the positive exemplars, less the mean to the negative ones if there are any."""

    @classmethod
    def of(cls, positives: np.ndarray, negatives: np.ndarray) -> "MeanSimilarity":
        counts = np.array([len(positives), len(negatives)])
        return cls(np.concatenate([positives, negatives]), np.repeat([1, -1] / counts.clip(1), counts))

    def scorer(self, measure: Measure) -> Scorer:
        match = measure.matcher(measure.encode_patches(self.exemplars))
        return lambda scene, corners: match(scene, corners) @ self.weights
