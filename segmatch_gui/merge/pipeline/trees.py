"""Hierarchies over numbered regions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...common.jit import kernel
from ...oversegment.pieces import find_root


@dataclass(frozen=True, eq=False)
class Tree:
    """The joins that take regions 0 to n - 1 down to one segment, each named after its lowest region."""

    joins: np.ndarray
    """(n - 1, 2) int32, in order: a segment's name and the lower one that it takes."""
    heights: np.ndarray
    """(n - 1,) float32, never falling."""

    @classmethod
    def spanning(cls, count: int, pairs: np.ndarray, heights: np.ndarray) -> "Tree":
        """Join the (m, 2) `pairs` of `count` regions, the lowest first. The pairs must connect them all.

        >>> tree = Tree.spanning(3, np.array([[0, 1], [1, 2], [0, 2]]), np.array([0.5, 0.25, 1]))
        >>> tree.joins.tolist(), tree.heights.tolist()
        ([[2, 1], [1, 0]], [0.25, 0.5])
        """
        order = np.argsort(heights, kind="stable")
        joins, used = _kruskal(count, pairs[order].astype(np.int32))
        return cls(joins, heights[order[used]].astype(np.float32))

    def height_between(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The height at which each two regions come to share a segment; 0 for a region and itself."""
        return self._all_heights[first, second]

    @cached_property
    def _all_heights(self) -> np.ndarray:
        return _all_heights(self.joins, self.heights)


@kernel
def _kruskal(count: int, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    parents = np.arange(count, dtype=np.int32)
    joins, used, done = np.empty((count - 1, 2), np.int32), np.empty(count - 1, np.int64), 0
    for index in range(len(pairs)):
        first, second = find_root(parents, pairs[index, 0]), find_root(parents, pairs[index, 1])
        if first != second:
            low, high = min(first, second), max(first, second)
            parents[high], joins[done, 0], joins[done, 1], used[done] = low, high, low, index
            done += 1
    return joins[:done], used[:done]


@kernel
def _all_heights(joins: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """Undo the joins from the top: a segment that splits off is as far from the rest as its parent is."""
    count = len(joins) + 1
    table, known = np.zeros((count, count), np.float32), np.zeros(count, np.int32)
    for done in range(1, count):
        child, parent = joins[-done, 0], joins[-done, 1]
        for other in known[:done]:
            table[child, other] = table[other, child] = max(table[parent, other], heights[-done])
        known[done] = child
    return table
