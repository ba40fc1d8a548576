"""Where merges have changed things. A large segment's merge leaves most of its pairs as they were.

A pair's gains depend only on the labels and masses within D of its smaller segment. `stirred` holds, for
each block of slots, the last round that changed any of those, or made a small segment there larger.
"""

import numpy as np

from ..affinity.neighbourhood import SPAN, SPANS_A_WORD, Graph
from ..common.jit import inline_kernel
from .gains import Segments, Workspace

BLOCK = SPAN  # so that a span of neighbours lies in two blocks
_SMALL = 256  # around a larger segment, looking would seldom find all at rest


@inline_kernel
def stir(
    stirred: np.ndarray, segments: Segments, work: Workspace, touched: int, pair: tuple[int, int], number: int
) -> None:
    """Note, before it is made, a merge of the (kept, absorbed) pair whose contact is tallied."""
    for i in range(touched):
        stirred[_block(work.touched[i])] = number
    for segment in pair:
        # By growing, a small segment can become a rival of neighbours that have never measured it.
        if segment == pair[1] or segments.size[segment] < _SMALL:
            pixel = segment
            for _ in range(segments.size[segment]):
                stirred[_block(pixel)] = number
                pixel = segments.following[np.uint64(pixel)]


@inline_kernel
def may_be_stirred(stirred: np.ndarray, segments: Segments, graph: Graph, segment: int, since: int) -> bool:
    """False only if no pair of a segment with a rival has changed since the start of a round."""
    if len(graph.starts) or segments.size[segment] > _SMALL:
        return True
    pixel = segment
    for _ in range(segments.size[segment]):
        for word in range(len(graph.spans)):
            for span in range(SPANS_A_WORD):
                first = _block(pixel + graph.spans[word, span])
                if max(stirred[first], stirred[first + np.uint64(1)]) >= since:
                    return True
        pixel = segments.following[np.uint64(pixel)]
    return False


@inline_kernel
def _block(slot: int) -> np.uint64:
    return np.uint64(slot) // np.uint64(BLOCK)
