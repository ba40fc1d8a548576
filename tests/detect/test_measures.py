import numpy as np
import pytest
from scipy.stats import pearsonr, spearmanr
from skimage import data as samples

import segmatch_gui as sm
from segmatch_gui.detect.boosting import adaboost, similarity_table
from segmatch_gui.detect.measure import as_scene

PHOTO = samples.astronaut()[20:260:6, 120:390:6]


def window_scores(exemplar, scene, **settings):
    detector = sm.train_detector([exemplar], **settings)
    return detector.search(scene, overhang=0).maps[0].scores


@pytest.mark.parametrize(
    ("shape", "radius", "cue"), [((9, 31), 5, "intensity"), ((4, 3), 6, "lab"), ((12, 8), 1, "channels")]
)
@pytest.mark.parametrize("measure", ["bayesian", "rand"])
def test_a_window_scores_as_its_crop_does(measure, shape, radius, cue):
    def plain(a, b):
        f, g = (sm.image_affinity(side, 20, radius, cue) for side in (a, b))
        return sm.bayesian_similarity(f, g).score if measure == "bayesian" else sm.probabilistic_rand(f, g)

    exemplar = PHOTO[15:, 10:][: shape[0], : shape[1]]
    scores = window_scores(exemplar, PHOTO, measure=measure, sigma=20, radius=radius, cue=cue)
    for top, left in [(0, 0), (15, 10), (7, 3), np.subtract(scores.shape, 1)]:
        crop = PHOTO[top:, left:][: shape[0], : shape[1]]
        assert scores[top, left] == pytest.approx(
            max(plain(crop, e) for e in (exemplar, exemplar[:, ::-1])), abs=1e-4
        )


@pytest.mark.parametrize(
    ("measure", "plain"),
    [
        ("correlation", lambda a, b: pearsonr(a.ravel() * 1.0, b.ravel() * 1.0)[0]),
        ("ordinal", lambda a, b: spearmanr(a.ravel(), b.ravel())[0]),
        ("intensity-mi", lambda a, b: sm.smi(a // 16, b // 16).score),
    ],
)
def test_baselines_follow_their_definitions(measure, plain):
    grey = PHOTO[..., 1]
    scores = window_scores(grey[5:25, 8:30], grey, measure=measure, mirror=False)
    assert scores[11, 2] == pytest.approx(plain(grey[5:25, 8:30], grey[11:31, 2:24]), abs=1e-5)


def test_smi_compares_the_segments_in_each_window():
    detector = sm.train_detector([PHOTO[:20, :20]], measure="smi", segmenter="watershed", mirror=False)
    exemplar, window = (
        sm.oversegment(crop, "watershed", 20) for crop in (PHOTO[:20, :20], PHOTO[8:28, 14:34])
    )
    scores = detector.search(PHOTO, overhang=0).maps[0].scores
    assert scores[4, 7] == pytest.approx(sm.smi(exemplar, window).score, abs=1e-6)


@pytest.mark.parametrize("measure", ["parts", "bayesian"])
def test_a_mirrored_code_is_the_code_of_the_mirror_image(measure):
    coder, patch = sm.train_detector([PHOTO[:30, :33]], measure=measure).measure, np.float32(PHOTO[:30, :33])
    np.testing.assert_allclose(
        coder.mirrored(coder.encode(patch)[None])[0], coder.encode(patch[:, ::-1]), atol=1e-4
    )


def test_the_half_computed_table_equals_the_whole():
    measure = sm.train_detector([PHOTO[:6, :7]], measure="bayesian").measure
    codes = measure.encode_patches(np.float32([PHOTO[n : n + 6, n : n + 7] for n in range(33)]))
    np.testing.assert_allclose(
        similarity_table(measure, codes, codes), measure.matcher(codes)(*as_scene(codes)).T, atol=1e-6
    )


def test_each_round_of_adaboost_takes_the_least_weighted_error():
    rng = np.random.default_rng(0)
    truth, sides = np.repeat([1, -1], 15), np.resize([1, -1], 8)
    responses = np.round(rng.normal(size=(8, 30)) + 0.4 * sides[:, None] * truth, 1)
    weights, unused = np.full(30, 1 / 30), set(range(8))
    for learner, threshold, vote in zip(*adaboost(responses, sides, truth, 5), strict=True):

        def wrong(n, cut):
            return np.where(responses[n] > cut, sides[n], -sides[n]) != truth

        least = min(weights @ wrong(n, cut) for n in unused for cut in np.unique(responses[n])[:-1])
        assert weights @ wrong(learner, threshold) == pytest.approx(least)
        assert vote == pytest.approx(np.log(1 / least - 1) / 2)
        weights *= np.exp(np.where(wrong(learner, threshold), vote, -vote))
        weights /= weights.sum()
        unused.remove(learner)
    assert len(unused) == 3


def test_the_template_scan_equals_a_product_with_each_window():
    parts, rng = sm.train_detector([PHOTO[:21, :30]]).measure, np.random.default_rng(0)
    scene, corners = parts.encode(np.float32(PHOTO)), np.array([[19, 15], [3, 4], [0, 9]])
    vectors = parts.vectors(scene, corners)
    template = rng.random(vectors.shape[1], np.float32)
    np.testing.assert_allclose(parts.project(scene, corners, template), vectors @ template, atol=1e-3)


@pytest.mark.parametrize("stride", [1, 4])  # dense windows are scanned, and sparse ones gathered
def test_parts_score_the_mean_product_of_their_codes(stride):
    detector = sm.train_detector([PHOTO[:21, :12]], mirror=False)
    parts, scores = detector.measure, detector.search(PHOTO, overhang=0, stride=stride).maps[0].scores
    own, scene = parts.encode(np.float32(PHOTO[:21, :12])), parts.encode(np.float32(PHOTO))
    expected = np.mean([own[y, x] @ scene[8 + y, 12 + x] for y, x in parts.centres])
    assert scores[8 // stride, 12 // stride] == pytest.approx(expected, abs=1e-5)
    np.testing.assert_allclose(
        parts.patch_vectors(detector.classifier.exemplars)[0], own[*parts.centres.T].ravel(), atol=1e-6
    )
