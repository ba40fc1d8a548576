"""Grow a history, stage by stage and round by round."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ..affinity.model import Affinity
from ..common.labels import check_same_shape, checked_labels
from ..common.numbering import number_segments
from ..measures.similarity import Similarity
from .history import History, Stage
from .replay import Forest


class Recorder:
    """Appends to buffers, so that each `history` on the way is a view that later merges leave alone."""

    def __init__(self, shape: tuple[int, ...], init: ArrayLike | History | None) -> None:
        past = init if isinstance(init, History) else _unstarted(shape, init)
        check_same_shape(shape, past.shape, "The affinity and the starting labeling")
        self.history = replace(past, forest=Forest())  # the past may have gone on in another way
        room = len(past) + past.segment_count() - 1
        self._pairs, self._sizes = _with_room(past.pairs, room), _with_room(past.sizes, room)
        self._entropies = _with_room(past.entropies, room)

    def ids(self) -> np.ndarray | None:
        """The current labeling, or None while it is single pixels."""
        return self.history.ids_at(-1) if len(self.history) else self.history.initial

    def begin_stage(self, affinity: Affinity, similarity: Similarity, forced: bool = False) -> None:
        ids = np.arange(1, math.prod(affinity.shape) + 1, dtype=np.int32).reshape(affinity.shape)
        self._id_of_slot = affinity.neighbourhood.spread(ids, np.int32)
        stage = Stage(len(self.history), affinity.sigma, affinity.radius, similarity, forced)
        # A stage that made no merge has left nothing to describe.
        earlier = (past for past in self.history.stages if past.start < stage.start)
        self.history = replace(self.history, stages=(*earlier, stage))

    def add(self, sides: np.ndarray, changes: np.ndarray) -> None:
        """Append the `sides` and `changes` of some `Merges`."""
        now, start = self.history.similarity_at(-1), len(self.history)
        stop = start + len(sides)
        self._pairs[start:stop] = self._id_of_slot.take(sides[:, :2])
        self._sizes[start:stop] = sides[:, 2:]
        entropies = np.cumsum(changes, axis=0, out=self._entropies[start:stop])
        entropies /= -math.prod(self.history.shape)
        entropies += (now.entropy_b, now.joint_entropy)
        if stop == len(self._pairs):  # one segment is left, whose entropies are known without rounding
            entropies[-1] = (0, now.entropy_a)
        self.history = replace(
            self.history, pairs=self._pairs[:stop], sizes=self._sizes[:stop], entropies=self._entropies[:stop]
        )

    def finish(self) -> History:
        """The history, without the buffers' unused room unless there is little."""
        past = self.history
        if 3 * len(past) > 2 * len(self._pairs):
            return past
        return replace(
            past, pairs=past.pairs.copy(), sizes=past.sizes.copy(), entropies=past.entropies.copy()
        )


def _with_room(rows: np.ndarray, room: int) -> np.ndarray:
    buffer = np.empty((room, 2), rows.dtype)
    buffer[: len(rows)] = rows
    return buffer


def _unstarted(shape: tuple[int, ...], labels: ArrayLike | None) -> History:
    ids = None
    if labels is not None:
        numbers, firsts = number_segments(checked_labels(labels, "The starting labeling"))
        shape, ids = numbers.shape, (firsts + 1)[numbers]
    return History(shape, ids, np.empty((0, 2), np.int32), np.empty((0, 2), np.int32), np.empty((0, 2)), ())
