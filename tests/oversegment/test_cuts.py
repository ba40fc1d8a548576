import numpy as np
import pytest
from scipy import linalg, sparse

import segmatch_gui as sm
from segmatch_gui.oversegment.bisection import Graph, best_cut, bisect
from segmatch_gui.oversegment.cuts import LEAST_AFFINITY, summed_affinities


def point_graph(points):
    weights = np.exp(-np.square(points[:, None] - points).sum(axis=2) / 0.02)
    return weights * (weights > 1e-3)


def ncut(weights, side):
    cut = weights[side][:, ~side].sum()
    return cut / weights[side].sum() + cut / weights[~side].sum()


@pytest.mark.parametrize("count", [25, 300], ids=["dense", "sparse"])
def test_cut_is_the_best_threshold_of_the_second_eigenvector(count):
    weights = point_graph(np.random.default_rng(0).random((count, 2)) * [1, 0.3])
    degrees = np.diag(weights.sum(axis=1))
    vector = linalg.eigh(degrees - weights, degrees)[1][:, 1]
    value, side = best_cut(Graph.of(sparse.csr_array(weights)))
    assert value == pytest.approx(ncut(weights, side))
    assert value == pytest.approx(min(ncut(weights, vector > level) for level in np.sort(vector)[:-1]))


@pytest.mark.parametrize("size", [5, 100])
def test_unlinked_clusters_are_cut_apart_first(size):
    cluster = np.repeat(np.arange(4), size)
    points = np.random.default_rng(1).random((len(cluster), 2)) * 0.2 + cluster[:, None]
    assert sm.smi(bisect(Graph.of(sparse.csr_array(point_graph(points))), 4), cluster).score == pytest.approx(
        1
    )


def test_node_weights_are_sums_over_pixel_pairs():
    rng = np.random.default_rng(2)
    image, nodes = rng.integers(0, 40, (6, 7), np.uint8), rng.integers(0, 5, (6, 7))
    places, values = np.argwhere(image >= 0), image.ravel().astype(float)
    near = np.square(places[:, None] - places).sum(axis=2) <= 4
    pixels = near * (np.exp(-np.square(values[:, None] - values) / 200) + LEAST_AFFINITY)
    np.fill_diagonal(pixels, 1)
    members = np.eye(5)[nodes.ravel()]
    summed = summed_affinities(sm.image_affinity(image, sigma=10, radius=2), nodes, 5)
    np.testing.assert_allclose(summed.toarray(), members.T @ pixels @ members, rtol=1e-4)
