"""Training pictures for the segmenter, and what people's labelings say about each pair of their regions."""

from dataclasses import dataclass

import cv2
import numpy as np

from segmatch_gui.merge.pipeline.cascade import stakes
from segmatch_gui.oversegment.colours import colours_of


@dataclass(frozen=True)
class Truth:
    """How many pixels each region shares with each segment of each labeling."""

    overlaps: np.ndarray  # (regions, the segments of all labelings)
    labelings: int

    @classmethod
    def of(cls, regions, labelings):
        count, tables = regions.max() + 1, []
        for labels in labelings:
            width = int(labels.max()) + 1
            tables.append(np.bincount((regions * width + labels).ravel(), None, count * width))
        return cls(np.hstack([table.reshape(count, -1) for table in tables], dtype=np.float32), len(tables))

    def merged(self, numbers):
        order = np.argsort(numbers)
        starts = np.flatnonzero(np.diff(numbers[order], prepend=-1))
        return Truth(np.add.reduceat(self.overlaps[order], starts), self.labelings)

    def apartness(self, pairs):
        """I(side; segment) / H(side) over the pixels of each pair: 0 within a segment, 1 across a boundary.

        Joining a pair lowers the variation of information exactly if this is under a half.
        """
        first, second = self.overlaps[pairs[:, 0]], self.overlaps[pairs[:, 1]]
        areas = np.column_stack([first.sum(axis=1), second.sum(axis=1)]).astype(float) / self.labelings
        unexplained = (_n_log_n(first + second) - _n_log_n(first) - _n_log_n(second)) / self.labelings
        return np.clip(1 - unexplained / stakes(areas), 0, 1).astype(np.float32)


def _n_log_n(counts):
    return (counts * np.log(np.maximum(counts, 1))).sum(axis=1, dtype=float)


def variants(image, labelings, random):
    """(colours, labelings) of a photograph as it is, then smaller, mirrored, grey, or as a cartoon."""
    yield colours_of(image, None, None, None), labelings
    yield _altered(
        image[:, ::-1], [labels[:, ::-1] for labels in labelings], random.uniform(0.55, 0.9), random
    )
    yield _altered(image, labelings, random.uniform(0.17, 0.5), random)
    if random.random() < 0.5:
        # Photographs hold no flat fills, which diagrams and test patterns are made of.
        labels = labelings[random.integers(len(labelings))]
        yield _altered(
            random.integers(0, 256, (labels.max() + 1, 3), np.uint8)[labels],
            [labels],
            random.uniform(0.17, 0.8),
            random,
            noise=random.choice([0, 0, 2, 6, 15, 30]),
        )


def _altered(image, labelings, zoom, random, noise=0):
    size = [round(side * zoom) for side in image.shape[1::-1]]
    crisp = noise == 0 and len(labelings) == 1 and random.random() < 0.7
    image = cv2.resize(image, size, interpolation=cv2.INTER_NEAREST_EXACT if crisp else cv2.INTER_AREA)
    image = image + random.normal(0, noise, image.shape)
    grey = random.random() < 0.25
    labelings = [
        cv2.resize(np.uint16(labels), size, interpolation=cv2.INTER_NEAREST_EXACT) for labels in labelings
    ]
    return colours_of(image.mean(axis=-1) if grey else image, (0, 255), None, None), labelings
