import subprocess
import sys

import numpy as np
import pytest
from skimage import data as pictures
from skimage import measure

import segmatch_gui as sm
from segmatch_gui.oversegment import METHODS

every_method = pytest.mark.parametrize("method", METHODS)


def assert_well_formed(labels, shape):
    """int32 labels 1, 2, ... in order of first appearance, each one connected piece."""
    assert (labels.shape, labels.dtype) == (shape, np.int32)
    assert labels.min() == 1
    np.testing.assert_array_equal(labels, measure.label(labels, connectivity=1))


def patchwork(shape, seed=0):
    """Six noisy regions of distinct colours, and their labels."""
    rng = np.random.default_rng(seed)
    rows, columns = np.indices(shape) / np.reshape(shape, (2, 1, 1))
    truth = (rows > 0.4 + 0.2 * columns) * 3 + np.digitize(columns + 0.1 * np.sin(6 * rows), [0.27, 0.7])
    palette = np.array([[220, 40, 40], [40, 200, 60], [40, 40, 220], [20, 20, 20], [235] * 3, [230, 200, 30]])
    return (palette[truth] + rng.normal(0, 3, (*shape, 3))).clip(0, 255).astype(np.uint8), truth


def purity(labels, truth):
    table = np.zeros((labels.max() + 1, truth.max() + 1))
    np.add.at(table, (labels, truth), 1)
    return table.max(axis=1).sum() / labels.size


@every_method
@pytest.mark.parametrize("n_segments", [5, 60, 500])
def test_count_on_a_photograph(method, n_segments):
    image = pictures.coffee()[::3, ::3]
    labels = sm.oversegment(image, method, n_segments)
    assert_well_formed(labels, image.shape[:2])
    assert 0.9 * n_segments <= labels.max() <= n_segments


@every_method
def test_count_on_a_small_grey_patch(method):
    patch = pictures.camera()[120:200:2, 150:350:2]
    assert sm.oversegment(patch, method, 40).max() == pytest.approx(40, rel=0.1)


@every_method
@pytest.mark.parametrize("shape", [(70, 90), (600, 700)], ids=["whole", "shrunk"])
def test_segments_stop_at_colour_edges(method, shape):
    image, truth = patchwork(shape)
    labels = sm.oversegment(image, method, 30)
    assert_well_formed(labels, shape)
    assert purity(labels, truth) > 0.995


@every_method
@pytest.mark.parametrize(
    "shape", [(1, 1), (1, 2), (2, 2), (1, 70), (70, 1), (3, 5, 3), (2, 40, 4), (9, 9, 2)]
)
@pytest.mark.parametrize("n_segments", [1, 2, 600])
def test_tiny_and_thin_images(method, shape, n_segments):
    labels = sm.oversegment(np.random.default_rng(1).random(shape), method, n_segments)
    assert_well_formed(labels, shape[:2])
    assert labels.max() <= n_segments


@every_method
@pytest.mark.parametrize("value", [0.0, -3.0, 1e30, np.uint8(7), True])
def test_a_flat_image_is_one_segment(method, value):
    assert (sm.oversegment(np.full((20, 30), value), method) == 1).all()


@every_method
def test_a_large_flat_image_is_one_segment(method):
    assert (sm.oversegment(np.full((701, 803, 3), (200, 31, 90), np.uint8), method) == 1).all()


@every_method
def test_a_noiseless_drawing_keeps_its_edge(method):
    disc = np.hypot(*np.ogrid[-30:30, -40:40]) < 20
    for n_segments in (12, 200):
        assert purity(sm.oversegment(disc, method, n_segments), disc.astype(int)) > 0.99


@every_method
def test_an_edge_in_the_last_of_many_channels_is_found(method):
    image = np.random.default_rng(2).normal(0, 0.01, (30, 40, 7))
    truth = np.zeros((30, 40), int)
    truth[:, 17:] = 1
    image[..., 6] += truth
    assert purity(sm.oversegment(image, method, 8, channels=True), truth) == 1


@every_method
def test_result_is_the_same_for_any_type_layout_or_callback(method):
    image = pictures.chelsea()[::6, ::6]
    image.flags.writeable = False
    expected, reports = sm.oversegment(image, method, 40), []
    other = np.asfortranarray(image.astype(">u2") * 257)
    labels = sm.oversegment(other, method, 40, value_range=(0, 65535), progress=reports.append)
    np.testing.assert_array_equal(labels, expected)
    assert reports == sorted(reports)
    assert (reports[0], reports[-1]) == (0, 1)


@pytest.mark.parametrize(
    ("image", "settings", "cause"),
    [
        (np.ones((5, 5)), {"method": "magic"}, "method = 'magic'"),
        (np.ones((5, 5)), {"n_segments": 0}, "n_segments = 0"),
        (np.ones((5, 5)), {"n_segments": 2.5}, "n_segments = 2.5"),
        (np.ones((5, 5)), {"value_range": (3, 3)}, "value range"),
        (np.full((5, 5), np.nan), {"progress": print}, "NaN"),
        (np.ones((0, 5)), {}, "empty"),
        (np.ones((6, 6, 6)), {}, r"flat image; got shape \(6, 6, 6\)"),
    ],
)
def test_bad_input_names_its_cause(image, settings, cause):
    with pytest.raises(ValueError, match=cause):
        sm.oversegment(image, **settings)


def test_importing_the_package_loads_no_method():
    code = "import sys, segmatch_gui; print({'numba', 'scipy', 'skimage', 'cv2'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
