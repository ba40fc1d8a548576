"""Carry regions from the working grid to the image's own pixels, and clear away the slivers."""

from typing import NamedTuple

import cv2
import numpy as np

from ...common.bands import bands
from ...common.borders import adjacent_pairs, distinct_pairs
from ...common.forest import find_root
from ...common.jit import inline_kernel, kernel
from ...common.progress import Progress, portion, report
from ...common.threads import thread_map
from ...oversegment.pieces import components
from .hierarchy import DetailHierarchy
from .survey import colour_span
from .trees import Tree

_NOISE = 0.02  # differences under this share of the colours' span hardly sway a vote
_SLIVER_SHARE = 1e-4  # of the image
_SLIVER_PIXELS = 4  # of the working grid, if that is more


class _Voters(NamedTuple):
    """The pixels of the working grid."""

    regions: np.ndarray
    colours: np.ndarray
    disputed: np.ndarray  # whether another region lies among the eight around
    noise: float  # squared


def refine(
    rough: DetailHierarchy, working: np.ndarray, colours: np.ndarray, progress: Progress | None = None
) -> DetailHierarchy:
    """The hierarchy of the `working` image on the grid of `colours`, with every segment connected."""
    spread = cv2.morphologyEx(rough.regions.astype(np.float32), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    voters = _Voters(rough.regions, working, spread > 0, (_NOISE * colour_span(working)) ** 2)
    regions = np.empty(colours.shape[:2], np.int32)
    thread_map(
        lambda rows: _fill_by_vote(voters, colours, rows.start, regions[rows]),
        bands(regions.shape),
        portion(progress, 0, 0.5),
    )
    pieces, count = components(regions, portion(progress, 0.5, 0.75))
    areas, origins, pairs = _survey(pieces, count, regions, portion(progress, 0.75, 0.9))

    # A sliver joins the neighbour that is nearest to it in the hierarchy, and takes that one's place there.
    sliver = areas < regions.size * max(_SLIVER_SHARE, _SLIVER_PIXELS / rough.regions.size)
    sliver[areas.argmax()] = False
    loose = pairs[sliver[pairs].any(axis=1)]
    order = np.argsort(rough.tree.height_between(*origins[loose.T]), kind="stable")
    owners = (np.cumsum(~sliver, dtype=np.int32) - 1)[_absorb(sliver, loose[order])]
    thread_map(
        lambda rows: np.take(owners, pieces[rows], out=regions[rows]),
        bands(regions.shape),
        portion(progress, 0.9, 1),
    )
    pairs, origins = distinct_pairs(*owners[pairs.T])[0], origins[~sliver]
    return DetailHierarchy(
        regions, Tree.spanning(len(origins), pairs, rough.tree.height_between(*origins[pairs.T]))
    )


def _survey(
    pieces: np.ndarray, count: int, regions: np.ndarray, progress: Progress | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each piece's area and the region that it is part of, and the pairs of pieces that touch."""
    areas, origins, pairs = np.zeros(count, np.int64), np.empty(count, np.int32), []
    for rows in bands(pieces.shape):
        np.add.at(areas, pieces[rows].ravel(), 1)
        origins[pieces[rows]] = regions[rows]
        pairs.append(adjacent_pairs(pieces[rows.start : rows.stop + 1]))
        report(progress, rows.stop / len(pieces))
    return areas, origins, np.concatenate(pairs)


@kernel
def _fill_by_vote(voters: _Voters, colours: np.ndarray, top: int, out: np.ndarray) -> None:
    """Fill `out` with the regions of the rows of `colours` from `top` on."""
    height, width = voters.regions.shape
    votes = np.zeros(voters.regions.max() + 1, np.float32)
    for row in range(len(out)):
        y, step = (top + row + 0.5) * height / colours.shape[0], width / colours.shape[1]
        for column in range(out.shape[1]):
            x = (column + 0.5) * step
            if voters.disputed[int(y), int(x)]:
                out[row, column] = _vote(voters, y, x, colours[top + row, column], votes)
            else:
                out[row, column] = voters.regions[int(y), int(x)]


@inline_kernel
def _vote(voters: _Voters, y: float, x: float, colour: np.ndarray, votes: np.ndarray) -> int:
    """The region that the working pixels around (y, x) choose. The near and the alike count for most."""
    regions = voters.regions
    rows = range(max(int(y) - 1, 0), min(int(y) + 2, regions.shape[0]))
    columns = range(max(int(x) - 1, 0), min(int(x) + 2, regions.shape[1]))
    for i in rows:
        for j in columns:
            unlikeness = voters.noise
            for channel in range(3):
                unlikeness += (colour[channel] - voters.colours[i, j, channel]) ** 2
            votes[regions[i, j]] += 1 / (unlikeness * (2 + (i + 0.5 - y) ** 2 + (j + 0.5 - x) ** 2))
    winner, most = 0, 0.0
    for i in rows:
        for j in columns:
            if votes[regions[i, j]] > most:
                winner, most = regions[i, j], votes[regions[i, j]]
            votes[regions[i, j]] = 0
    return winner


@kernel
def _absorb(sliver: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """The piece that each one ends up in, when the pairs join in turn unless that would unite two kept."""
    parents = np.arange(len(sliver), dtype=np.int32)
    for index in range(len(pairs)):
        first, second = find_root(parents, pairs[index, 0]), find_root(parents, pairs[index, 1])
        if sliver[first]:
            parents[first] = second
        elif sliver[second]:
            parents[second] = first
    for piece in range(len(parents)):
        parents[piece] = find_root(parents, piece)
    return parents
