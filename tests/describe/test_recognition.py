import numpy as np
import pytest
from scipy.spatial.distance import cdist
from skimage import data
from sklearn.metrics.pairwise import additive_chi2_kernel

import segmatch_gui as sm
from segmatch_gui import describe
from segmatch_gui.describe import FeatureParameters, RecognitionParameters
from segmatch_gui.describe.codebook import train_codebook
from segmatch_gui.describe.kernels import pyramid_match_kernel


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def histograms(rng):
    counts = rng.poisson(0.7, (40, 24)).astype(float)
    return counts / counts.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("nearest", [1, 3])
def test_a_vector_is_shared_among_the_nearest_words_of_its_branch(rng, nearest):
    known, new = rng.random((600, 5), np.float32), rng.random((50, 5), np.float32)
    codebook = train_codebook(known, (3, 2, 7))
    expected = np.zeros((6, 7))
    for vector in new:
        top = cdist([vector], codebook.levels[0][0]).argmin()
        node = 2 * top + cdist([vector], codebook.levels[1][top]).argmin()
        distances = cdist([vector], codebook.levels[2][node], "sqeuclidean")[0]
        words = distances.argsort()[:nearest]
        shares = np.exp(-distances[words] / (0.5 * codebook.error))
        expected[node, words] += shares / shares.sum() / len(new)
    np.testing.assert_allclose(codebook.histogram(new, nearest), expected.ravel(), atol=1e-5)


@pytest.mark.parametrize("samples", [np.ones((30, 4)), np.eye(4)])
def test_a_vocabulary_from_few_distinct_vectors_still_counts_everything(rng, samples):
    vocabulary = describe.Vocabulary([samples], RecognitionParameters())
    assert vocabulary.histogram(rng.random((9, 4))).sum() == pytest.approx(1)
    assert not vocabulary.histogram(np.empty((0, 4))).any()


def test_the_chi2_kernel_takes_its_width_from_the_training_images_alone(histograms):
    distances = -additive_chi2_kernel(histograms, histograms[:25])
    expected = np.exp(-distances / distances[:25].mean())
    np.testing.assert_allclose(describe.image_kernel(histograms, 25, RecognitionParameters()), expected, 1e-5)


def test_the_pyramid_match_weighs_the_new_matches_of_each_level(histograms):
    kernel = pyramid_match_kernel(histograms, 40, (2, 3, 4))
    a, b = histograms[[3, 8]].reshape(2, 2, 3, 4)
    fine, middle, coarse = (np.minimum(a.sum(axes), b.sum(axes)).sum() for axes in ((), 2, (1, 2)))
    assert kernel[3, 8] == pytest.approx(
        fine + (middle - fine) / 2 + (coarse - middle) / 4 + (1 - coarse) / 8
    )
    assert np.linalg.eigvalsh(kernel).min() > 0


def test_kda_with_a_linear_kernel_is_fishers_discriminant(rng):
    points, labels = rng.normal(size=(70, 4)), rng.choice([-1, -1, 1], 50)
    groups = [points[:50][labels == label] for label in (-1, 1)]
    scatter = sum(len(group) * np.cov(group.T, bias=True) for group in groups) + 0.2 * np.eye(4)
    fisher = points[50:] @ np.linalg.solve(scatter, groups[1].mean(axis=0) - groups[0].mean(axis=0))
    scores = describe.class_scores(points @ points[:50].T, labels[:, None], RecognitionParameters())
    assert np.corrcoef(fisher, scores[:, 0])[0, 1] == pytest.approx(1)


@pytest.mark.parametrize("classifier", ["kda", "svm"])
def test_difficult_images_do_not_train_and_an_empty_class_is_not_scored(rng, classifier):
    points, settings = rng.normal(size=(40, 3)), RecognitionParameters(classifier=classifier)
    truth = np.column_stack([np.where(points[:30, 0] > 0, 1, -1), np.full(30, -1)])
    truth[:5, 0] = 0
    scores = describe.class_scores(points @ points[:30].T, truth, settings)
    without = describe.class_scores(points[5:] @ points[5:30].T, truth[5:], settings)
    np.testing.assert_allclose(scores[:, 0], without[:, 0])
    assert np.corrcoef(scores[:, 0], points[30:, 0])[0, 1] > 0.9
    assert np.isnan(scores[:, 1]).all()


def test_cross_validation_cannot_remember_random_labels(rng):
    truth = rng.choice([-1, 1], (200, 1))
    scores = describe.cross_validated_scores(np.eye(200), truth, 5, RecognitionParameters())
    assert describe.average_precisions(scores, truth)[0] < 0.65


def test_average_precision_by_hand():
    truth = np.array([[1, -1], [0, -1], [-1, -1], [1, -1], [-1, -1], [-1, -1], [1, -1]])
    found = describe.average_precisions(np.repeat(-np.arange(7.0)[:, None], 2, axis=1), truth)
    assert found[0] == pytest.approx((4 * 1 + 3 * 2 / 3 + 4 * 3 / 6) / 11)
    assert np.isnan(found[1])
    assert describe.average_precisions(np.zeros(truth.shape), truth)[0] == pytest.approx(0.5)  # all tied


@pytest.mark.parametrize("codebook", ["", "10x", "0x5", "1", "1000x1000", "ten"])
def test_a_bad_codebook_is_named(codebook):
    with pytest.raises(ValueError, match="codebook"):
        RecognitionParameters(codebook=codebook)


def test_sift_follows_the_papers_grid_and_opponent_sift_sees_colour_edges():
    image = np.zeros((60, 81, 3), np.uint8)
    image[:, :40, 0] = image[:, 40:, 1] = 200  # red beside green, of one intensity
    opponent, swapped = (describe.dense_sift(one, opponent=True) for one in (image, image[..., [1, 0, 2]]))
    assert opponent.shape == (4 * 7 + 1 * 3, 384)
    assert (opponent != swapped)[:, :128].any() and (opponent == swapped)[:, 128:].all()
    assert describe.dense_sift(image[:20]).shape == (0, 128)


def test_the_default_features_take_under_a_5_6th_of_dense_sifts_values():
    photo = data.coffee()[:375, :500]
    pairs, sift = (
        describe.image_features(photo, FeatureParameters(descriptor=d)) for d in ("pairs", "dense-sift")
    )
    assert sift.size >= 5.6 * pairs.size > 0
    assert describe.image_features(photo[..., 0]).shape[1] == pairs.shape[1]


def test_large_images_are_shrunk_first():
    settings = FeatureParameters(descriptor="dense-sift", longest_side=48)
    assert describe.image_features(data.camera(), settings).shape == (4, 128)


def test_a_pair_is_found_again_in_a_shifted_grey_copy():
    photo = data.chelsea()[::3, ::3]
    labels = sm.oversegment(photo, n_segments=60)
    source = sm.pair_descriptors(photo, labels)
    target = sm.pair_descriptors(np.roll(photo[..., 1], 9, axis=1), np.roll(labels, 9, axis=1))
    row = int(
        np.linalg.norm(source.segments.centres[source.members].mean(axis=1) - [50, 70], axis=1).argmin()
    )
    rows, scores = describe.similar_pairs(source, row, target)
    assert target.pairs[rows[0]].tolist() == source.pairs[row].tolist()
    assert list(scores) == sorted(scores, reverse=True) and len(rows) == 5
    assert len(np.unique(source.pairs[[row, *describe.similar_pairs(source, row, source)[0]]])) == 12


def test_another_view_of_a_scene_is_likest():
    query = describe.image_features(data.coffee()[:300:2, :450:2])
    others = [
        data.coffee()[60::2, 90::2],
        data.chelsea()[::2, ::2],
        data.astronaut()[::2, ::2],
        np.zeros((9, 9)),
    ]
    scores = [describe.image_likeness(query, describe.image_features(image)) for image in others]
    assert np.argmax(scores) == 0 and scores[-1] == 0
    assert describe.image_likeness(query, query) == pytest.approx(1, abs=1e-5)
