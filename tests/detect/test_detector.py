import threading
from typing import get_args

import numpy as np
import pytest
from skimage import data as samples

import segmatch_gui as sm
from segmatch_gui.detect import recall_precision, search
from segmatch_gui.detect.boxes import suppress
from segmatch_gui.detect.parameters import MeasureName

SCENE = samples.astronaut()[:288:3, 90:390:3]
FACE = SCENE[20:60, 28:60]
BACKGROUND = list(
    np.reshape(samples.coffee()[:400:2, :64], (5, 40, 2, 32, 3)).swapaxes(1, 2).reshape(-1, 40, 32, 3)
)


@pytest.mark.parametrize("measure", get_args(MeasureName))
def test_every_measure_finds_its_own_exemplar(measure):
    detector = sm.train_detector([FACE], measure=measure, segmenter="watershed", patch_pixels=2000)
    boxes = detector.detect(SCENE[:72, :72], overhang=0)
    np.testing.assert_allclose(boxes[0, :4], (20, 28, 40, 32), atol=2)
    assert (np.diff(boxes[:, 4]) <= 0).all()


@pytest.mark.parametrize("classifier", ["mean", "boost", "svm"])
@pytest.mark.parametrize(
    "convert", [lambda a: a, lambda a: a[..., 0] / 255, lambda a: a.astype("u2") * 16 + 900]
)
def test_every_classifier_learns_from_a_few_patches_of_any_type(classifier, convert):
    detector = sm.train_detector([convert(FACE)], list(map(convert, BACKGROUND)), classifier=classifier)
    np.testing.assert_allclose(detector.detect(convert(SCENE))[0, :4], (20, 28, 40, 32), atol=2)


def test_mirrored_scaled_and_overhanging_objects_are_found():
    detector = sm.train_detector([FACE], BACKGROUND)
    large = SCENE.repeat(2, 0).repeat(2, 1)[:, ::-1]
    np.testing.assert_allclose(detector.detect(large, (1, 2, 9))[0, :4], (40, 80, 80, 64), atol=3)
    np.testing.assert_allclose(detector.detect(SCENE[:, 32:])[0, :2], (20, -4), atol=2)


def test_patches_and_scene_share_one_value_range():
    detector = sm.train_detector([FACE / 255], measure="bayesian")
    glare = SCENE / 255
    glare[-1, -1] = 50
    assert detector.detect(glare)[0] == pytest.approx(detector.detect(SCENE / 255)[0])
    bytes_detector = sm.train_detector([FACE], measure="bayesian")
    for same in (SCENE / 255, SCENE * 1.0):
        assert bytes_detector.detect(same)[0] == pytest.approx(bytes_detector.detect(SCENE)[0], abs=1e-4)


@pytest.mark.parametrize(("patch_unit", "scene_unit"), [(255, 1), (1, 255)])
def test_floats_of_0_to_1_and_of_0_to_255_can_be_mixed(patch_unit, scene_unit):
    best = sm.train_detector([FACE / patch_unit]).detect(SCENE / scene_unit)[0]
    assert best == pytest.approx(sm.train_detector([FACE]).detect(SCENE)[0], abs=0.02)


def test_a_value_range_may_be_an_array():
    span = np.array([0, 255])
    detector = sm.train_detector([FACE], value_range=span)
    assert detector.format == sm.train_detector([FACE]).format
    np.testing.assert_array_equal(detector.detect(SCENE, value_range=span), detector.detect(SCENE))


@pytest.mark.parametrize("overlap", [0, 0.3, 0.9])
def test_suppression_keeps_what_no_better_kept_box_covers(overlap):
    rng = np.random.default_rng(0)
    boxes = np.hstack([rng.uniform(-9, 90, (300, 2)), rng.uniform(3, 20, (300, 2)), rng.random((300, 1))])
    kept = []
    for box in boxes[np.argsort(-boxes[:, 4])]:
        sides = [np.minimum(box[:2] + box[2:4], k[:2] + k[2:4]) - np.maximum(box[:2], k[:2]) for k in kept]
        areas = [min(box[2] * box[3], k[2] * k[3]) for k in kept]
        if all(side.clip(0).prod() <= overlap * area for side, area in zip(sides, areas, strict=True)):
            kept.append(box)
    np.testing.assert_array_equal(suppress(boxes, overlap, 1000), kept)


@pytest.mark.parametrize("measure", ["parts", "bayesian"])
def test_tiles_change_no_score(measure, monkeypatch):
    detector = sm.train_detector([FACE], measure=measure)
    whole = detector.search(SCENE, stride=2).maps[0].scores
    monkeypatch.setattr(search, "_TILE", 22)
    np.testing.assert_allclose(detector.search(SCENE, stride=2).maps[0].scores, whole, atol=1e-5)


def test_the_heat_map_peaks_at_the_centre_and_the_match_is_explained():
    detector = sm.train_detector([BACKGROUND[3], FACE[:, ::-1]], patch_pixels=2000)
    found = detector.search(SCENE)
    heat = found.heat_map()
    np.testing.assert_allclose(np.unravel_index(heat.argmax(), heat.shape), (39.5, 43.5), atol=1)
    match = detector.explain(SCENE, (20, 28, 40, 32))
    assert match.mirrored and np.array_equal(match.exemplar, FACE) and match.agreement.mean() > 0.7


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sm.train_detector([SCENE]).detect(FACE), r"larger than the image.*\(96, 100\).*\(40, 32\)"),
        (lambda: sm.train_detector([FACE], [FACE[1:]]), r"same size.*\(39, 32\) and \(40, 32\)"),
        (lambda: sm.train_detector([FACE, 0 * FACE], BACKGROUND), "patch 2 is flat"),
        (lambda: sm.train_detector([], BACKGROUND), "positive class is empty"),
        (lambda: sm.train_detector([FACE], []), "negative class is empty"),
        (lambda: sm.train_detector([FACE], classifier="boost"), "negative class is empty"),
        (lambda: sm.train_detector([FACE, FACE / 255]), "one type"),
        (lambda: sm.train_detector(FACE), r"one colour patch of shape \(40, 32, 3\)"),
        (lambda: sm.train_detector([FACE]).explain(SCENE, (1, 2)), "top, left, height and width"),
        (lambda: sm.train_detector([FACE]).explain(SCENE, (np.nan, 2, 9, 9)), "finite"),
        (lambda: sm.train_detector([FACE * np.nan]), "patch 1.*NaN"),
        (lambda: sm.train_detector([FACE]).detect(SCENE, scales=(0,)), "scales"),
        (lambda: sm.train_detector([FACE]).detect(SCENE, scales=(1e-4,)), "limit"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_training_can_be_cancelled():
    def stop(done):
        if done > 0.3:
            raise sm.Cancelled

    with pytest.raises(sm.Cancelled):
        sm.train_detector([FACE], BACKGROUND, progress=stop)


def test_tiles_shared_among_threads_change_no_score_and_report_to_the_caller(monkeypatch):
    detector, reports = sm.train_detector([FACE], BACKGROUND), []
    monkeypatch.setattr(search, "_TILE", 22)
    monkeypatch.setenv("SEGMATCH_THREADS", "99")  # too many to share tiles
    alone = detector.detect(SCENE)
    monkeypatch.setenv("SEGMATCH_THREADS", "2")
    shared = detector.detect(SCENE, progress=lambda done: reports.append((done, threading.get_ident())))
    np.testing.assert_array_equal(shared, alone)
    assert reports == sorted(reports) and {thread for _, thread in reports} == {threading.get_ident()}


def test_the_curve_of_a_case_worked_by_hand():
    truth = [(0, 0, 40, 100), (100, 0, 40, 100)]
    found = [(10, 0, 40, 100, 4), (0, 0, 40, 100, 3), (108, 20, 40, 100, 2), (100, -25, 40, 100, 1)]
    curve = recall_precision([found, []], [truth, []], "ellipse")
    assert curve.recall.tolist() == [0.5, 0.5, 0.5, 1] and curve.precision == pytest.approx(
        [1, 1 / 2, 1 / 3, 1 / 2]
    )
    assert (curve.equal_error_recall, curve.equal_error_threshold, curve.average_precision) == (0.5, 3, 0.75)


def test_equal_scores_get_no_credit_for_their_order():
    found = [(0, 0, 9, 9, 1), (50, 50, 9, 9, 1)]
    assert recall_precision([found], [[(0, 0, 9, 9)]]).equal_error_recall == 0.5


def test_one_patch_of_each_class_accepts_more_than_itself():
    coins = samples.coins()
    detector = sm.train_detector([coins[96:152, 126:182]], [coins[60:116, 100:156]])
    assert 12 <= (detector.detect(coins)[:, 4] > detector.threshold).sum() <= 24  # there are 24 coins
