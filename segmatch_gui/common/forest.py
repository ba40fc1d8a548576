"""Find what each of many joined things has become part of."""

import numpy as np

from .jit import borrowing_kernel, kernel


@borrowing_kernel
def find_root(parents: np.ndarray, node: int) -> int:
    """The root of `node` in a union-find forest, halving the path on the way."""
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@kernel
def roots_after(absorbed: np.ndarray, kept: np.ndarray, count: int) -> np.ndarray:
    """The root of each of `count` nodes, once each `absorbed` root in turn has joined its `kept` root."""
    roots = np.arange(count, dtype=np.int32)
    # Backwards, the kept side's final root is already known.
    for index in range(len(absorbed) - 1, -1, -1):
        roots[absorbed[index]] = roots[kept[index]]
    return roots
