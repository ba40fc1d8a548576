from importlib import import_module
from itertools import pairwise

import numpy as np
import pytest
from skimage import data as pictures
from skimage import measure

import segmatch_gui as sm
from segmatch_gui.oversegment import watershed_hierarchy, watershed_scales
from segmatch_gui.oversegment.fusion import fuse
from segmatch_gui.oversegment.pieces import basins, components


def test_scales_are_nested_with_exact_counts():
    image = pictures.chelsea()
    scales = watershed_scales(image, 500)
    assert [len(np.unique(labels)) for labels in scales] == [500, 312, 195, 122]
    for fine, coarse in pairwise(scales):
        assert sm.joint_structure(fine, coarse).max() == fine.max()
    np.testing.assert_array_equal(scales[1], sm.oversegment(image, n_segments=312))


def test_a_cut_has_at_most_the_basins():
    hierarchy = watershed_hierarchy(pictures.camera()[::16, ::16])
    np.testing.assert_array_equal(hierarchy.cut(10_000), hierarchy.regions + 1)


def test_bands_leave_no_trace(monkeypatch):
    image = pictures.astronaut()[::4, ::4]
    whole = watershed_hierarchy(image)
    monkeypatch.setattr("segmatch_gui.common.bands.BAND_PIXELS", 300)
    np.testing.assert_array_equal(watershed_hierarchy(image).cut(80), whole.cut(80))


@pytest.mark.parametrize("seed", range(5))
def test_basins_follow_steepest_descent(seed):
    relief = np.random.default_rng(seed).random((9, 12), np.float32)

    def bottom(row, column):
        around = [(row + i, column + j) for i, j in [(0, 0), (0, 1), (1, 0), (0, -1), (-1, 0)]]
        lowest = min((p for p in around if 0 <= p[0] < 9 and 0 <= p[1] < 12), key=relief.__getitem__)
        return row * 12 + column if lowest == (row, column) else bottom(*lowest)

    expected = np.fromfunction(np.vectorize(bottom), relief.shape, dtype=int)
    numbers, count = basins(relief)
    assert count == len(np.unique(expected)) == sm.joint_structure(numbers, expected).max()


@pytest.mark.parametrize("seed", range(5))
def test_components_match_scikit_image(seed):
    labels = np.random.default_rng(seed).integers(1, 3, (30, 40))
    expected = measure.label(labels, connectivity=1)
    numbers, count = components(labels)
    np.testing.assert_array_equal(numbers + 1, expected)
    assert count == expected.max()


def test_fusion_weighs_colour_against_area():
    regions = np.repeat(np.arange(4, dtype=np.int32), [20, 20, 2, 2])[None]
    lightness = np.float32([[0, 0, 0], [2, 0, 0], [60, 0, 0], [90, 0, 0]])[regions]

    def first_join(evenness, smallest=0):
        return sorted(fuse(regions, 4, lightness, evenness, smallest=smallest).joins[0])

    assert first_join(0) == [0, 1]  # 10 · 4 against 1 · 900
    assert first_join(12) == [2, 3]  # 10 · 148 against 1 · 1044
    assert first_join(0, smallest=3) == [2, 3]


def test_tiles_give_connected_segments_that_cross_their_seams(monkeypatch):
    watershed = import_module("segmatch_gui.oversegment.watershed")
    for name, value in {"MOST_UNTILED_PIXELS": 0, "TILE_SIDE": 64, "MAX_SEGMENTS": 4000}.items():
        monkeypatch.setattr(watershed, name, value)
    labels = watershed_hierarchy(pictures.chelsea()).cut(100)
    np.testing.assert_array_equal(labels, measure.label(labels, connectivity=1))
    assert labels.max() == 100
    assert (labels[63:-1:64] == labels[64::64]).mean() > 2 / 3


def test_tiles_do_not_split_flat_areas():
    image = np.zeros((800, 900), np.uint8)
    assert sm.oversegment(image).max() == 1
    image[:, 500:] = 200
    np.testing.assert_array_equal(sm.oversegment(image), 1 + (image > 0))
