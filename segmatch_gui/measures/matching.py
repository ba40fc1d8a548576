"""Pair the pixels of two boundary maps one to one, within a distance."""

from typing import NamedTuple

import numpy as np

from ..common.jit import borrowing_kernel
from ..common.progress import Progress, report

_FREE, _NO_PIXEL = -1, -2
_LOOKS_PER_REPORT = 2**23


class _Matching(NamedTuple):
    seekers: np.ndarray  # where the pixels of the sparser map lie, as flat indices of the framed grid
    partners: np.ndarray  # for each seeker, where its partner lies, or _FREE
    owners: np.ndarray  # for each place of the other map, its seeker, _FREE or _NO_PIXEL
    steps: np.ndarray  # the flat offsets within reach, nearest first
    came_from: np.ndarray  # for each seeker that a search has reached, the one before it; else _FREE
    queue: np.ndarray


def matched_pixels(
    first: np.ndarray, second: np.ndarray, reach: float, progress: Progress | None = None
) -> np.ndarray:
    """The pixels of the mask `first` that get a partner in the mask `second`, at most `reach` away.

    The number of pairs is the greatest possible. The nearest pairs are made first, and are changed
    only to make room for one more.

    >>> matched_pixels(np.array([[1, 1, 0, 0]], bool), np.array([[0, 0, 1, 0]], bool), 2).astype(int)
    array([[0, 1, 0, 0]])
    """
    frame = int(reach)
    first_seeks = np.count_nonzero(first) < np.count_nonzero(second)
    sparse, dense = (np.pad(mask, frame) for mask in ((first, second) if first_seeks else (second, first)))
    rows, columns = np.mgrid[-frame : frame + 1, -frame : frame + 1].reshape(2, -1)
    distances = np.hypot(rows, columns)
    nearest = np.argsort(distances, kind="stable")[: np.count_nonzero(distances <= reach)]
    seekers = np.flatnonzero(sparse)
    partners, came_from, queue = np.full((3, len(seekers)), _FREE)
    owners = dense.reshape(-1) + np.int32(_NO_PIXEL)
    matching = _Matching(
        seekers, partners, owners, (rows * dense.shape[1] + columns)[nearest], came_from, queue
    )
    for step in matching.steps:
        _pair_at(matching, step)
        report(progress, 0)
    done = 0
    while done < len(seekers):
        done = _make_room(matching, done)
        report(progress, done / len(seekers))
    matched = np.zeros(dense.shape, bool)
    matched.reshape(-1)[(seekers if first_seeks else partners)[partners != _FREE]] = True
    return matched[frame : frame + first.shape[0], frame : frame + first.shape[1]]


@borrowing_kernel
def _pair_at(matching: _Matching, step: int) -> None:
    for seeker in range(len(matching.seekers)):
        place = matching.seekers[seeker] + step
        if matching.partners[seeker] == _FREE and matching.owners[place] == _FREE:
            matching.partners[seeker], matching.owners[place] = place, seeker


@borrowing_kernel
def _make_room(matching: _Matching, start: int) -> int:
    """Search for the seekers from `start` on, until it is time to report. Returns the next one."""
    looks = 0
    while start < len(matching.seekers) and looks < _LOOKS_PER_REPORT:
        if matching.partners[start] == _FREE:
            looks += _search(matching, start) * len(matching.steps)
        start += 1
    return start


@borrowing_kernel
def _search(matching: _Matching, root: int) -> int:
    """Find `root` a partner along a shortest augmenting path. Returns how many seekers were reached.

    A failed search leaves its marks: no later path can lead through the seekers that it reached.
    """
    queue, came_from = matching.queue, matching.came_from
    queue[0], came_from[root] = root, root
    head, tail = 0, 1
    while head < tail:
        seeker = queue[head]
        head += 1
        for index in range(len(matching.steps)):
            place = matching.seekers[seeker] + matching.steps[index]
            owner = matching.owners[place]
            if owner == _FREE:
                while place != _FREE:
                    matching.owners[place] = seeker
                    place, matching.partners[seeker] = matching.partners[seeker], place
                    seeker = came_from[seeker]
                for reached in range(tail):
                    came_from[queue[reached]] = _FREE
                return tail
            if owner >= 0 and came_from[owner] == _FREE:
                queue[tail], came_from[owner] = owner, seeker
                tail += 1
    return tail
