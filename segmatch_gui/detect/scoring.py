"""Score detections against true boxes: the recall-precision curve and its equal-error point."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .boxes import overlaps
from .parameters import Rule


@dataclass(frozen=True, eq=False)
class Curve:
    """Recall and precision of the detections that reach each threshold, from the highest threshold down."""

    thresholds: np.ndarray
    recall: np.ndarray
    precision: np.ndarray
    equal_error_recall: float
    """The recall where it equals the precision: with as many detections as there are objects."""
    equal_error_threshold: float
    average_precision: float
    objects: int


def recall_precision(
    detections: Sequence[ArrayLike], truths: Sequence[ArrayLike], rule: Rule = "overlap"
) -> Curve:
    """The curve of several images together. A second detection of one object is false.

    Parameters
    ----------
    detections, truths
        For each image, rows (top, left, height, width, score) and rows (top, left, height, width).
    rule
        When a detection is right. "overlap": its intersection with a true box is at least half their union.
        "ellipse", as for the UIUC cars: its centre is within an ellipse around the true centre, whose
        half-axes are a quarter of the true sides, and its sides are within a third of the true ones.

    Examples
    --------
    >>> found = [[0, 0, 9, 9, 0.9], [50, 0, 9, 9, 0.8], [0, 30, 9, 9, 0.7]]
    >>> recall_precision([found], [[[0, 1, 9, 9], [0, 30, 9, 9]]]).equal_error_recall
    0.5
    """
    if len(detections) != len(truths):
        raise ValueError(f"There are detections for {len(detections)} images and boxes for {len(truths)}.")
    found, true = [_rows(d, 5, "Detections") for d in detections], [_rows(t, 4, "True boxes") for t in truths]
    objects = sum(map(len, true))
    if not objects:
        raise ValueError("There are no true boxes to score against.")
    scores = np.concatenate([boxes[:, 4] for boxes in found])
    right = np.concatenate([right_detections(d, t, rule) for d, t in zip(found, true, strict=True)])
    order = np.argsort(-scores)
    ends = np.flatnonzero(np.diff(scores[order], append=-np.inf))  # equal scores stand or fall together
    counts, hits, thresholds = ends + 1, right[order].cumsum()[ends], scores[order][ends]
    recall, precision = hits / objects, hits / counts
    return Curve(
        thresholds,
        recall,
        precision,
        float(np.interp(objects, np.append(0, counts), np.append(0, recall))),
        float(scores[order[:objects][-1]]) if len(scores) else np.nan,
        float(np.diff(recall, prepend=0) @ precision),
        objects,
    )


def right_detections(detections: np.ndarray, truths: np.ndarray, rule: Rule = "overlap") -> np.ndarray:
    """Which detections of one image are right. The best goes first, and takes its closest free true box."""
    if rule == "overlap":
        slack = overlaps(detections, truths) - 0.5
    elif rule == "ellipse":
        found, sides = detections[:, None], truths[:, 2:4]
        shifts = found[..., :2] - truths[:, :2] + (found[..., 2:4] - sides) / 2
        slack = 1 - ((4 * shifts / sides) ** 2).sum(axis=-1)
        slack[(np.abs(found[..., 2:4] / sides - 1) > 1 / 3).any(axis=-1)] = -1
    else:
        raise ValueError(f"Unknown rule {rule!r}; choose overlap or ellipse.")
    right = np.zeros(len(detections), bool)
    near = np.flatnonzero((slack >= 0).any(axis=1))
    for index in near[np.argsort(-detections[near, 4], kind="stable")]:
        closest = slack[index].argmax()
        if slack[index, closest] >= 0:
            right[index], slack[:, closest] = True, -1
    return right


def _rows(boxes: ArrayLike, columns: int, name: str) -> np.ndarray:
    rows = np.asarray(boxes, float)
    if rows.size == 0:
        return np.empty((0, columns))
    if rows.ndim != 2 or rows.shape[1] != columns:
        raise ValueError(f"{name} are rows of {columns} numbers for each image; got shape {rows.shape}.")
    if not (np.isfinite(rows).all() and (rows[:, 2:4] > 0).all()):
        raise ValueError(f"{name} need finite numbers, and heights and widths above 0.")
    return rows
