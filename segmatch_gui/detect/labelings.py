"""Normalised mutual information between many windows and many exemplars, of segments or of grey levels."""

import numpy as np

from ..common.images import luma
from ..common.jit import kernel
from ..common.labels import checked_labels
from ..common.numbering import number_segments
from ..measures.similarity import similarity_score
from ..measures.structure import label_agreement
from ..oversegment import oversegment
from .measure import Matcher, Measure, as_scene

_GREY_BINS = 16


class GreyLevelMeasure(Measure):
    """Intensity mutual information: SMI with each band of grey levels as one segment."""

    def encode(self, levels: np.ndarray) -> np.ndarray:
        return np.clip(luma(levels) * (_GREY_BINS / 256), 0, _GREY_BINS - 1).astype(np.int32)

    def plain_matcher(self, exemplars: np.ndarray) -> Matcher:
        # As in the scan of affinities, a blank exemplar gives each window's own entropy.
        blank = np.zeros(self.shape, np.int32)
        numbers = np.stack([number_segments(checked_labels(labels))[0] for labels in (blank, *exemplars)])
        own = _joint_entropies(numbers, blank, np.zeros((1, 2), int))[:, 1:]

        def match(scene: np.ndarray, corners: np.ndarray) -> np.ndarray:
            window, joint = np.hsplit(_joint_entropies(numbers, scene, corners), [1])
            return similarity_score(window, own, joint)

        return match


class SegmentMeasure(GreyLevelMeasure):
    """SMI. Each window is segmented alone, as the exemplars are.

    Segmenting a scene once would be far quicker, but its windows then hold very different numbers of
    segments, and thresholds learned on patches no longer fit them.
    """

    least_stride = 2

    def encode(self, levels: np.ndarray) -> np.ndarray:
        method, count = self.parameters.segmenter, self.parameters.n_segments
        return oversegment(levels, method, count, value_range=(0, 255), channels=True)

    def encode_scene(self, levels: np.ndarray) -> np.ndarray:
        return levels

    def windows(self, scene: np.ndarray, corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        height, width = self.shape
        return as_scene(np.stack([self.encode(scene[r : r + height, c : c + width]) for r, c in corners]))

    def windows_at_once(self, exemplar_count: int) -> int:
        return min(8, super().windows_at_once(exemplar_count))

    def agreement(self, window: np.ndarray, exemplar: np.ndarray) -> np.ndarray:
        return label_agreement(self.encode(window), self.encode(exemplar))


@kernel
def _joint_entropies(exemplars: np.ndarray, scene: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """(windows, exemplars): H(A,B), for exemplars that are numbered from 0."""
    count, height, width = exemplars.shape
    area, kinds = height * width, exemplars.max() + 1
    shares = np.maximum(np.arange(area + 1), 1) / area
    terms = -np.arange(area + 1) / area * np.log(shares)
    rows, row_of = np.empty(area, np.uint32), np.full(scene.max() + 1, -1)
    # Neighbouring pixels tend to fall in one cell. Taken in a scattered order, their counts need not wait.
    order = np.argsort(np.arange(area) % 37, kind="mergesort")
    columns = exemplars.reshape(count, area)[:, order].astype(np.uint32).copy()
    entropies = np.empty((len(corners), count))
    for window, (top, left) in enumerate(corners):
        labels = scene[top : top + height, left : left + width].flatten()[order]
        cells = np.zeros(_number_rows(labels, row_of, kinds, rows), np.uint32)
        for exemplar in range(count):
            entropies[window, exemplar] = _entropy(rows, columns[exemplar], cells, terms)
    return entropies


@kernel
def _number_rows(labels: np.ndarray, row_of: np.ndarray, kinds: int, rows: np.ndarray) -> int:
    """Give each label a row of `kinds` cells, and count the cells. `row_of` is -1 before and after."""
    size = 0
    for pixel, label in enumerate(labels):
        if row_of[label] < 0:
            row_of[label] = size
            size += kinds
        rows[pixel] = row_of[label]
    row_of[labels] = -1
    return size


@kernel
def _entropy(rows: np.ndarray, columns: np.ndarray, cells: np.ndarray, terms: np.ndarray) -> float:
    for pixel in range(len(rows)):
        cells[rows[pixel] + columns[pixel]] += 1
    total = 0.0
    for cell in range(len(cells)):
        total += terms[cells[cell]]
        cells[cell] = 0
    return total
