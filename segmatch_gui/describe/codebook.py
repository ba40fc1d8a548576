"""A vocabulary of visual words, from hierarchical k-means, and an image's histogram over it."""

import math
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from ..common.jit import kernel
from ..common.progress import Progress, report

_ITERATIONS = 12
_SOFTNESS = 0.5
"""The squared distance over which a word's share falls by e, in mean squared quantisation errors."""


@dataclass(frozen=True)
class Codebook:
    """A tree of cluster centres, whose leaves are the words.

    Each level is a list with one (children, d) array for each node of the level above. A node that saw
    few vectors has fewer children than `branches` allows, and the words below those stay unused.
    """

    branches: tuple[int, ...]
    levels: list[list[np.ndarray]]
    error: float
    """The mean squared distance from a training vector to its word."""

    def histogram(self, vectors: np.ndarray, nearest: int = 1) -> np.ndarray:
        """The share of the (n, d) vectors that each word takes; all zero if there are none.

        A vector walks down to the last branching. There it is shared among its `nearest` closest words, in
        proportion to a Gaussian of the distance.
        """
        nodes = np.zeros(len(vectors), np.intp)
        for level, branches in zip(self.levels[:-1], self.branches, strict=False):
            for node, members in _members(nodes):
                nodes[members] = node * branches + _costs(vectors[members], level[node]).argmin(axis=1)
        counts = np.zeros((len(self.levels[-1]), self.branches[-1]), np.float32)
        for node, members in _members(nodes):
            words = self.levels[-1][node]
            products, norms = vectors[members] @ words.T, np.einsum("ij,ij->i", words, words)
            _share(products, norms, min(nearest, len(words)), _SOFTNESS * self.error + 1e-12, counts[node])
        return counts.reshape(-1) / max(len(vectors), 1)


def train_codebook(
    vectors: np.ndarray, branches: Sequence[int] = (10, 400), progress: Progress | None = None
) -> Codebook:
    """Cluster (n, d) float32 vectors into `branches[0]` groups, each of those into `branches[1]`, and so on.

    >>> corners = np.array([[0, 0], [0, 1], [9, 0], [9, 1]], np.float32)
    >>> train_codebook(corners, (2, 2)).histogram(corners)
    array([0.25, 0.25, 0.25, 0.25], dtype=float32)
    """
    nodes = np.zeros(len(vectors), np.intp)
    levels, error, done = [], 0.0, 0
    for depth, count in enumerate(branches):
        level, error = [np.zeros_like(vectors[:1])] * math.prod(branches[:depth]), 0.0
        for node, members in _members(nodes):
            means = KMeans(min(count, len(members)), init="random", n_init=1, max_iter=_ITERATIONS)
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # repeated vectors
                means.set_params(random_state=0).fit(vectors[members])
            level[node], nodes[members] = means.cluster_centers_, node * count + means.labels_
            error += means.inertia_ / len(vectors)
            done += len(members)
            report(progress, done / (len(vectors) * len(branches)))
        levels.append(level)
    return Codebook(tuple(branches), levels, error)


def _members(nodes: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Each node with the indices that hold it, as `nodes` stands now."""
    order = np.argsort(nodes, kind="stable")
    present, starts = np.unique(nodes[order], return_index=True)
    return zip(present, np.split(order, starts[1:]), strict=False)


def _costs(vectors: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Squared distances, less a constant in each row."""
    return np.einsum("ij,ij->i", centres, centres) - 2 * (vectors @ centres.T)


@kernel
def _share(products: np.ndarray, norms: np.ndarray, nearest: int, width: float, counts: np.ndarray) -> None:
    words, costs = np.zeros(nearest, np.intp), np.empty(nearest, np.float32)
    for row in products:
        costs[:] = worst = np.float32(np.inf)
        for word in range(len(norms)):
            cost = norms[word] - np.float32(2) * row[word]
            if cost < worst:  # insert it, keeping the best few sorted
                place = nearest - 1
                while place and cost < costs[place - 1]:
                    words[place], costs[place] = words[place - 1], costs[place - 1]
                    place -= 1
                words[place], costs[place] = word, cost
                worst = costs[-1]
        best, total = costs[0], 0.0
        for place in range(nearest):
            costs[place] = np.exp((best - costs[place]) / width)
            total += costs[place]
        for place in range(nearest):
            counts[words[place]] += costs[place] / total
