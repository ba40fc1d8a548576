"""Hierarchies over numbered regions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...common.forest import find_root
from ...common.jit import kernel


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

    @classmethod
    def levelled(cls, pairs: np.ndarray, heights: np.ndarray, weights: np.ndarray) -> "Tree":
        """The tree of n - 1 joins in their given order, whose heights may fall on the way up.

        Where they do, they are pooled into their weighted mean (isotonic regression). Each cut is then the
        one with the largest sum of weight × (the cut's height - the join's) over its joins.

        >>> Tree.levelled(np.array([[0, 1], [1, 2]]), np.array([1, 0.5]), np.array([1, 3])).heights.tolist()
        [0.625, 0.625]
        """
        pooled = _pool(pairs.astype(np.int32), heights.astype(float), weights.astype(float))
        return cls.spanning(len(pairs) + 1, pairs, pooled)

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
def _pool(pairs: np.ndarray, heights: np.ndarray, weights: np.ndarray) -> np.ndarray:
    segments, blocks = np.arange(len(pairs) + 1, dtype=np.int32), np.arange(len(pairs), dtype=np.int32)
    for top in range(len(pairs)):
        segment = find_root(segments, pairs[top, 0])
        segments[find_root(segments, pairs[top, 1])] = segment
        while True:
            highest = top
            for below in range(top):
                higher = blocks[below] == below and heights[below] > heights[highest]
                if higher and find_root(segments, pairs[below, 0]) == segment:
                    highest = below
            if highest == top:
                break
            weights[top] += weights[highest]
            heights[top] += (heights[highest] - heights[top]) * weights[highest] / weights[top]
            blocks[highest] = top
    for join in range(len(pairs)):
        heights[join] = heights[find_root(blocks, join)]
    return heights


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
