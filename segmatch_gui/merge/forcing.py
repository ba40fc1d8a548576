"""Merges that the user chooses, whatever they do to S."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ..affinity.combine import checked_affinity
from ..affinity.model import Affinity
from ..common.progress import Progress
from .explanation import Explanation
from .gains import gains, new_workspace, tally_contact
from .history import History, flat_index
from .recorder import Recorder
from .start import starting_segments

Pixel = Sequence[int]


def force_merge(
    affinity: Affinity,
    init: ArrayLike | History,
    first: Pixel,
    second: Pixel,
    *,
    progress: Progress | None = None,
) -> History:
    """A history, or a labeling, followed by the merge of the segments of two pixels.

    Pass the result to `greedy_merge` as `init` to go on from there.
    """
    layout = checked_affinity(affinity).neighbourhood
    slots = layout.slot_of(np.array([flat_index(pixel, layout.shape) for pixel in (first, second)]))
    recorder = Recorder(layout.shape, init)
    segments, similarity = starting_segments(affinity, recorder.ids(), progress)
    small, large = sorted(segments.label[slots].tolist(), key=lambda segment: segments.size[segment])
    if small == large:
        raise ValueError(f"The pixels {tuple(first)} and {tuple(second)} already share a segment.")
    work = new_workspace(layout.slot_count, layout.graph)
    touched = tally_contact(segments, layout.graph, affinity.field, work, small, large)
    recorder.begin_stage(affinity, similarity, forced=True)
    merge = [large, small, segments.size[large], segments.size[small]]
    recorder.add(np.array([merge], np.int32), np.array([gains(segments, work, touched)]))
    return recorder.finish()


def merge_cost(
    affinity: Affinity,
    init: ArrayLike | History,
    first: Pixel,
    second: Pixel,
    *,
    progress: Progress | None = None,
) -> Explanation:
    """What merging the segments of two pixels would do, at the end of a history or in a labeling.

    >>> from segmatch_gui import image_affinity
    >>> merge_cost(image_affinity(np.uint8([[0, 0, 200]])), [[1, 1, 2]], (0, 1), (0, 2)).after.score
    0.0
    """
    return replace(force_merge(affinity, init, first, second, progress=progress).explain(-1), forced=False)
