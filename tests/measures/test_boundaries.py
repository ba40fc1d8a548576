import numpy as np
import pytest
from scipy import ndimage, sparse
from scipy.sparse.csgraph import maximum_bipartite_matching
from scipy.spatial.distance import cdist
from skimage.morphology import thin

import segmatch_gui as sm
from segmatch_gui.io import read_mat
from segmatch_gui.measures import boundary_ceiling, boundary_scores, region_scores, segmentation_errors
from segmatch_gui.measures.matching import matched_pixels
from segmatch_gui.measures.thinning import thin_boundaries


def stripes(*edges, shape=(300, 400)):
    """Upright stripes. At the default shape, boundaries match within 3.75 pixels."""
    return np.broadcast_to(np.digitize(np.arange(shape[1]), edges), shape)


def most_pairs(first, second, reach):
    near = sparse.csr_array(cdist(np.argwhere(first), np.argwhere(second)) <= reach)
    return (maximum_bipartite_matching(near) >= 0).sum()


@pytest.mark.parametrize("seed", range(10))
def test_thinning_matches_scikit_image(seed):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).random((30, 40)), seed / 4)
    labels = np.digitize(noise, np.quantile(noise, [0.3, 0.5, 0.6]))
    blocks = np.lib.stride_tricks.sliding_window_view(np.pad(labels, (0, 1), "edge"), (2, 2))
    np.testing.assert_array_equal(thin_boundaries(labels), thin(np.ptp(blocks, axis=(2, 3)) > 0))


def test_boundaries_are_those_that_bsds_stores(data):
    truth = read_mat(data / "BSDS-bench/groundTruth/2018.mat")
    for labels, stored in zip(
        truth["groundTruth.Segmentation"], truth["groundTruth.Boundaries"], strict=True
    ):
        np.testing.assert_array_equal(thin_boundaries(labels), stored)


@pytest.mark.parametrize("seed", range(20))
def test_matching_is_one_to_one_and_as_large_as_possible(seed):
    rng = np.random.default_rng(seed)
    first, second = rng.random((2, 20, 25)) < rng.uniform(0.1, 0.3, (2, 1, 1))
    reach = rng.uniform(0.5, 3.5) if seed % 4 else 16 - seed / 2
    matched = matched_pixels(first, second, reach)
    assert not (matched & ~first).any()
    assert matched.sum() == most_pairs(first, second, reach) == most_pairs(matched, second, reach)


def test_a_chain_of_pairs_shifts_to_make_room_across_the_widest_reach():
    first, second = np.zeros((2, 1, 400), bool)
    first[0, 0:320:17], second[0, 16:336:17] = True, True  # all but one are nearer to the wrong partner
    np.testing.assert_array_equal(matched_pixels(first, second, 16), first)


@pytest.mark.parametrize("measure", [boundary_scores, region_scores, segmentation_errors])
def test_progress_rises_to_one(measure):
    shares = []
    measure(stripes(100), [stripes(101), stripes(50, 200)], progress=shares.append)
    assert len(shares) > 1 and shares[-1] == pytest.approx(1)
    assert np.diff(shares).min() > -1e-9


@pytest.mark.parametrize(
    ("drawn", "people", "precision", "recall"),
    [
        ([103], [[100]], 1, 1),
        ([104], [[100]], 0, 0),
        ([98, 102], [[100]], 0.5, 1),
        ([100, 200], [[100], [200, 300]], 1, 2 / 3),
        ([], [[100]], 1, 0),
        ([100], [[]], 0, 1),
    ],
)
def test_precision_and_recall_of_stripes(drawn, people, precision, recall):
    scores = boundary_scores(stripes(*drawn), [stripes(*edges) for edges in people])
    assert (scores.precision, scores.recall) == pytest.approx((precision, recall))
    assert scores.f_measure == pytest.approx(2 * precision * recall / (precision + recall or 1))


@pytest.mark.parametrize(("shift", "score"), [(20, 1), (24, 0)])
def test_tolerance_grows_with_the_image(shift, score):
    shape = (1800, 2400)  # the tolerance is 22.5 pixels
    assert boundary_scores(stripes(900 + shift, shape=shape), [stripes(900, shape=shape)]).f_measure == score


def test_ceiling_leaves_each_person_out():
    scores = boundary_ceiling([stripes(100), stripes(100, 200), stripes(300)])
    assert (scores.precision, scores.recall) == (2 / 4, 2 / 8)


def test_volumes_are_refused():
    with pytest.raises(ValueError, match=r"flat labelings; got shape \(2, 3, 4\)"):
        boundary_scores(np.ones((2, 3, 4)), [np.ones((2, 3, 4))])


def test_scoring_can_be_cancelled():
    def cancel(_):
        raise sm.Cancelled

    with pytest.raises(sm.Cancelled):
        boundary_scores(stripes(100), [stripes(101)], progress=cancel)
