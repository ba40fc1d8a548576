"""Pair the pixels of two boundary maps one to one, within a distance.

The pixels of the sparser map are *seekers*, and those of the other are *places*. Sets of places are kept
as bits, so that a look around a seeker costs one word for each row of the disc.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from ..common.jit import borrowing_kernel, inline_kernel
from ..common.progress import Progress, report

MAX_REACH = 16  # a row of the disc, at any shift, must fit in two 32-bit words
_NONE = -1
_STEPS_PER_REPORT = 32
_LOOKS_PER_REPORT = 2**16


class _Disc(NamedTuple):
    steps: np.ndarray  # the flat offsets within reach, nearest first
    starts: np.ndarray  # the flat offset of the left end of each row of the square around them
    masks: np.ndarray  # for each row, the bits that are within reach
    ranks: np.ndarray  # (rows, columns): indices into `steps`


class _Matching(NamedTuple):
    seekers: np.ndarray  # where each lies, as a flat index of the framed grid
    partners: np.ndarray  # each seeker's place, or _NONE
    owners: np.ndarray  # the seeker of each place that is taken
    free: np.ndarray  # bits: the places that are not taken
    unseen: np.ndarray  # bits: the places that are taken, and that no search has marked
    starved: np.ndarray  # the seekers that are known to have no free place within reach
    came_from: np.ndarray  # for each seeker that a search has reached, the one before it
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
    if reach > MAX_REACH:
        raise ValueError(f"Pixels are matched within at most {MAX_REACH} pixels; got {reach}.")
    frame = int(reach)
    first_seeks = np.count_nonzero(first) < np.count_nonzero(second)
    sparse, dense = (np.pad(mask, frame) for mask in ((first, second) if first_seeks else (second, first)))
    disc, matching = _disc(reach, dense.shape[1]), _unmatched(sparse, dense)
    waiting = np.arange(len(matching.seekers))
    for rank in range(0, len(disc.steps), _STEPS_PER_REPORT):
        waiting = waiting[: _pair_nearest(matching, disc, waiting, rank)]
        report(progress, 0)
    done = 0
    while done < len(matching.seekers):
        done = _make_room(matching, disc, done)
        report(progress, done / len(matching.seekers))
    paired = (matching.seekers if first_seeks else matching.partners)[matching.partners != _NONE]
    matched = np.zeros(dense.shape, bool)
    matched.reshape(-1)[paired] = True
    return matched[frame : frame + first.shape[0], frame : frame + first.shape[1]]


def _disc(reach: float, width: int) -> _Disc:
    frame = int(reach)
    rows, columns = np.mgrid[-frame : frame + 1, -frame : frame + 1]
    offsets, distances = rows * width + columns, np.hypot(rows, columns)
    order, within = np.argsort(distances, axis=None, kind="stable"), distances <= reach
    masks = within @ (1 << np.arange(2 * frame + 1))
    ranks = np.argsort(order).reshape(rows.shape)
    return _Disc(offsets.ravel()[order[: within.sum()]], offsets[:, 0].copy(), masks, ranks)


def _unmatched(sparse: np.ndarray, dense: np.ndarray) -> _Matching:
    seekers = np.flatnonzero(sparse)
    partners, came_from, queue = np.full((3, len(seekers)), _NONE)
    free = np.packbits(np.append(dense, np.zeros(64 - dense.size % 32, bool)), bitorder="little").view("<u4")
    owners, starved = np.empty(dense.size, np.int32), np.zeros(len(seekers), bool)
    return _Matching(seekers, partners, owners, free, np.zeros_like(free), starved, came_from, queue)


@inline_kernel
def _bits_from(bits: np.ndarray, place: int) -> int:
    word = np.uint64(place >> 5)
    return (np.int64(bits[word]) | np.int64(bits[word + np.uint64(1)]) << 32) >> (place & 31)  # type: ignore[return-value]


@inline_kernel
def _flip(bits: np.ndarray, place: int) -> None:
    bits[place >> 5] ^= 1 << (place & 31)


@inline_kernel
def _ranks_around(bits: np.ndarray, disc: _Disc, centre: int, ranks: np.ndarray) -> int:
    """Write the ranks of the set's places within reach to `ranks`, nearest first. Returns their number."""
    count = 0
    for row in range(len(disc.starts)):
        found = _bits_from(bits, centre + disc.starts[row]) & disc.masks[row]
        while found:
            rank, index = disc.ranks[row, trailing_zeros(found)], count  # type: ignore[call-arg, index]
            while index and ranks[index - 1] > rank:
                ranks[index] = ranks[index - 1]
                index -= 1
            ranks[index] = rank
            found &= found - 1
            count += 1
    return count


@inline_kernel
def _is_starved(matching: _Matching, disc: _Disc, seeker: int) -> bool:
    """No place is ever set free again, so a seeker that is starved stays so."""
    if not matching.starved[seeker]:
        for row in range(len(disc.starts)):
            if _bits_from(matching.free, matching.seekers[seeker] + disc.starts[row]) & disc.masks[row]:
                return False
        matching.starved[seeker] = True
    return True


@inline_kernel
def _take_if_free(matching: _Matching, seeker: int, place: int) -> bool:
    if not _bits_from(matching.free, place) & 1:
        return False
    matching.partners[seeker], matching.owners[place] = place, seeker
    _flip(matching.free, place)
    _flip(matching.unseen, place)
    return True


@borrowing_kernel
def _pair_nearest(matching: _Matching, disc: _Disc, waiting: np.ndarray, rank: int) -> int:
    """Try some steps from `rank` on. The seekers that may yet find a place stay in `waiting`; count them."""
    count = len(waiting)
    for index in range(rank, min(rank + _STEPS_PER_REPORT, len(disc.steps))):
        kept = 0
        for seeker in waiting[:count]:
            if index == rank + 1 and _is_starved(matching, disc, seeker):
                continue
            if not _take_if_free(matching, seeker, matching.seekers[seeker] + disc.steps[index]):
                waiting[kept] = seeker
                kept += 1
        count = kept
    return count


@borrowing_kernel
def _make_room(matching: _Matching, disc: _Disc, start: int) -> int:
    """Search for the seekers from `start` on, until it is time to report. Returns the next one."""
    looks = 0
    while start < len(matching.seekers) and looks < _LOOKS_PER_REPORT:
        if matching.partners[start] == _NONE:
            looks += _search(matching, disc, start)
        start += 1
    return start


@inline_kernel
def _search(matching: _Matching, disc: _Disc, root: int) -> int:
    """Find `root` a partner along a shortest augmenting path. Returns how many seekers were reached.

    A failed search leaves its marks: no later path can lead through the seekers that it reached.
    """
    queue = matching.queue
    queue[0], head, tail = root, 0, 1
    while head < tail:
        seeker = queue[head]
        head += 1
        centre = matching.seekers[seeker]
        # Each rank stands for one more seeker, so the queue's unused end has room for them.
        for rank in queue[tail : tail + _ranks_around(matching.unseen, disc, centre, queue[tail:])]:
            owner = matching.owners[centre + disc.steps[rank]]
            if not _is_starved(matching, disc, owner):
                for reached in queue[1:tail]:
                    _flip(matching.unseen, matching.partners[reached])
                matching.came_from[owner] = seeker
                _shift_along(matching, disc, owner)
                return tail
            _flip(matching.unseen, matching.partners[owner])
            queue[tail], matching.came_from[owner] = owner, seeker
            tail += 1
    return tail


@inline_kernel
def _shift_along(matching: _Matching, disc: _Disc, seeker: int) -> None:
    """Move `seeker` to its nearest free place, and each one before it to the place left by the next."""
    place = matching.partners[seeker]
    for step in disc.steps:
        if _take_if_free(matching, seeker, matching.seekers[seeker] + step):
            break
    while place != _NONE:
        seeker = matching.came_from[seeker]
        matching.owners[place] = seeker
        place, matching.partners[seeker] = matching.partners[seeker], place
