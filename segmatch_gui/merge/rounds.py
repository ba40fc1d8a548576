"""The two halves of a round: every segment proposes a partner, then the proposals are tried in turn."""

from typing import NamedTuple

import numpy as np

from ..affinity.neighbourhood import Graph
from ..affinity.weights import Field, step_range
from ..common.jit import borrowing_kernel, inline_kernel
from .gains import COUNT_SHIFT, Segments, Workspace, absorb, gains, settle, tally_contact

EVERY_NEIGHBOUR = 2**30
NEVER = -1
SPANNING = -1


class Proposals(NamedTuple):
    """What each segment last learnt about its partners, by the slot that names it."""

    partner: np.ndarray
    ratio: np.ndarray  # dJ / dL with the partner; no other pair that the segment judges has more
    judged: np.ndarray  # the round in which that held exactly, or NEVER
    changed: np.ndarray  # the round of the segment's last merge
    strip: np.ndarray  # the strip that holds all its pixels, or SPANNING


class Round(NamedTuple):
    """What stays fixed during a round."""

    number: int
    score: float  # S at its start. S only rises, so a merge that passes with this S raises the current one.
    reach: int  # how many of a pixel's nearest neighbours the proposals look at
    hopeless: float  # a segment whose ratio was under this is not judged again until it changes
    apart: np.ndarray  # (n, 2) slots of the pixels that must stay in different segments


class Scene(NamedTuple):
    segments: Segments
    proposals: Proposals
    graph: Graph
    field: Field


@inline_kernel
def passes(ratio: float, score: float) -> bool:
    # Equality arises where the image has no structure at all, which is to end as one segment.
    return (1 + score) * ratio >= 1


@borrowing_kernel
def propose(scene: Scene, work: Workspace, now: Round, start: int, stop: int, out: np.ndarray) -> int:
    """List in `out` the segments named by slots `start` to `stop` whose best partner passes.

    A pair is judged by its smaller segment, so a round costs in proportion to the pixels.
    """
    proposals, count = scene.proposals, 0
    for segment in range(start, stop):
        if scene.segments.size[segment]:
            judged = proposals.judged[segment]
            if proposals.changed[segment] >= judged or proposals.ratio[segment] >= now.hopeless:
                _judge(scene, work, now, segment)
            if passes(proposals.ratio[segment], now.score):
                out[count] = segment
                count += 1
    return count


@inline_kernel
def _judge(scene: Scene, work: Workspace, now: Round, segment: int) -> None:
    """Bring a segment's proposal up to date, measuring only the pairs that may have changed."""
    segments, proposals = scene.segments, scene.proposals
    judged, partner, best = proposals.judged[segment], proposals.partner[segment], proposals.ratio[segment]
    # While the old best stands, no other unchanged pair can beat it.
    afresh = proposals.changed[segment] >= judged or (partner and proposals.changed[partner] >= judged)
    if afresh:
        partner, best = 0, 0.0
    for i in range(_list_rivals(segments, scene.graph, work, segment, now.reach)):
        rival = np.int64(work.rivals[i])
        work.listed[rival] = False
        if (afresh or proposals.changed[rival] >= judged) and not _forbidden(segments, now, segment, rival):
            touched = tally_contact(segments, scene.graph, scene.field, work, (segment, rival), now.reach)
            label_gain, joint_gain = gains(segments, work, touched)
            settle(segments, work, touched, False)
            if joint_gain / label_gain > best:
                partner, best = rival, joint_gain / label_gain
    proposals.partner[segment], proposals.ratio[segment] = partner, best
    proposals.judged[segment] = now.number if now.reach == EVERY_NEIGHBOUR else NEVER


@inline_kernel
def _list_rivals(segments: Segments, graph: Graph, work: Workspace, segment: int, reach: int) -> int:
    """List the adjacent segments that are at least as large, and return their number."""
    count, size, pixel = 0, segments.size[segment], segment
    for _ in range(size):
        if segments.mass[pixel] >> COUNT_SHIFT < segments.neighbours[pixel]:
            low, high = step_range(graph, pixel)
            for j in range(low, min(high, low + min(graph.adjacent, reach))):
                rival = np.uint64(segments.label[np.uint64(pixel + graph.steps[np.uint64(j)])])
                new = (rival != np.uint64(segment)) & (segments.size[rival] >= size) & ~work.listed[rival]
                work.rivals[np.uint64(count)] = rival
                work.listed[rival] |= new
                count += new
        pixel = np.int64(segments.following[pixel])  # type: ignore[assignment]
    return count


@inline_kernel
def _forbidden(segments: Segments, now: Round, first: int, second: int) -> bool:
    for i in range(len(now.apart)):
        a, b = segments.label[now.apart[i, 0]], segments.label[now.apart[i, 1]]
        if (a == first and b == second) or (a == second and b == first):
            return True
    return False


@borrowing_kernel
def commit(
    scene: Scene, work: Workspace, now: Round, proposers: np.ndarray, merges: np.ndarray, changes: np.ndarray
) -> None:
    """Try each proposal exactly, on the segments as they now are, and make the merges that pass.

    Row i of `merges` gets the kept and the absorbed segment and their sizes, or stays 0; row i of
    `changes` gets dL and dJ.
    """
    segments, proposals = scene.segments, scene.proposals
    for i in range(len(proposers)):
        small = np.int64(proposers[i])
        large = np.int64(segments.label[proposals.partner[small]])
        if proposals.changed[small] == now.number or _forbidden(segments, now, small, large):
            continue
        touched = tally_contact(segments, scene.graph, scene.field, work, (small, large), EVERY_NEIGHBOUR)
        label_gain, joint_gain = gains(segments, work, touched)
        passed = passes(joint_gain / label_gain, now.score)
        settle(segments, work, touched, passed)
        if passed:
            merges[i, 0], merges[i, 1] = large, small
            merges[i, 2], merges[i, 3] = segments.size[large], segments.size[small]
            changes[i, 0], changes[i, 1] = label_gain, joint_gain
            absorb(segments, large, small)
            proposals.changed[large] = proposals.changed[small] = now.number
            if proposals.strip[large] != proposals.strip[small]:
                proposals.strip[large] = SPANNING
