"""Run rounds of merging on several threads, with a result that does not depend on how many."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from queue import LifoQueue
from typing import NamedTuple

import numpy as np

from ..affinity.model import Affinity
from ..common.progress import Progress, portion, report
from ..common.threads import thread_count, thread_map
from .gains import Segments, Workspace, new_workspace
from .rounds import NEVER, SPANNING, Proposals, Round, Scene, commit, propose
from .stirring import BLOCK

# From pixels, the first rounds hold most merges and need only a cheap guess at each partner.
_GUESSING_ROUNDS = 6
_SHORTEST_STRIP = 2**14
_WORTH_THREADS = 1000  # proposals
_MERGES_PER_PART = 2**18
_PAIRS_PER_TASK = 2**22
_WORKSPACE_SLOTS = 2**26  # over all threads


class Merges(NamedTuple):
    """Merges in the order in which they were made."""

    sides: np.ndarray  # (n, 4): the kept slot, the absorbed slot, and their sizes
    changes: np.ndarray  # (n, 2): dL and dJ
    ranks: np.ndarray  # of their proposals; lower is better

    def take(self, rows: np.ndarray) -> "Merges":
        return Merges(*(array.take(rows, axis=0) for array in self))


class Merger:
    """Greedy merging under one affinity.

    The slots are cut into strips of a fixed length. Merges inside different strips touch no common
    pixel, so the strips run side by side; the merges that cross strips follow on one thread.
    """

    def __init__(self, affinity: Affinity, segments: Segments, apart: np.ndarray) -> None:
        layout = affinity.neighbourhood
        self._slots, self._apart = layout.slot_count, apart
        strip_length = max(_SHORTEST_STRIP, 16 * layout.margin)
        self._tasks_a_strip = strip_length * int(segments.neighbours.max()) // _PAIRS_PER_TASK + 1
        self._task_length = -(-strip_length // self._tasks_a_strip)
        proposals = Proposals(
            np.zeros(self._slots, np.int32),
            np.zeros(self._slots),
            np.full(self._slots, NEVER, np.int32),
            np.zeros(self._slots, np.int32),
            self._home_strips(segments.label),
            np.zeros(self._slots // BLOCK + 2, np.int32),
        )
        self._scene = Scene(segments, proposals, layout.graph, affinity.field)
        self._workspaces: LifoQueue[Workspace] = LifoQueue()
        for _ in range(min(thread_count(), max(2, _WORKSPACE_SLOTS // self._slots))):
            self._workspaces.put(new_workspace(self._slots, layout.graph))
        self._guessing_rounds = _GUESSING_ROUNDS if segments.size.max() == 1 else 0
        self._number = 0
        self.finished = False
        """Whether a round has shown that no adjacent pair can raise S."""

    def run_round(self, score: float, progress: Progress | None) -> Iterator[Merges]:
        """Make one round's merges, given the current S, and give them in an order that replays them."""
        self._number += 1
        now = Round(self._number, score, self._number <= self._guessing_rounds, self._apart)
        starts = range(0, self._slots, self._task_length)
        proposed = thread_map(partial(self._propose, now), starts, portion(progress, 0, 0.6))
        inside, crossing = self._commit_by_strip(now, proposed, portion(progress, 0.6, 0.9))
        merged = 0
        for merges in chain(_interleaved(inside), self._commit_in_turn(now, crossing)):
            report(progress, 0.9)
            if len(merges.sides):
                merged += len(merges.sides)
                yield merges
        self.finished = not (merged or now.guessing)

    def _propose(self, now: Round, start: int) -> np.ndarray:
        stop = min(start + self._task_length, self._slots)
        proposers = np.empty(stop - start, np.int32)
        with self._workspace() as work:
            return proposers[: propose(self._scene, work, now, start, stop, proposers)]

    def _commit_by_strip(
        self, now: Round, proposed: list[np.ndarray], progress: Progress | None
    ) -> tuple[list[Merges], np.ndarray]:
        """Each strip's merges, and the proposers that are left for one thread."""
        if sum(map(len, proposed)) < _WORTH_THREADS:
            return [], np.concatenate(proposed)
        strips = [proposed[i : i + self._tasks_a_strip] for i in range(0, len(proposed), self._tasks_a_strip)]
        outcomes = thread_map(partial(self._commit_inside, now), strips, progress)
        return [merges for merges, _ in outcomes], np.concatenate([left for _, left in outcomes])

    def _commit_inside(self, now: Round, proposed: list[np.ndarray]) -> tuple[Merges, np.ndarray]:
        """The merges within one strip, and the proposers whose merge would reach beyond it."""
        proposals, proposers = self._scene.proposals, np.concatenate(proposed)
        home = proposals.strip[proposers]
        inside = (home != SPANNING) & (home == proposals.strip[proposals.partner[proposers]])
        return self._commit(now, self._best_first(proposers[inside])), proposers[~inside]

    def _commit_in_turn(self, now: Round, proposers: np.ndarray) -> Iterator[Merges]:
        proposers = self._best_first(proposers)
        # Merging walks the proposer's pixels, so their count measures the work between progress reports.
        work = np.cumsum(self._scene.segments.size[proposers]) // self._task_length
        for part in np.split(proposers, np.flatnonzero(np.diff(work)) + 1):
            yield self._commit(now, part)

    def _commit(self, now: Round, proposers: np.ndarray) -> Merges:
        sides, changes = np.zeros((len(proposers), 4), np.int32), np.empty((len(proposers), 2))
        with self._workspace() as work:
            commit(self._scene, work, now, proposers, sides, changes)
        return Merges(sides, changes, self._ranks(proposers)).take(np.flatnonzero(sides[:, 0]))

    def _best_first(self, proposers: np.ndarray) -> np.ndarray:
        return proposers[np.argsort(self._ranks(proposers), kind="stable")]

    def _ranks(self, proposers: np.ndarray) -> np.ndarray:
        """Ratios in coarse steps, which keep sorting linear and neighbours close in memory."""
        return np.clip((1.5 - self._scene.proposals.ratio[proposers]) * 64, 0, 255).astype(np.uint8)

    def _home_strips(self, label: np.ndarray) -> np.ndarray:
        length = self._task_length * self._tasks_a_strip
        strips = np.arange(self._slots // length + 1, dtype=np.int16).repeat(length)[: self._slots]
        strips[label[strips[label] != strips]] = SPANNING
        return strips

    @contextmanager
    def _workspace(self) -> Iterator[Workspace]:
        work = self._workspaces.get()
        try:
            yield work
        finally:
            self._workspaces.put(work)


def _interleaved(strips: list[Merges]) -> Iterator[Merges]:
    """The strips' merges mixed, each in its order, so that a replay coarsens the whole picture together."""
    count = -(-sum(len(strip.ranks) for strip in strips) // _MERGES_PER_PART)
    for part in range(count):
        columns = zip(*strips, strict=True)
        shares = (
            [a[len(a) * part // count : len(a) * (part + 1) // count] for a in arrays] for arrays in columns
        )
        mixed = Merges(*map(np.concatenate, shares))
        yield mixed.take(np.argsort(mixed.ranks, kind="stable"))
