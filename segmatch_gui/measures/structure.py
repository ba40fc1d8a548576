"""Structure entropy and structure mutual information (SMI) of labelings."""

import numpy as np
from numpy.typing import ArrayLike

from .overlap import contingency
from .similarity import Similarity


def smi(a: ArrayLike, b: ArrayLike, *, ignore: int | None = None) -> Similarity:
    """The normalised structure mutual information S = I(A;B) / H(A,B) of two labelings.

    Parameters
    ----------
    a, b : integer arrays of one shape
        Every label value is one segment, 0 too, whether it is connected or not.
    ignore
        A label to leave out. Pixels that have it on either side are dropped from both.

    Examples
    --------
    >>> smi([[1, 1], [2, 2]], [[7, 7], [0, 0]]).score
    1.0
    >>> smi([[1, 1], [2, 2]], [[1, 2], [1, 2]]).score
    0.0
    """
    table = contingency(a, b, ignore)
    entropy_a, entropy_b, joint = _entropy(table.sizes_a), _entropy(table.sizes_b), _entropy(table.counts)
    # Rounding alone could take I below 0.
    return Similarity.from_entropies(entropy_a, entropy_b, min(joint, entropy_a + entropy_b))


def structure_entropy(labels: ArrayLike, *, ignore: int | None = None) -> float:
    """H = -Σ p log p over the area shares p of the segments, in nats.

    >>> round(structure_entropy([[1, 1], [2, 2]]), 4)
    0.6931
    """
    return _entropy(contingency(labels, labels, ignore).counts)


def joint_structure(a: ArrayLike, b: ArrayLike, *, ignore: int | None = None) -> np.ndarray:
    """A label from 1 for each pair of labels that shares a pixel; 0 where the pixel is ignored.

    >>> joint_structure([[1, 1, 2]], [[5, 6, 6]])
    array([[1, 2, 3]], dtype=int32)
    """
    return contingency(a, b, ignore).cell_of_pixel + 1


def label_agreement(a: ArrayLike, b: ArrayLike, *, ignore: int | None = None) -> np.ndarray:
    """For each pixel, the intersection over union of its two segments; NaN where it is ignored.

    >>> label_agreement([[1, 1, 2]], [[5, 6, 6]]).round(2)
    array([[0.5 , 0.33, 0.5 ]], dtype=float32)
    """
    table = contingency(a, b, ignore)
    unions = table.sizes_a[table.rows] + table.sizes_b[table.columns] - table.counts
    return np.append(table.counts / unions, np.nan).astype(np.float32)[table.cell_of_pixel]


def _entropy(areas: np.ndarray) -> float:
    total = areas.sum()
    return float((areas * np.log(total / areas)).sum() / total)
