import threading
from itertools import pairwise

import numpy as np
import pytest
from skimage import data as samples
from skimage.measure import label

import segmatch_gui as sm
from segmatch_gui.common.threads import HELPER_NAME
from segmatch_gui.merge import segment_hierarchy


@pytest.fixture(scope="module")
def photo():
    return samples.coffee()[::2, ::2]


@pytest.fixture(scope="module")
def hierarchy(photo):
    return segment_hierarchy(photo)


def shapes(height, width):
    """A disc and a bar on a plain ground, as labels."""
    y, x = np.ogrid[0 : 1 : height * 1j, 0 : 1 : width * 1j]
    disc, bar = np.hypot(y - 0.4, x - 0.3) < 0.2, (abs(y - 0.6) < 0.25) & (abs(x - 0.75) < 0.1)
    return np.uint8(disc + 2 * bar)


PAINTS = np.uint8([[40, 70, 130], [220, 60, 50], [90, 200, 90]])


def assert_connected_from_one(labels):
    assert labels.dtype == np.int32
    np.testing.assert_array_equal(labels, label(labels, connectivity=1))


def test_more_detail_only_splits_segments(hierarchy):
    details = np.linspace(0, 1, 31)
    cuts = [hierarchy.cut(detail) for detail in details]
    for coarse, fine in pairwise(cuts):
        assert sm.joint_structure(coarse, fine).max() == fine.max()
        assert_connected_from_one(fine)
    counts = [cut.max() for cut in cuts]
    assert counts == [hierarchy.segment_count(detail) for detail in details]
    assert counts[0] < counts[15] < 60 < 300 < counts[-1]


def test_segment_is_a_cut_on_any_number_of_threads(photo, hierarchy, monkeypatch):
    for threads in "13":
        monkeypatch.setenv("SEGMATCH_THREADS", threads)
        np.testing.assert_array_equal(sm.segment(photo, 0.8), hierarchy.cut(0.8))


def test_no_sliver_is_left(hierarchy):
    labels = hierarchy.cut(1)
    assert np.bincount(labels.ravel())[1:].min() >= 1e-4 * labels.size


@pytest.mark.parametrize("detail", [0.3, 0.5, 0.9])
def test_contours_mark_the_boundaries_of_each_cut(hierarchy, detail):
    labels = np.pad(hierarchy.cut(detail), ((0, 1), (0, 1)), mode="edge")
    boundaries = (labels[:-1, :-1] != labels[1:, :-1]) | (labels[:-1, :-1] != labels[:-1, 1:])
    np.testing.assert_array_equal(hierarchy.contours() > 1 - detail, boundaries)


@pytest.mark.parametrize("size", [(12, 20), (64, 64), (321, 481), (1100, 1500)])
@pytest.mark.parametrize("grey", [False, True])
def test_plain_shapes_are_found_to_the_pixel(size, grey):
    truth = shapes(*size)
    labels = sm.segment(PAINTS[truth, 0] if grey else PAINTS[truth])
    assert sm.smi(labels, truth).score == pytest.approx(1)


def test_a_thin_line_is_kept_wherever_it_lies():
    for row in range(150, 154):
        truth = np.zeros((321, 481), np.uint8)
        truth[row : row + 3, 100:400] = 1
        assert sm.smi(sm.segment(PAINTS[truth], 0.8), truth).score > 0.9


def test_noisy_shapes_are_found():
    truth = shapes(150, 200)
    image = PAINTS[truth] + np.random.default_rng(0).normal(0, 20, (150, 200, 3))
    assert sm.region_scores(sm.segment(image), [truth]).covering > 0.98


def test_faint_shapes_are_found():
    truth = shapes(150, 200)
    assert sm.smi(sm.segment(np.uint8([10, 13, 17])[truth]), truth).score == pytest.approx(1)


def test_textures_of_one_mean_and_contrast_are_parted():
    grass = samples.grass()[:200, :150]
    stripes = grass.mean() + grass.std() * (np.indices(grass.shape)[0] // 2 % 2 * 2 - 1)
    truth = np.indices((200, 300))[1] >= 150
    assert sm.region_scores(sm.segment(np.hstack([grass, stripes])), [truth]).covering > 0.9


@pytest.mark.parametrize("size", [(1, 1), (1, 50), (50, 1), (40, 50, 3), (700, 900)])
def test_a_flat_image_is_one_segment(size):
    assert (sm.segment(np.full(size, 0.3), detail=1) == 1).all()


@pytest.mark.parametrize(
    "size", [(1, 2), (2, 2, 3), (1, 300), (300, 1, 3), (3, 70_000), (1, 400_000), (30, 40, 7)]
)
def test_noise_of_any_shape_gives_connected_segments(size):
    noise = np.random.default_rng(1).random(size)
    hierarchy = segment_hierarchy(noise, channels=len(size) == 3)
    for detail in (0, 0.5, 1):
        assert hierarchy.cut(detail).shape == size[:2]
        assert_connected_from_one(hierarchy.cut(detail))


def test_the_type_of_the_values_does_not_matter(photo, hierarchy):
    wide = photo.astype(">u2") * 257
    np.testing.assert_array_equal(sm.segment(wide, value_range=(0, 65535)), hierarchy.cut())


def test_progress_rises_to_one_and_cancels(photo):
    shares = []
    sm.segment(photo, progress=shares.append)
    assert shares == sorted(shares)
    assert shares[-1] == pytest.approx(1)

    def cancel(done):
        if done > 0:
            raise sm.Cancelled

    before = set(threading.enumerate())
    with pytest.raises(sm.Cancelled):
        sm.segment(photo, progress=cancel)
    for abandoned in set(threading.enumerate()) - before:
        if not abandoned.name.startswith(HELPER_NAME):
            abandoned.join(30)
            assert not abandoned.is_alive()


@pytest.mark.parametrize(
    ("image", "detail", "cause"),
    [
        (np.ones((4, 4)), 1.5, "detail = 1.5"),
        (np.ones((4, 4)), np.nan, "detail = nan"),
        (np.full((4, 4), np.nan), 0.5, "NaN"),
        (np.ones((6, 7, 8)), 0.5, r"flat image.*\(6, 7, 8\)"),
    ],
)
def test_bad_input_is_refused(image, detail, cause):
    with pytest.raises(ValueError, match=cause):
        sm.segment(image, detail)


def test_photographs_score_far_above_the_watershed(data):
    ours, watershed = [], []
    for path in sorted((data / "BSDS500/images/val").glob("*.jpg"))[::12]:
        image, refs = (
            sm.read_image(path),
            sm.read_labelings(data / f"BSDS500/groundTruth/val/{path.stem}.mat"),
        )
        ours.append(sm.region_scores(sm.segment(image), refs).covering)
        watershed.append(sm.region_scores(sm.oversegment(image, n_segments=8), refs).covering)
    assert np.mean(ours) > np.mean(watershed) + 0.05
