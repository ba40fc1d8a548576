"""Normalized cuts (Shi and Malik, 2000), and their multiscale form (Cour, Bénézit and Shi, 2005).

The pixels' affinities are summed over small watershed regions. A cut along those regions' borders then
has the same value as on the pixels, from a graph that is many times smaller.
"""

from functools import partial
from typing import cast

import cv2
import numpy as np
from scipy import sparse

from ..affinity.cues import barrier_term
from ..affinity.model import Affinity, Term, feature_cue
from ..affinity.neighbourhood import Disc
from ..common.progress import Progress, portion, report
from .bisection import Graph, bisect
from .parameters import MAX_SEGMENTS
from .steering import Steering
from .watershed import basin_hierarchy, squared_gradient

_RADIUS = 3
_COLOUR_SIGMA = 8
_CONTOUR_SIGMA = 12
_PLAIN_SHARE = 0.1
LEAST_AFFINITY = 0.01  # without it, any speck of a colour of its own is the cheapest cut
_NODES_A_SEGMENT = 6
_FEWEST_NODES = 1500


def _cuts(
    colours: np.ndarray, area: float, progress: Progress | None, strides: tuple[int, ...]
) -> np.ndarray:
    n_segments = round(colours.size / 3 / area)
    nodes = _nodes(colours, n_segments, portion(progress, 0, 0.1))
    count = int(nodes.max()) + 1
    weights = sparse.csr_array((count, count))
    for level, stride in enumerate(strides):
        # A coarse pixel is tied to the fine one at its centre, so all scales are cut together. Weighted
        # by its stride, each scale counts the same for a given length of boundary.
        rows, columns = (np.arange(min(stride, side) // 2, side, stride) for side in nodes.shape)
        coarse = cv2.blur(colours, (stride, stride))[np.ix_(rows, columns)]
        weights += stride * summed_affinities(_affinity(coarse), nodes[np.ix_(rows, columns)], count)
        report(progress, 0.1 + 0.2 * (level + 1) / len(strides))
    return bisect(Graph.of(weights), n_segments, portion(progress, 0.3, 1))[nodes]


def _nodes(colours: np.ndarray, n_segments: int, progress: Progress | None) -> np.ndarray:
    """Watershed regions, numbered from 0; or single pixels, where those leave the cuts too little choice."""
    hierarchy = basin_hierarchy(colours, progress)
    if hierarchy.finest_count < 1.5 * n_segments and hierarchy.regions.size <= 2**15:
        return np.arange(hierarchy.regions.size).reshape(hierarchy.regions.shape)
    return hierarchy.cut(min(max(_NODES_A_SEGMENT * n_segments, _FEWEST_NODES), MAX_SEGMENTS)) - 1


def _affinity(colours: np.ndarray) -> Affinity:
    """Pixels are alike where their colours are, and no contour lies between them."""
    disc = Disc(colours.shape[:2], _RADIUS)
    colour = feature_cue(disc, np.moveaxis(colours, -1, 0), _COLOUR_SIGMA)
    contour = barrier_term(disc, np.sqrt(squared_gradient(colours)), _CONTOUR_SIGMA).barriers
    # Contours can wall in single pixels; the share of plain colour ties those to their own side.
    return Affinity(
        disc, (Term((colour,), contour, share=1 - _PLAIN_SHARE), Term((colour,), share=_PLAIN_SHARE))
    )


def summed_affinities(affinity: Affinity, nodes: np.ndarray, count: int) -> sparse.csr_array:
    """The symmetric (count, count) sums of the affinities between the pixels of each two `nodes`."""
    total, inner = sparse.csr_array((count, count)), np.bincount(nodes.ravel(), minlength=count) / 2
    for offset, plane in zip(cast(Disc, affinity.neighbourhood).offsets, affinity.planes(), strict=True):
        here, there = (
            tuple(
                slice(max(-step, 0), side - max(step, 0))
                for step, side in zip(steps, nodes.shape, strict=True)
            )
            for steps in (offset, -offset)
        )
        first, second, weights = nodes[here], nodes[there], plane[here] + LEAST_AFFINITY
        apart = first != second
        inner += np.bincount(first.ravel(), (weights * ~apart).ravel(), count)
        total += sparse.csr_array((weights[apart], (first[apart], second[apart])), total.shape)
    total += sparse.diags_array(inner)
    return total + total.T


normalized_cuts = Steering(partial(_cuts, strides=(1,)), evenness=12, searches=False)
multiscale_cuts = Steering(partial(_cuts, strides=(1, 3, 9)), evenness=12, searches=False)
