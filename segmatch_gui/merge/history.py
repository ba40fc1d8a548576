"""The record of a merging run: the one source of live view, scrubbing, explanation and export."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..common.bands import bands
from ..common.forest import roots_after
from ..common.threads import thread_map
from ..measures.similarity import Similarity, similarity_score
from .explanation import Explanation
from .replay import Forest, climb, join_steps, labels_by_id

Box = tuple[int | slice, ...]


@dataclass(frozen=True)
class Stage:
    """A stretch of a run under one affinity."""

    start: int  # the number of merges before it
    sigma: float | None
    radius: float
    similarity: Similarity  # of the affinity (A) and the labeling (B), at its start
    forced: bool = False  # whether the user, not S, chose its merge


@dataclass(frozen=True, eq=False, repr=False)
class History:
    """A list of merges with their scores. "Step k" is the state after k merges, and merge k leads to it.

    A segment's id is 1 + the flat index of one of its pixels. The larger side of a merge keeps its id.

    Examples
    --------
    >>> from segmatch_gui import greedy_merge, image_affinity
    >>> history = greedy_merge(image_affinity(np.uint8([[0, 0, 200, 200]])))
    >>> len(history), history.labels.tolist(), history.labels_at(0).tolist()
    (2, [[1, 1, 2, 2]], [[1, 2, 3, 4]])
    >>> history.scores.round(2).tolist()
    [0.5, 0.67, 1.0]
    """

    shape: tuple[int, ...]
    initial: np.ndarray | None  # the ids at step 0, or None for single pixels
    pairs: np.ndarray  # (merges, 2) int32: the kept and the absorbed id
    sizes: np.ndarray  # (merges, 2) int32: their sizes before the merge
    entropies: np.ndarray  # (merges, 2) float64: the labeling's and the joint entropy after it
    stages: tuple[Stage, ...]
    forest: Forest = field(default_factory=Forest)

    def __len__(self) -> int:
        return len(self.pairs)

    def __repr__(self) -> str:
        return f"History({len(self):,} merges, {self.segment_count():,} segments, S = {self.score:.4f})"

    @property
    def labels(self) -> np.ndarray:
        """The final labeling, from 1."""
        return self.labels_at(len(self))

    @property
    def score(self) -> float:
        """The final S."""
        return self.similarity_at(len(self)).score

    @cached_property
    def scores(self) -> np.ndarray:
        """S at each step from 0 to `len(self)`. Where a stage starts, S is under that stage's affinity."""
        scores = np.empty(len(self) + 1)
        for stage, stop in zip(self.stages, [*(s.start for s in self.stages[1:]), len(self)], strict=True):
            scores[stage.start] = stage.similarity.score
            entropies = self.entropies[stage.start : stop]
            scores[stage.start + 1 : stop + 1] = similarity_score(stage.similarity.entropy_a, *entropies.T)
        return scores

    def segment_count(self, step: int | None = None) -> int:
        """The number of segments at a step; by default at the last."""
        return self._initial_count - (len(self) if step is None else self._checked(step))

    def labels_at(self, step: int) -> np.ndarray:
        """The labeling at a step, numbered 1, 2, ... A negative step counts from the end."""
        return self._painted(labels_by_id(self.pairs[: self._checked(step)], self._is_starting_id()))

    def ids_at(self, step: int, box: Box = ()) -> np.ndarray:
        """The labeling at a step, by ids, which segments keep as they grow.

        With a `box` of slices or indices it is `ids_at(step)[box]`, at a cost that follows the box's size.
        """
        if box:
            ids = np.array(self._starting_ids(box), np.int32, order="C")
            climb(self._links(), ids.reshape(-1), self._checked(step))
            return ids
        kept, absorbed = self.pairs[: self._checked(step)].T
        return self._painted(roots_after(absorbed, kept, math.prod(self.shape) + 1))

    def stage_at(self, step: int) -> Stage:
        """The stage that goes on from a step."""
        step = self._checked(step)
        return [stage for stage in self.stages if stage.start <= step][-1]

    def similarity_at(self, step: int) -> Similarity:
        """S and the entropies at a step; A is the affinity and B the labeling."""
        stage, step = self.stage_at(step), self._checked(step)
        return stage.similarity if step == stage.start else self._after(step, stage)

    def explain(self, step: int) -> Explanation:
        """The merge that led to a step, from 1 to `len(self)`."""
        step = self._checked(step)
        if step == 0:
            raise ValueError("Step 0 is the start; no merge leads to it.")
        stage = self.stage_at(step - 1)
        ids, sizes = self.pairs[step - 1].tolist(), self.sizes[step - 1].tolist()
        before, after = self.similarity_at(step - 1), self._after(step, stage)
        return Explanation((ids[0], ids[1]), (sizes[0], sizes[1]), before, after, stage.forced)

    def truncated(self, step: int) -> "History":
        """The run up to a step, from which merging can go on."""
        step = self._checked(step)
        stages = tuple(stage for stage in self.stages if stage.start <= step)
        return replace(
            self,
            pairs=self.pairs[:step],
            sizes=self.sizes[:step],
            entropies=self.entropies[:step],
            stages=stages,
        )

    def joined_at(self, first: Sequence[int], second: Sequence[int]) -> int | None:
        """The first step at which two pixels share a segment, or None if they never do."""
        ends = np.array([[flat_index(pixel, self.shape)] for pixel in (first, second)], np.int32)
        ids = ends + 1 if self.initial is None else self.initial.flat[ends]
        step = int(join_steps(self._links(), *ids)[0])
        return step if step <= len(self) else None

    def lifetimes(self) -> np.ndarray:
        """For each pixel, the step at which its last boundary with a following pixel vanishes.

        It is 0 where there never was one, and `len(self) + 1` where one survives.
        """
        links, lifetimes = self._links(), np.zeros(self.shape, np.int32)

        def fill(rows: slice) -> None:
            ids = np.asarray(self._starting_ids((slice(rows.start, rows.stop + 1),)))
            found = np.zeros(ids.shape, np.int32)
            for axis in range(len(self.shape)):
                lines, longest = np.moveaxis(ids, axis, 0), np.moveaxis(found, axis, 0)[:-1]
                steps = join_steps(links, lines[:-1].ravel(), lines[1:].ravel())
                np.maximum(longest, steps.reshape(longest.shape), out=longest)
            np.minimum(found[: rows.stop - rows.start], len(self) + 1, out=lifetimes[rows])

        thread_map(fill, bands(self.shape))
        return lifetimes

    def parts(self, step: int) -> tuple[int, int]:
        """The steps that formed the kept and the absorbed side of a merge; 0 for a starting segment."""
        kept, absorbed = (self.formed_at(segment, step - 1) for segment in self.explain(step).ids)
        return kept, absorbed

    def formed_at(self, segment: int, step: int) -> int:
        """The last step, up to `step`, at which the segment with this id grew; 0 if it has not."""
        growths = np.flatnonzero(self.pairs[: self._checked(step), 0] == segment)
        return int(growths[-1]) + 1 if len(growths) else 0

    @cached_property
    def _initial_count(self) -> int:
        if self.initial is None:
            return math.prod(self.shape)
        return int(np.count_nonzero(self._is_starting_id()))

    def _is_starting_id(self) -> np.ndarray:
        marks = np.zeros(math.prod(self.shape) + 1, bool)
        marks[slice(1, None) if self.initial is None else self.initial] = True
        return marks

    def _painted(self, by_id: np.ndarray) -> np.ndarray:
        return by_id[1:].reshape(self.shape) if self.initial is None else by_id[self.initial]

    def _links(self) -> np.ndarray:
        return self.forest.links(self.pairs, math.prod(self.shape))

    def _starting_ids(self, box: Box) -> ArrayLike:
        if self.initial is not None:
            return self.initial[box]
        places = enumerate(np.indices(self.shape, np.int32, sparse=True))
        parts = (np.broadcast_to(p * math.prod(self.shape[a + 1 :]), self.shape)[box] for a, p in places)
        return sum(parts, 1)

    def _after(self, step: int, stage: Stage) -> Similarity:
        return Similarity.from_entropies(stage.similarity.entropy_a, *self.entropies[step - 1])

    def _checked(self, step: int) -> int:
        step = operator.index(step)
        if not -len(self) - 1 <= step <= len(self):
            raise ValueError(f"The run has steps 0 to {len(self):,}; got {step:,}.")
        return step % (len(self) + 1)


def flat_index(pixel: Sequence[int], shape: tuple[int, ...]) -> int:
    """A pixel's index in the flattened image."""
    if len(pixel) != len(shape) or not all(0 <= i < side for i, side in zip(pixel, shape, strict=True)):
        raise ValueError(f"The pixel {tuple(map(int, pixel))} lies outside the shape {shape}.")
    return int(np.ravel_multi_index(tuple(pixel), shape))
