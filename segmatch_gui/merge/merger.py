"""Run rounds of merging on several threads, with a result that does not depend on how many."""

from collections.abc import Iterator
from contextlib import contextmanager
from queue import LifoQueue

import numpy as np

from ..affinity.model import Affinity
from ..common.progress import Progress, portion, report
from ..common.threads import thread_count, thread_map
from .gains import Segments, Workspace, new_workspace
from .rounds import NEVER, SPANNING, Proposals, Round, Scene, commit, propose

# From pixels, the first rounds hold most merges and need only a cheap guess at each partner.
_GUESSING_ROUNDS = 6
_RANKS = 64
_PAIRS_PER_TASK = 2**22
_WORKSPACE_SLOTS = 2**26  # over all threads

Merges = tuple[np.ndarray, np.ndarray]
"""(n, 4) kept slots, absorbed slots and their sizes; and (n, 2) dL and dJ."""


class Merger:
    """Greedy merging under one affinity.

    The slots are cut into strips of a fixed length. Merges inside different strips touch no common
    pixel, so the strips run side by side; the merges that cross strips follow on one thread.
    """

    def __init__(self, affinity: Affinity, segments: Segments, apart: np.ndarray) -> None:
        layout = affinity.neighbourhood
        self._slots, self._apart = layout.slot_count, apart
        self._strip_length = max(2**15, 16 * layout.margin)
        self._task_length = max(_PAIRS_PER_TASK // int(segments.neighbours.max()), 1)
        proposals = Proposals(
            np.zeros(self._slots, np.int32),
            np.zeros(self._slots),
            np.full(self._slots, NEVER, np.int32),
            np.zeros(self._slots, np.int32),
            self._home_strips(segments.label),
        )
        self._scene = Scene(segments, proposals, layout.graph, affinity.field)
        self._workspaces: LifoQueue[Workspace] = LifoQueue()
        for _ in range(min(thread_count(), max(2, _WORKSPACE_SLOTS // self._slots))):
            self._workspaces.put(new_workspace(self._slots, layout.graph))
        self._guessing_rounds = _GUESSING_ROUNDS if segments.size.max() == 1 else 0
        self._number = 0
        self.finished = False
        """Whether a round has shown that no adjacent pair can raise S."""

    def run_round(self, score: float, progress: Progress | None) -> Merges:
        """Make one round's merges, given the current S, and return them in an order that replays them."""
        self._number += 1
        now = Round(self._number, score, self._number <= self._guessing_rounds, self._apart)
        proposers = self._propose(now, portion(progress, 0, 0.6))
        merges, changes = self._commit(now, proposers, portion(progress, 0.6, 1))
        self.finished = not (len(merges) or now.guessing)
        return merges, changes

    def _propose(self, now: Round, progress: Progress | None) -> np.ndarray:
        def propose_from(start: int) -> np.ndarray:
            stop = min(start + length, self._slots)
            proposers = np.empty(stop - start, np.int32)
            with self._workspace() as work:
                return proposers[: propose(self._scene, work, now, start, stop, proposers)]

        length = min(self._task_length, self._strip_length)
        return np.concatenate(thread_map(propose_from, range(0, self._slots, length), progress))

    def _commit(self, now: Round, proposers: np.ndarray, progress: Progress | None) -> Merges:
        proposals = self._scene.proposals
        # The best go first. Few ranks keep the sort linear, and neighbours close in memory.
        ranks = np.clip((1.5 - proposals.ratio[proposers]) * _RANKS, 0, 255).astype(np.uint8)
        strips = proposals.strip[proposers]
        crossing = (strips == SPANNING) | (strips != proposals.strip[proposals.partner[proposers]])
        by_rank = np.argsort(ranks, kind="stable")
        inner, outer = by_rank[~crossing[by_rank]], by_rank[crossing[by_rank]]
        by_strip = inner[np.argsort(strips[inner], kind="stable")]
        order = np.concatenate([by_strip, outer])
        queue = proposers[order]
        merges, changes = np.zeros((len(queue), 4), np.int32), np.empty((len(queue), 2))

        def commit_part(part: slice) -> None:
            with self._workspace() as work:
                commit(self._scene, work, now, queue[part], merges[part], changes[part])

        bounds = [0, *(np.flatnonzero(np.diff(strips[by_strip])) + 1), len(inner)]
        thread_map(commit_part, list(map(slice, bounds, bounds[1:])), portion(progress, 0, 0.9))
        for start in range(len(inner), len(queue), self._task_length // 16 + 1):
            commit_part(slice(start, start + self._task_length // 16 + 1))
            report(progress, 0.9 + 0.1 * start / len(queue))
        # By rank again, so that a replay coarsens the whole picture together and not strip by strip.
        place = np.empty_like(order)
        place[order] = np.arange(len(order))
        replay = place[np.concatenate([inner, outer])]
        replay = replay[merges[replay, 0] > 0]
        return merges.take(replay, axis=0), changes.take(replay, axis=0)

    def _home_strips(self, label: np.ndarray) -> np.ndarray:
        strips = np.arange(self._slots // self._strip_length + 1, dtype=np.int16)
        strips = strips.repeat(self._strip_length)[: self._slots]
        strips[label[strips[label] != strips]] = SPANNING
        return strips

    @contextmanager
    def _workspace(self) -> Iterator[Workspace]:
        work = self._workspaces.get()
        try:
            yield work
        finally:
            self._workspaces.put(work)
