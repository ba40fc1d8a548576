"""Greedy merging and annealing."""

import math
from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..affinity.combine import checked_affinity
from ..affinity.model import Affinity
from ..common.interrupt import interruptible
from ..common.progress import Progress, portion, report
from .history import History, flat_index
from .merger import Merger
from .recorder import Recorder
from .start import starting_segments

Start = ArrayLike | History | None
Apart = Sequence[tuple[Sequence[int], Sequence[int]]]

# The share of the remaining time that a round is expected to take; their number is not known ahead.
_ROUND_SHARE = 0.15
# Pixels. A kernel walks a segment without a pause, so from here on a cancel must not wait for it.
_WORTH_OWN_THREAD = 2**18


def greedy_merge(
    affinity: Affinity, init: Start = None, *, apart: Apart = (), progress: Progress | None = None
) -> History:
    """Merge adjacent segments while that raises S between the affinity and the labeling.

    Every merge raises S, and at the end no adjacent pair would. The result does not depend on the
    number of threads. A constant image, where S stays 0, ends as one segment.

    Parameters
    ----------
    affinity
        Of an image or a volume, where segments that share a pixel's side are adjacent; or of points,
        where those within D are.
    init
        A labeling to start from, or a history to go on from. By default, single pixels.
    apart
        Pairs of pixels, such as ((row, column), (row, column)), that must not come to share a segment.

    Examples
    --------
    >>> from segmatch_gui import image_affinity
    >>> greedy_merge(image_affinity(np.uint8([[0, 3, 200], [2, 204, 201]]))).labels
    array([[1, 1, 2],
           [1, 2, 2]], dtype=int32)
    """
    return anneal([affinity], init, apart=apart, progress=progress)


def anneal(
    affinities: Sequence[Affinity], init: Start = None, *, apart: Apart = (), progress: Progress | None = None
) -> History:
    """`greedy_merge` under each affinity in turn, each going on from the last result.

    >>> from segmatch_gui import image_affinity
    >>> f = image_affinity(np.uint8([[0, 0, 9, 9, 200, 200]]))
    >>> [stage.sigma for stage in anneal([f.with_sigma(sigma) for sigma in (1, 30)]).stages]
    [1.0, 30.0]
    """
    return deque(merge_rounds(affinities, init, apart=apart, progress=progress), maxlen=1)[0]


def merge_rounds(
    affinities: Sequence[Affinity], init: Start = None, *, apart: Apart = (), progress: Progress | None = None
) -> Iterator[History]:
    """`anneal`, giving the history so far at each stage's start, after each round, and at the end."""
    affinities = [checked_affinity(affinity) for affinity in affinities]
    if not affinities:
        raise ValueError("Merging needs at least one affinity; got none.")
    shape = affinities[0].shape
    if any(affinity.shape != shape for affinity in affinities):
        raise ValueError(f"The affinities must have the same shape; got {[a.shape for a in affinities]}.")
    recorder = Recorder(shape, init)
    pixels = np.array([(flat_index(a, shape), flat_index(b, shape)) for a, b in apart], int).reshape(-1, 2)
    for index, affinity in enumerate(affinities):
        share = portion(progress, index / len(affinities), (index + 1) / len(affinities))
        yield from _run_stage(affinity, recorder, pixels, share)
    report(progress, 1)
    yield recorder.finish()


def _run_stage(
    affinity: Affinity, recorder: Recorder, apart: np.ndarray, progress: Progress | None
) -> Iterator[History]:
    done = 0.05

    def prepare(progress: Progress | None) -> Merger:
        segments, similarity = starting_segments(affinity, recorder.ids(), progress)
        recorder.begin_stage(affinity, similarity)
        return Merger(affinity, segments, affinity.neighbourhood.slot_of(apart))

    def run_round(progress: Progress | None) -> None:
        for merges in merger.run_round(recorder.history.score, progress):
            recorder.add(merges.sides, merges.changes)

    merger = interruptible(prepare, portion(progress, 0, done))
    yield recorder.history
    while not merger.finished:
        before, done = done, done + (1 - done) * _ROUND_SHARE
        past, share = recorder.history, portion(progress, before, done)
        if math.prod(affinity.shape) >= _WORTH_OWN_THREAD:
            interruptible(run_round, share)
        else:
            run_round(share)
        if len(recorder.history) > len(past):
            yield recorder.history
