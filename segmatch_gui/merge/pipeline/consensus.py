"""Greedy merging on the mean affinity of several hierarchies' cuts, annealed from fine cuts to coarse."""

from collections.abc import Sequence

import numpy as np

from ...affinity.model import Affinity, Term
from ...affinity.neighbourhood import Disc
from ...common.borders import distinct_pairs
from ...common.progress import Progress
from ..greedy import anneal
from .trees import Tree

STAGES = 20
CHANCE_AT_DETAIL = {0.0: 0.97, 0.25: 0.65, 0.5: 0.4, 0.7: 0.18, 0.85: 0.08, 1.0: 0.03}
"""Where the learnt hierarchies are cut. On held-out training images, 0.4 lies on covering's plateau."""

_DETAILS, _CHANCES = np.transpose(list(CHANCE_AT_DETAIL.items()))
_GRID_PIXELS = 9600
_RADIUS = 2
_WINDOW = 0.2  # a stage averages the cuts over up to this range of chances
_NEVER = 2.0  # a height that no detail reaches


def consensus(regions: np.ndarray, trees: Sequence[Tree], progress: Progress | None = None) -> Tree:
    """One hierarchy of the (H, W) `regions` from several. Its heights are 1 - detail."""
    # Samples of the regions are enough to weigh their borders. They lie no farther apart than the short side.
    stride = max(min(round((regions.size / _GRID_PIXELS) ** 0.5), *regions.shape), 1)
    grid = regions[stride // 2 :: stride, stride // 2 :: stride]
    history = anneal(mean_of_cuts(grid, trees), grid, progress=progress)

    # Each stage's merges are spread over its span of detail, so that a slider meets them one by one.
    starts = [*(stage.start for stage in history.stages), len(history)]
    heights = [
        np.linspace((stage.sigma or 1) - 1, stage.sigma or 1, count + 2)[1:-1] / STAGES
        for stage, count in zip(history.stages, np.diff(starts), strict=True)
    ]
    # A region too thin for the samples joins its nearest one, where the trees do on average.
    count, seen = len(trees[0].joins) + 1, np.unique(grid)
    missed = np.setdiff1d(np.arange(count), seen)
    distances = np.mean([tree.height_between(missed[:, None], seen) for tree in trees], axis=0)
    pairs = [
        grid.ravel()[history.pairs - 1],
        np.column_stack([missed, seen[distances.argmin(axis=1)]]),
        np.column_stack([seen[1:], seen[:-1]]),
    ]
    heights += [
        1 - np.interp(distances.min(axis=1), _CHANCES[::-1], _DETAILS[::-1], right=1 - _NEVER),
        np.full(len(seen) - 1, _NEVER),
    ]
    return Tree.spanning(count, np.concatenate(pairs), np.concatenate(heights))


def mean_of_cuts(regions: np.ndarray, trees: Sequence[Tree]) -> list[Affinity]:
    """For each stage, the share of the trees' nearby cuts that put two pixels in one segment.

    A stage's number, from 1, stands as its σ.
    """
    disc = Disc(regions.shape, _RADIUS)
    slots = disc.spread(regions, np.int32, -1)
    ends = np.array([np.roll(slots, -step) for step in disc.graph.steps[::2]])
    pairs, which = distinct_pairs(np.tile(slots, len(ends)), ends.ravel())
    heights = np.array([tree.height_between(*pairs.T) for tree in trees])
    heights[:, pairs[:, 0] == pairs[:, 1]] = -np.inf
    heights[:, pairs[:, 0] < 0] = np.inf
    affinities = []
    for stage in range(1, STAGES + 1):
        cut = float(np.interp(1 - stage / STAGES, _DETAILS, _CHANCES))
        shares = np.clip(0.5 + (cut - heights) / min(_WINDOW, cut), 0, 1).mean(axis=0)
        affinities.append(Affinity(disc, (Term(tables=(shares.take(which).reshape(ends.shape),)),), stage))
    return affinities
