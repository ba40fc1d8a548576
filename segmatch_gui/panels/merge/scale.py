"""The timeline's scale, and a run's curves on it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from ...merge import History

KNEE = 50  # merges from the end at which the scale turns from logarithmic to linear
SAMPLES = 160


@dataclass(frozen=True)
class Scale:
    """Places from 0 to 1 for the steps from 0 to `total`, logarithmic in the merges that are left.

    >>> scale = Scale(150_000)
    >>> round(float(scale.place(100_000)), 2), round(1 - float(scale.place(149_900)), 2)
    (0.14, 0.14)
    """

    total: int
    knee: float = KNEE

    @property
    def pace(self) -> "Scale":
        """The scale to play evenly along: it dwells less on the last merges, which change little."""
        return Scale(self.total, max(KNEE, self.total / 50))

    def place(self, step: Any) -> Any:
        return 1 - np.log1p((self.total - step) / self.knee) / np.log1p(max(self.total, 1) / self.knee)

    def step(self, place: Any) -> Any:
        left = self.knee * np.expm1((1 - np.clip(place, 0, 1)) * np.log1p(self.total / self.knee))
        return np.rint(self.total - left).astype(int)


@dataclass(frozen=True, eq=False)
class Curve:
    """S and the segment count at steps that are evenly spread over the timeline."""

    scale: Scale
    steps: np.ndarray
    scores: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, history: "History", finished: bool) -> "Curve":
        """While a run goes on, its scale reaches to the step at which one segment would be left."""
        first = history.segment_count(0)
        scale = Scale(len(history) if finished else first - 1)
        turns = [max(0, stage.start - back) for stage in history.stages for back in (0, 1)]
        steps = np.union1d(np.minimum(scale.step(np.linspace(0, 1, SAMPLES)), len(history)), turns)
        scores = np.array([history.similarity_at(step).score for step in steps])
        return cls(scale, steps, scores, first - steps)
