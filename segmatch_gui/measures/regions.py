"""Score a segmentation's regions against several people's labelings, as the BSDS benchmark does."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import entr

from ..common.bands import bands
from ..common.interrupt import interruptible
from ..common.labels import check_same_shape, checked_labels
from ..common.progress import Progress, report
from ..common.threads import thread_map
from .overlap import Contingency, contingency
from .similarity import Similarity

References = Iterable[ArrayLike] | np.ndarray


@dataclass(frozen=True)
class RegionScores:
    """How well a segmentation's regions match the references, as means over them."""

    covering: float
    """The best intersection over union of each reference region, weighted by area. 1 is best."""
    rand_index: float
    """The share of pixel pairs that both put together, or both apart. 1 is best."""
    variation_of_information: float
    """H(A|B) + H(B|A), in bits. 0 is best."""
    smi: float
    """Structure mutual information. 1 is best."""


@dataclass(frozen=True)
class SegmentationErrors:
    """Two float32 maps from 0 (no error) to 1, as means over the references."""

    over: np.ndarray
    """The share of each pixel's reference region that its segment leaves out."""
    under: np.ndarray
    """The share of each pixel's segment that lies outside its reference region."""


def region_scores(
    labels: ArrayLike, refs: References, *, ignore: int | None = None, progress: Progress | None = None
) -> RegionScores:
    """Covering, Rand index, variation of information and SMI of `labels` against `refs`.

    With N pixels, the covering of a reference is ``Σ_R |R| · max_S IoU(R, S) / N`` over its regions R
    and the segments S.

    Parameters
    ----------
    labels : integer array
    refs : labelings of the same shape, or one
    ignore
        A label whose pixels are left out, on whichever side it stands.

    Examples
    --------
    >>> scores = region_scores([[1, 1, 1, 1]], [[[1, 1, 2, 2]]])
    >>> scores.covering, round(scores.rand_index, 3), scores.variation_of_information
    (0.5, 0.333, 1.0)
    """
    labels, refs = checked_references(labels, refs)
    score_each = partial(thread_map, lambda ref: _scores(contingency(labels, ref, ignore)), refs)
    # With millions of segments, a single table takes seconds.
    return RegionScores(*np.mean(interruptible(score_each, progress), axis=0).tolist())


def segmentation_errors(
    labels: ArrayLike, refs: References, *, ignore: int | None = None, progress: Progress | None = None
) -> SegmentationErrors:
    """Where `labels` splits the references' regions, and where it joins them.

    The arguments are those of `region_scores`. Pixels that are left out count as no error.

    >>> errors = segmentation_errors([[1, 2, 3, 3]], [[[1, 1, 2, 3]]])
    >>> errors.over.tolist(), errors.under.tolist()
    ([[0.5, 0.5, 0.0, 0.0]], [[0.0, 0.0, 0.5, 0.5]])
    """
    labels, refs = checked_references(labels, refs)
    over, under = np.zeros((2, *labels.shape), np.float32)
    for index, ref in enumerate(refs):
        table = contingency(labels, ref, ignore=ignore)
        report(progress, index / len(refs))
        # Pixels that are left out have cell -1, which finds the appended zero.
        splits, joins = (
            np.append((1 - table.counts / sizes) / len(refs), 0).astype(np.float32)
            for sizes in (table.sizes_b[table.columns], table.sizes_a[table.rows])
        )
        cells = table.cell_of_pixel
        for band in bands(cells.shape):
            over[band] += splits.take(cells[band])
            under[band] += joins.take(cells[band])
            report(progress, (index + band.stop / len(cells)) / len(refs))
    return SegmentationErrors(over, under)


def checked_references(labels: ArrayLike, refs: References) -> tuple[np.ndarray, list[np.ndarray]]:
    """A labeling and a list of at least one reference of its shape."""
    labels = checked_labels(labels)
    if isinstance(refs, np.ndarray) and refs.ndim == labels.ndim:
        refs = [refs]
    checked = [checked_labels(ref, f"Reference {number}") for number, ref in enumerate(refs, 1)]
    if not checked:
        raise ValueError("There is no reference labeling to score against.")
    for number, ref in enumerate(checked, 1):
        check_same_shape(labels.shape, ref.shape, f"The labeling and reference {number}")
    return labels, checked


def best_overlaps(table: Contingency) -> tuple[np.ndarray, np.ndarray]:
    """The greatest intersection over union of each of A's segments, and of each of B's."""
    overlaps = table.counts / (table.sizes_a[table.rows] + table.sizes_b[table.columns] - table.counts)
    of_a, of_b = np.zeros(len(table.sizes_a)), np.zeros(len(table.sizes_b))
    np.maximum.at(of_a, table.rows, overlaps)
    np.maximum.at(of_b, table.columns, overlaps)
    return of_a, of_b


def _scores(table: Contingency) -> tuple[float, float, float, float]:
    cells, segments, regions = (part.astype(float) for part in (table.counts, table.sizes_a, table.sizes_b))
    total = cells.sum()
    first, second, joint = (entr(areas / total).sum() for areas in (segments, regions, cells))
    similarity = Similarity.from_entropies(first, second, min(joint, first + second))
    disputed_pairs = np.square(segments).sum() + np.square(regions).sum() - 2 * np.square(cells).sum()
    return (
        (best_overlaps(table)[1] * regions).sum() / total,
        1 - disputed_pairs / max(total * (total - 1), 1),
        max(similarity.joint_entropy - similarity.mutual_information, 0) / np.log(2),
        similarity.score,
    )
