import json
from itertools import product

import numpy as np
import pytest

import segmatch_gui as sm
from segmatch_gui.measures import compare_affinities
from tests import mathematics as plain


@pytest.mark.parametrize("variance", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_measures_follow_their_definitions(seed, variance):
    rng = np.random.default_rng(seed)
    shape, radius = tuple(rng.integers(3, 12, 2)), rng.uniform(1, 6)
    images = rng.integers(0, 80, (2, *shape), np.uint8)
    f, g = (sm.image_affinity(image, 20, radius) for image in images)
    first, second = (plain.gaussian(image.reshape(-1, 1), 20) for image in images)
    near = plain.near(shape, radius)

    s = sm.bayesian_similarity(f, g, variance=variance)
    expected = plain.bayesian(first, second, near, variance)
    assert (s.score, s.entropy_a, s.entropy_b, s.joint_entropy) == pytest.approx(expected, abs=1e-6)
    assert sm.probabilistic_rand(f, g) == pytest.approx(plain.rand(first, second, near), abs=1e-6)

    whole = compare_affinities(f, g, variance=variance)
    assert (whole.similarity.score, whole.rand) == pytest.approx((s.score, sm.probabilistic_rand(f, g)))
    assert whole.self_a == pytest.approx(plain.bayesian(first, first, near, variance)[0], abs=1e-6)
    assert whole.self_b == pytest.approx(plain.bayesian(second, second, near, variance)[0], abs=1e-6)
    shared = (first * second * near).sum(axis=1)
    either = ((first**2 + second**2) * near).sum(axis=1) - shared
    np.testing.assert_allclose(whole.agreement.ravel(), shared / either, atol=1e-6)


@pytest.mark.parametrize("shape", [(7, 90), (6, 9, 11)])
def test_bands_shorter_than_the_reach_miss_no_pair_and_suit_any_thread_count(monkeypatch, shape):
    monkeypatch.setattr("segmatch_gui.affinity.sums._PAIRS_PER_BAND", 1)
    monkeypatch.setattr("segmatch_gui.affinity.sums._SHORTEST_BAND", 50)
    image = np.random.default_rng(0).integers(0, 80, shape, np.uint8)
    affinity, sizes = sm.image_affinity(image, 20, 2.5), []
    for threads in "137":
        monkeypatch.setenv("SEGMATCH_THREADS", threads)
        sizes.append(affinity.expected_size().ravel())
    expected = (plain.gaussian(image.reshape(-1, 1), 20) * plain.near(shape, 2.5)).sum(axis=1)
    np.testing.assert_allclose(sizes[0], expected, rtol=1e-5)
    assert (np.array(sizes) == sizes[0]).all()


def test_with_every_pixel_a_neighbour_it_is_smi():
    a, b = np.random.default_rng(0).integers(0, 4, (2, 8, 9))
    s = sm.bayesian_similarity(sm.label_affinity(a, 50), sm.label_affinity(b, 50))
    assert s.score == pytest.approx(sm.smi(a, b).score, abs=1e-6)


def test_the_fifteen_partitions_of_four_pixels():
    every = {plain.same(labels).tobytes(): labels for labels in product(range(4), repeat=4)}
    partitions = [np.reshape(labels, (2, 2)) for labels in every.values()]
    assert len(partitions) == 15
    assert np.mean([sm.structure_entropy(p) for p in partitions]) == pytest.approx(0.7969, abs=5e-5)
    mean = sm.mean_affinity(sm.label_affinity(p, 2) for p in partitions)
    assert sm.bayesian_similarity(mean, mean, variance=True).entropy_a == pytest.approx(0.7802, abs=5e-5)
    size, variance = mean.expected_size()[0, 0], np.var([(p == p[0, 0]).sum() for p in partitions])
    assert -np.log((size - variance / (2 * size)) / 4) == pytest.approx(0.7985, abs=5e-5)


def test_crossed_stripes_score_below_zero():
    rows, columns = np.indices((24, 24))
    score = sm.bayesian_similarity(sm.label_affinity(rows), sm.label_affinity(columns)).score
    assert score == pytest.approx(
        plain.bayesian(plain.same(rows), plain.same(columns), plain.near((24, 24), 5))[0]
    )
    assert score < -0.05


def test_two_flat_images_match_perfectly():
    f = sm.image_affinity(np.full((5, 5), 3.0))
    assert (sm.bayesian_similarity(f, f).score, sm.probabilistic_rand(f, f)) == (1, 1)


def test_sides_must_cover_the_same_pairs():
    f = sm.label_affinity(np.ones((8, 8)))
    with pytest.raises(ValueError, match=r"\(8, 8\) and \(8, 9\)"):
        sm.bayesian_similarity(f, sm.label_affinity(np.ones((8, 9))))
    with pytest.raises(ValueError, match="one radius D; got 5 and 3"):
        sm.probabilistic_rand(f, sm.label_affinity(np.ones((8, 8)), 3))
    with pytest.raises(ValueError, match="voxel size"):
        sm.bayesian_similarity(f, sm.label_affinity(np.ones((8, 8)), spacing=(2, 1)))
    with pytest.raises(ValueError, match="Expected an affinity"):
        sm.bayesian_similarity(f, np.ones((8, 8)))


def test_values_of_an_independent_implementation(data):
    for case in json.loads((data.parent / "expected.json").read_text())["bayesian"]:
        paths, radius, sigma = (
            [data / case.pop(side) for side in "ab"],
            case.pop("radius"),
            case.pop("sigma", 0),
        )
        if sigma:
            f, g = (sm.image_affinity(sm.read_image(path), sigma, radius) for path in paths)
        else:
            f, g = (sm.label_affinity(sm.read_labelings(path)[0], radius) for path in paths)
        assert sm.probabilistic_rand(f, g) == pytest.approx(case.pop("probabilistic_rand"), abs=1e-6)
        s = sm.bayesian_similarity(f, g)
        assert {name: getattr(s, name) for name in case} == pytest.approx(case, abs=1e-6)
