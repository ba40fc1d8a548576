from itertools import combinations, product

import numpy as np
import pytest
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.special import expit

import segmatch_gui as sm
from segmatch_gui.common.borders import adjacent_pairs
from segmatch_gui.merge.pipeline.appearance import Appearance
from segmatch_gui.merge.pipeline.cascade import stakes
from segmatch_gui.merge.pipeline.consensus import consensus
from segmatch_gui.merge.pipeline.graph import AREA, LENGTH, SEAMS, region_sums
from segmatch_gui.merge.pipeline.network import Model
from segmatch_gui.merge.pipeline.survey import Survey
from segmatch_gui.merge.pipeline.trees import Tree
from tools.examples import Truth
from tools.perceptron import fit_network


def test_a_spanning_tree_is_single_linkage():
    pairs = np.array(list(combinations(range(12), 2)))
    distances = np.random.default_rng(0).random(len(pairs))
    heights = Tree.spanning(12, pairs, distances).height_between(*pairs.T)
    np.testing.assert_allclose(heights, cophenet(linkage(distances, "single")), rtol=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_each_cut_of_a_levelled_tree_is_the_best_of_all(seed):
    random = np.random.default_rng(seed)
    segments, pairs, needs = [({leaf}, set()) for leaf in range(8)], [], []
    while len(segments) > 1:
        (a, below_a), (b, below_b) = (segments.pop(random.integers(len(segments))) for _ in range(2))
        segments.append((a | b, below_a | below_b | {len(pairs)}))
        pairs.append((max(a), min(b)))
        needs.append(list(below_a | below_b))
    chances, weights = random.random((2, 7))
    heights = Tree.levelled(np.array(pairs), chances, weights).height_between(*np.transpose(pairs))
    choices = np.array(list(product([False, True], repeat=7)))
    cuts = np.array([cut for cut in choices if all(cut[needs[join]].all() for join in np.flatnonzero(cut))])
    for level in (0.3, 0.5, 0.7):
        np.testing.assert_array_equal(heights < level, cuts[np.argmax(cuts @ (weights * (level - chances)))])


def test_a_merged_graph_equals_one_measured_afresh():
    colours = np.random.default_rng(1).uniform(0, 100, (40, 50, 3)).astype(np.float32)
    survey = Survey.of(colours)
    numbers = np.arange(len(survey.sums), dtype=np.int32) % 9
    graph, regions = survey.graph(Model.load().arcs).merged(numbers), numbers[survey.regions]
    fresh = region_sums(regions, Appearance.of(colours))
    np.testing.assert_allclose(graph.regions[:, :SEAMS], fresh[:, :SEAMS], rtol=1e-4)
    np.testing.assert_array_equal(graph.regions[:, AREA], np.bincount(regions.ravel()))
    assert sorted(graph.pairs.tolist()) == sorted(adjacent_pairs(regions).tolist())
    cracks = np.count_nonzero(np.diff(regions, axis=0)) + np.count_nonzero(np.diff(regions, axis=1))
    assert graph.borders[:, LENGTH].sum() == cracks


def test_the_consensus_follows_the_majority():
    regions = np.repeat(np.arange(4, dtype=np.int32), 10)[None].repeat(20, axis=0)
    chain = np.array([[0, 1], [1, 2], [2, 3]])
    trees = [
        Tree.spanning(4, chain, np.array(h)) for h in ([0.1, 0.99, 0.3], [0.1, 0.99, 0.3], [0.3, 0.1, 0.1])
    ]
    first, middle, last = consensus(regions, trees).height_between(*chain.T)
    assert first < last < 0.5 < middle


def test_apartness_gives_the_change_in_variation_of_information():
    random = np.random.default_rng(2)
    regions, refs = random.integers(0, 4, (9, 9)), random.integers(1, 4, (3, 9, 9))
    before, after = (sm.region_scores(r, refs) for r in (regions, np.where(regions == 3, 1, regions)))
    apartness = Truth.of(regions, refs).apartness(np.array([[1, 3]]))
    change = stakes(np.bincount(regions.ravel())[None, [1, 3]]) * (2 * apartness - 1) / 81 / np.log(2)
    assert after.variation_of_information - before.variation_of_information == pytest.approx(change[0], 1e-4)


def test_a_fitted_network_learns_chances_and_survives_saving(tmp_path):
    features = np.random.default_rng(3).normal(50, 10, (4000, 2)).astype(np.float32)
    chances = expit(np.abs(features[:, 0] - features[:, 1]) / 5 - 2)
    network = fit_network(features, chances, np.ones(4000), (8, 8), steps=1000)
    Model(network, network, (network,)).save(tmp_path / "weights.npz")
    (loaded,) = Model.load(tmp_path / "weights.npz").late
    assert np.abs(expit(loaded(features)) - chances).mean() < 0.02
