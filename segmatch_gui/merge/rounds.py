"""The two halves of a round: every segment proposes a partner, then the proposals are tried in turn.

A pair is looked at from its smaller segment, so a round costs in proportion to the pixels.
"""

from typing import NamedTuple

import numpy as np

from ..affinity.neighbourhood import Graph
from ..affinity.weights import Batch, Field, pack, pair_at, step_range, weigh
from ..common.jit import borrowing_kernel, inline_kernel
from .gains import (
    BATCH_LENGTH,
    Segments,
    Workspace,
    absorb,
    add_tally,
    gains,
    mean_of,
    pair_mass,
    settle,
    tally_contact,
)
from .stirring import may_be_stirred, stir

NEVER = -1
SPANNING = -1


class Proposals(NamedTuple):
    """What each segment last learnt about its rivals, by the slot that names it.

    Its rivals are the adjacent segments that are at least as large.
    """

    partner: np.ndarray
    ratio: np.ndarray  # dJ / dL with the partner; no rival that is unchanged since `judged` has more
    judged: np.ndarray  # a round, or NEVER while the ratio is only a guess
    changed: np.ndarray  # the round of the segment's last merge
    strip: np.ndarray  # the strip that holds all its pixels, or SPANNING
    stirred: np.ndarray  # by block of slots: see `stirring`


class Round(NamedTuple):
    """What stays fixed during a round."""

    number: int
    score: float  # S at its start. S only rises, so a merge that passes with this S raises the current one.
    guessing: bool  # whether proposals may be estimates
    apart: np.ndarray  # (n, 2) slots of the pixels that must stay in different segments


class Scene(NamedTuple):
    """All that the threads share."""

    segments: Segments
    proposals: Proposals
    graph: Graph
    field: Field


@inline_kernel
def _passes(ratio: float, score: float) -> bool:
    # Equality arises where the image has no structure at all, which is to end as one segment.
    return (1 + score) * ratio >= 1


@borrowing_kernel
def propose(scene: Scene, work: Workspace, now: Round, start: int, stop: int, out: np.ndarray) -> int:
    """List in `out` the segments named by slots `start` to `stop` whose best partner passes."""
    count = 0
    for segment in range(start, stop):
        if scene.segments.size[segment]:
            if now.guessing:
                _guess(scene, work, segment)
            else:
                _judge(scene, work, now, segment)
            out[count] = segment
            count += _passes(scene.proposals.ratio[segment], now.score)
    return count


@inline_kernel
def _guess(scene: Scene, work: Workspace, segment: int) -> None:
    """Propose the rival with the highest mean affinity between adjacent pixels."""
    touched = _tally_borders(scene, work, segment)
    partner, best = 0, 0.0
    for i in range(touched):
        mean = mean_of(work.tally[np.uint64(work.touched[i])])
        partner, best = (work.touched[i], mean) if mean > best else (partner, best)
    settle(scene.segments, work, touched, False)
    # A larger segment is less alike inside, so it passes with a fainter border.
    shortfall = (1 - best) / np.sqrt(np.sqrt(scene.segments.size[segment]))
    scene.proposals.partner[segment], scene.proposals.ratio[segment] = (
        partner,
        1 - shortfall if partner else 0,
    )


@inline_kernel
def _tally_borders(scene: Scene, work: Workspace, segment: int) -> int:
    """Tally, for each rival, the adjacent pairs of pixels that lead to it; return the number of rivals."""
    segments, graph = scene.segments, scene.graph
    batch = Batch(work.packed, graph.steps)
    touched, count, pixel = 0, 0, segment
    for remaining in range(segments.size[segment], 0, -1):
        low, high = step_range(graph, pixel)
        for j in range(low, min(high, low + graph.adjacent)):
            work.packed[np.uint64(count)] = pack(pixel, j)
            count += _is_rival(segments, segment, _segment_across(segments, graph, pixel, j))
        if count >= BATCH_LENGTH or remaining == 1:
            weigh(scene.field, batch, work.weights[:count], work.scratch)
            for i in range(count):
                rival = np.uint64(segments.label[pair_at(batch, i)[1]])
                touched = add_tally(work, rival, pair_mass(work.weights[i]), touched)
            count = 0
        pixel = segments.following[np.uint64(pixel)]
    return touched


@inline_kernel
def _judge(scene: Scene, work: Workspace, now: Round, segment: int) -> None:
    """Make a segment's proposal exact if it passes, measuring only the pairs that could."""
    segments, proposals = scene.segments, scene.proposals
    judged, partner, best = proposals.judged[segment], proposals.partner[segment], proposals.ratio[segment]
    # While the old best still fails, so does every pair that has not changed.
    afresh = proposals.changed[segment] >= judged or _passes(best, now.score)
    if afresh:
        partner, best = 0, 0.0
    elif not may_be_stirred(proposals.stirred, segments, scene.graph, segment, judged):
        proposals.judged[segment] = now.number
        return
    for i in range(_list_adjacent(segments, scene.graph, work, segment)):
        rival = np.int64(work.adjacent[i])
        work.listed[rival] = False
        is_rival = _is_rival(segments, segment, np.uint64(rival))
        is_due = is_rival & (afresh | (proposals.changed[rival] >= judged))
        if is_due and not _forbidden(segments, now, segment, rival):
            touched = tally_contact(segments, scene.graph, scene.field, work, segment, rival)
            label_gain, joint_gain = gains(segments, work, touched)
            settle(segments, work, touched, False)
            if joint_gain / label_gain > best:
                partner, best = rival, joint_gain / label_gain
    proposals.partner[segment], proposals.ratio[segment], proposals.judged[segment] = (
        partner,
        best,
        now.number,
    )


@inline_kernel
def _list_adjacent(segments: Segments, graph: Graph, work: Workspace, segment: int) -> int:
    """List and mark the segments beside a segment's pixels, perhaps with itself.

    A lookout that sees no new one is dropped. Segments only join, so it never would again.
    """
    count, previous, pixel = 0, segment, segment
    while True:
        before = count
        low, high = step_range(graph, pixel)
        for j in range(low, min(high, low + graph.adjacent)):
            other = _segment_across(segments, graph, pixel, j)
            work.adjacent[np.uint64(count)] = other
            count += not work.listed[other]
            work.listed[other] = True
        following = segments.lookout[np.uint64(pixel)]
        if count == before and pixel != segment:
            segments.lookout[np.uint64(previous)] = following
        else:
            previous = pixel
        if following == segment:
            return count
        pixel = following


@inline_kernel
def _segment_across(segments: Segments, graph: Graph, pixel: int, step_index: int) -> np.uint64:
    return np.uint64(segments.label[np.uint64(pixel + graph.steps[np.uint64(step_index)])])


@inline_kernel
def _is_rival(segments: Segments, segment: int, other: np.uint64) -> bool:
    return (other != np.uint64(segment)) & (segments.size[other] >= segments.size[np.uint64(segment)])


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
        touched = tally_contact(segments, scene.graph, scene.field, work, small, large)
        label_gain, joint_gain = gains(segments, work, touched)
        passed = _passes(joint_gain / label_gain, now.score)
        if passed and not now.guessing:
            stir(proposals.stirred, segments, work, touched, (large, small), now.number)
        settle(segments, work, touched, passed)
        if passed:
            merges[i, 0], merges[i, 1] = large, small
            merges[i, 2], merges[i, 3] = segments.size[large], segments.size[small]
            changes[i, 0], changes[i, 1] = label_gain, joint_gain
            absorb(segments, large, small)
            proposals.changed[large] = proposals.changed[small] = now.number
            if proposals.strip[large] != proposals.strip[small]:
                proposals.strip[large] = SPANNING
