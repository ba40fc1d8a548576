"""Read states and boundaries from a list of merges. Ids run from 1 to the pixel count."""

import threading
from itertools import accumulate

import numpy as np

from ..common.bands import bands
from ..common.forest import inherit
from ..common.jit import kernel
from ..common.threads import thread_map

NEVER = np.iinfo(np.int32).max
_BAND_SIZE = 4  # a pixel is so little work here that a usual band is not worth a thread


def labels_by_id(pairs: np.ndarray, is_segment: np.ndarray) -> np.ndarray:
    """For each id, its segment's label after these merges. Labels run 1, 2, ... in the order of the ids.

    `is_segment` marks the ids that there are before the merges, and is overwritten.
    """
    thread_map(lambda part: _strike_out(pairs[part], is_segment), bands(pairs.shape[:1], _BAND_SIZE))
    labels, parts = np.empty(len(is_segment), np.int32), bands(is_segment.shape, _BAND_SIZE)
    before = [0, *accumulate(np.count_nonzero(is_segment[part]) for part in parts[:-1])]
    thread_map(lambda i: _count_up(is_segment[parts[i]], before[i], labels[parts[i]]), range(len(parts)))
    inherit(pairs[:, 1], pairs[:, 0], labels)
    return labels


@kernel
def _strike_out(pairs: np.ndarray, is_segment: np.ndarray) -> None:
    for i in range(len(pairs)):
        is_segment[np.uint32(pairs[i, 1])] = False


@kernel
def _count_up(marks: np.ndarray, count: int, counts: np.ndarray) -> None:
    for i in range(len(marks)):
        count += marks[i]
        counts[i] = count


class Forest:
    """For each id, the id that absorbed it and the step at which it did, or 0 and NEVER.

    It answers for a few pixels without replaying the run. The histories of a growing run share one, so
    it may know of merges later than the ones asked for.
    """

    def __init__(self) -> None:
        self._links, self._merges, self._lock = np.empty((0, 2), np.int32), 0, threading.Lock()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Forest, ()  # a lock cannot be copied, and the links can be made again

    def links(self, pairs: np.ndarray, pixels: int) -> np.ndarray:
        """(pixels + 1, 2), complete for these merges."""
        with self._lock:
            if not len(self._links):
                self._links = np.zeros((pixels + 1, 2), np.int32)
                self._links[:, 1] = NEVER
            _link(self._links, pairs, self._merges)
            self._merges = max(self._merges, len(pairs))
            return self._links


@kernel
def _link(links: np.ndarray, pairs: np.ndarray, start: int) -> None:
    for i in range(start, len(pairs)):
        links[pairs[i, 1], 0], links[pairs[i, 1], 1] = pairs[i, 0], i + 1


@kernel
def climb(links: np.ndarray, ids: np.ndarray, step: int) -> None:
    """Replace each id by that of the segment that holds it at a step."""
    # All ids rise together, a level at a time, so that their waits for memory overlap.
    rising, count = np.arange(len(ids), dtype=np.uint32), len(ids)
    while count:
        before, count = count, 0
        for i in range(before):
            place = rising[i]
            own = np.uint32(ids[place])
            is_absorbed = links[own, 1] <= step
            ids[place] = own + is_absorbed * (links[own, 0] - own)
            rising[np.uint32(count)] = place
            count += is_absorbed


@kernel
def join_steps(links: np.ndarray, firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """The step at which each pair of ids comes together. The small side is absorbed, so paths are short."""
    joined = np.zeros(len(firsts), np.int32)
    for i in range(len(firsts)):
        early, late = firsts[i], seconds[i]
        while early != late and early:
            if links[late, 1] < links[early, 1]:
                early, late = late, early
            early, joined[i] = links[early, 0], links[early, 1]
    return joined
