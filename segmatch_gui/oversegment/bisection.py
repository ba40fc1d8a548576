"""Split a weighted graph again and again, always where the normalized cut is least.

    Ncut(A, B) = cut(A, B) / assoc(A, V) + cut(A, B) / assoc(B, V)

Each cut is the best threshold on the second eigenvector of (D - W) x = λ D x.
"""

import heapq
import itertools
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, eigsh, splu

from ..common.progress import Progress, report

_MOST_DENSE_NODES = 160
_SHIFT = 1e-6  # lifts the least eigenvalue above 0, so that the Laplacian has an inverse


class Graph(NamedTuple):
    """A symmetric matrix W as its entries, both halves and the diagonal, which is positive."""

    names: np.ndarray  # each node's number in the whole graph
    rows: np.ndarray
    columns: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, matrix: sparse.csr_array) -> "Graph":
        """The whole graph of a sparse matrix."""
        entries = matrix.tocoo()
        return cls(np.arange(matrix.shape[0]), entries.row, entries.col, entries.data.astype(np.float64))

    def part(self, inside: np.ndarray) -> "Graph":
        """The graph among the nodes of a mask."""
        numbers, kept = inside.cumsum() - 1, inside[self.rows] & inside[self.columns]
        return Graph(
            self.names[inside], numbers[self.rows[kept]], numbers[self.columns[kept]], self.weights[kept]
        )


def bisect(graph: Graph, n_parts: int, progress: Progress | None = None) -> np.ndarray:
    """Each node's part, numbered from 0, after `n_parts` - 1 cuts or when only single nodes are left.

    >>> chain = sparse.diags_array([[5.0, 1, 5], [1.0] * 4, [5.0, 1, 5]], offsets=[-1, 0, 1])
    >>> parts = bisect(Graph.of(chain), 2)
    >>> (parts == parts[0]).tolist()
    [True, True, False, False]
    """
    parts = np.zeros(len(graph.names), np.int32)
    waiting: list[tuple[float, int, Graph, np.ndarray]] = []
    order, fresh = itertools.count(), [graph]
    for part in range(1, n_parts):
        for piece in fresh:
            if len(piece.names) > 1:
                value, side = best_cut(piece)
                heapq.heappush(waiting, (value, next(order), piece, side))
        if not waiting:
            break
        _, _, piece, side = heapq.heappop(waiting)
        parts[piece.names[side]] = part
        fresh = [piece.part(side), piece.part(~side)]
        report(progress, (part / n_parts) ** 0.5)
    return parts


def best_cut(graph: Graph) -> tuple[float, np.ndarray]:
    """The Ncut value, and the mask of one side."""
    count = len(graph.names)
    degrees = np.bincount(graph.rows, graph.weights, count)
    order = _second_eigenvector(graph, degrees).argsort()
    ranks = order.argsort()
    # Moving a node across adds its links to later nodes to the cut, and takes away those to earlier ones.
    changes = np.bincount(
        graph.rows, graph.weights * np.sign(ranks[graph.columns] - ranks[graph.rows]), count
    )
    cuts, volumes = changes[order].cumsum()[:-1], degrees[order].cumsum()
    values = cuts / volumes[:-1] + cuts / (volumes[-1] - volumes[:-1])
    best = values.argmin()
    return float(values[best]), ranks <= best


def _second_eigenvector(graph: Graph, degrees: np.ndarray) -> np.ndarray:
    count = len(degrees)
    if count == 2:
        return np.arange(2)
    scales = degrees**-0.5
    normalized = graph.weights * scales[graph.rows] * scales[graph.columns]
    if count <= _MOST_DENSE_NODES:
        matrix = np.zeros((count, count))
        matrix[graph.rows, graph.columns] = normalized
        # LAPACK directly: there are thousands of tiny problems, and `eigh`'s checks would double their cost.
        vectors = linalg.lapack.dsyevr(matrix, range="I", il=count - 1, iu=count - 1)[1]
        return vectors[:, 0] * scales
    laplacian = sparse.csc_array((-normalized, (graph.rows, graph.columns)))
    laplacian.setdiag(laplacian.diagonal() + 1 + _SHIFT)
    factors = splu(laplacian, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    first = np.sqrt(degrees / degrees.sum())

    def invert_beside_first(vector: np.ndarray) -> np.ndarray:
        solution = factors.solve(vector - first * (first @ vector))
        return solution - first * (first @ solution)

    inverse = LinearOperator(laplacian.shape, invert_beside_first, dtype=float)
    return eigsh(inverse, k=1, v0=np.random.default_rng(0).random(count), ncv=8, tol=1e-3)[1][:, 0] * scales
