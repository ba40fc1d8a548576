"""The merger's state for a labeling that it starts from."""

import math

import numpy as np

from ..affinity.model import Affinity
from ..affinity.sums import neighbour_sums
from ..common.jit import kernel
from ..common.progress import Progress, report
from ..measures.bayesian import local_entropy
from ..measures.similarity import Similarity
from .gains import AFFINITY_ONE, COUNT_ONE, COUNT_SHIFT, Segments


def starting_segments(
    affinity: Affinity, ids: np.ndarray | None, progress: Progress | None = None
) -> tuple[Segments, Similarity]:
    """The segments of `ids` (see `History.ids_at`), or single pixels; and their similarity to `affinity`."""
    layout = affinity.neighbourhood
    sizes = layout.sizes()
    label = layout.spread(layout.pixels(np.arange(layout.slot_count, dtype=np.int32)), np.int32)
    if ids is None:
        expected = affinity.expected_size(progress)
        mass = np.full(layout.slot_count, COUNT_ONE + AFFINITY_ONE)
    else:
        sums = neighbour_sums(layout, affinity.field, affinity.of_labels(ids).field, False, progress)
        expected, mass = sums[0], layout.spread(sums[1], np.int64)
        mass <<= COUNT_SHIFT
        layout.pixels(mass)[...] += (sums[2] * AFFINITY_ONE).astype(np.int64)
        label = layout.spread(layout.pixels(label).ravel()[ids - 1], np.int32)
    report(progress, 1)
    following, size = np.arange(len(label), dtype=np.int32), np.zeros(len(label), np.int32)
    _form_rings(label, following, size)
    segments = Segments(label, following, following.copy(), size, mass, layout.spread(sizes, np.int32))
    report(progress, 1)
    label_total, joint_total = _entropy_totals(segments)
    entropies = local_entropy(expected, sizes), label_total / sizes.size, joint_total / sizes.size
    return segments, Similarity.from_entropies(*entropies)


@kernel
def _form_rings(label: np.ndarray, following: np.ndarray, size: np.ndarray) -> None:
    """Fill in each pixel's successor in its segment, and each segment's size."""
    for pixel in range(len(label) - 1, 0, -1):
        segment = label[pixel]
        if segment:
            size[segment] += 1
            following[pixel], following[segment] = following[segment], following[pixel]


@kernel
def _entropy_totals(segments: Segments) -> tuple[float, float]:
    """Σ log(A/L) and Σ log(A/J). The gains are later taken from these, so they need float64."""
    label_total, joint_total = 0.0, 0.0
    for start in range(0, len(segments.label), 48):
        label_factor, joint_factor = 1.0, 1.0
        for pixel in range(start, min(start + 48, len(segments.label))):
            if segments.label[pixel]:
                mass, neighbours = segments.mass[pixel], segments.neighbours[pixel]
                label_factor *= neighbours / (mass >> COUNT_SHIFT)
                joint_factor *= neighbours * AFFINITY_ONE / (mass % COUNT_ONE)
        label_total += math.log(label_factor)
        joint_total += math.log(joint_factor)
    return label_total, joint_total
