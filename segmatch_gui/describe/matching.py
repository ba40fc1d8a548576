"""Find similar pairs and similar images, with no training."""

import numpy as np

from .features import rooted, weighted
from .pairs import PairDescriptors


def similar_pairs(
    source: PairDescriptors, row: int, target: PairDescriptors, count: int = 5
) -> tuple[np.ndarray, np.ndarray]:
    """The rows of `target` that are most like one row of `source`, best first, and their likeness (0 to 1).

    Only the parts that both have are compared, so a grey image can be searched from a colour one. No
    two of the pairs share a segment, with each other or with the given pair: half of them would be equal.

    >>> from segmatch_gui import pair_descriptors
    >>> d = pair_descriptors([[0, 9, 9, 9, 0, 9, 9, 9, 0, 9]], [range(10)])
    >>> d.pairs[2], d.pairs[similar_pairs(d, 2, d, count=1)[0]]
    (array([2, 3]), array([[6, 7]]))
    """
    shared = [name for name in source.layout if name in target.layout]
    if any(source.layout[name] != target.layout[name] for name in shared):
        raise ValueError(f"The vectors were made with other settings: {source.layout} and {target.layout}.")
    ours = weighted(source)[row, np.isin(source.columns, target.columns)]
    theirs = weighted(target)[:, np.isin(target.columns, source.columns)]
    scores = np.minimum(rooted(theirs) @ rooted(ours), 1)
    rows: list[int] = []
    taken = set(source.members[row] if target is source else ())
    for candidate in np.argsort(-scores, kind="stable"):
        if len(rows) >= count:
            break
        if taken.isdisjoint(target.members[candidate]):
            rows.append(candidate)
            taken.update(target.members[candidate])
    return np.array(rows, int), scores[rows]


def image_likeness(first: np.ndarray, second: np.ndarray) -> float:
    """How well two `image_features` match, from 0 to 1: each vector's best likeness in the other, averaged.

    >>> image_likeness(np.eye(2), np.eye(2)[:1])
    0.75
    """
    if not len(first) or not len(second):
        return 0.0
    if first.shape[1:] != second.shape[1:]:
        raise ValueError(
            f"The vectors were made with other settings: shapes {first.shape} and {second.shape}."
        )
    scores = rooted(first) @ rooted(second).T
    return min(float(scores.max(axis=0).mean() + scores.max(axis=1).mean()) / 2, 1.0)
