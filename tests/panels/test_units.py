"""Layers in different units, which napari draws in the smallest of them."""

import numpy as np
import pytest
from skimage import data as samples

from segmatch_gui.panels.pixels import check_aligned

COINS = samples.coins()[::2, ::2]


@pytest.fixture
def coins(viewer, user):
    viewer.add_points([[0, 0]], units=("nm", "nm"))
    layer = viewer.add_image(COINS, name="coins", scale=(0.5, 0.5), units=("um", "um"))
    user.wait()
    return layer


def test_a_region_is_cut_where_it_is_drawn(coins, viewer, dock):
    dock.header.region.start_drawing()
    assert viewer.layers.units is not None
    viewer.layers["region"].add_rectangles(np.array([(10, 20), (40, 60)]) * 500)
    assert dock.header.picture().pixels.window == (range(10, 41), range(20, 61))


def test_an_exemplar_is_cut_where_it_is_drawn(coins, viewer, user):
    tab = user.open("Detect")
    user.click("Draw a box")
    assert viewer.layers.units is not None
    viewer.layers["coins exemplars"].units = "nm", "nm"
    viewer.layers["coins exemplars"].add_rectangles((np.array([(48, 63), (76, 91)]) - 0.5) * 500)
    user.wait()
    np.testing.assert_allclose(tab.found.boxes[0, :4], (48, 63, 28, 28), atol=1)


def test_the_slice_on_screen_is_the_one_that_is_read(viewer, dock):
    viewer.add_points([[0, 0, 0]], units=("nm",) * 3)
    stack = viewer.add_image(np.arange(6.0).repeat(16).reshape(6, 4, 4), units=("um",) * 3)
    viewer.dims.set_point(0, 2000)
    assert stack.get_value((2, 1, 1)) == 2
    assert (dock.pixels(stack).read() == 2).all()
    assert dock.pixels(stack, "3D").plane_on_screen(viewer.dims)[0] == 2


def test_a_picture_in_another_unit_than_the_viewers_is_drawn_and_clicked(user, viewer):
    viewer.add_image(np.zeros((9, 9)), scale=(500, 500), units=("nm", "nm"))
    halves = np.uint8([[0] * 30 + [200] * 30] * 40)
    viewer.add_image(halves, name="halves", scale=(0.5, 0.5), units=("um", "um"))
    viewer.reset_view()
    merge = user.open("Merge")
    merge.preview()
    user.wait()
    assert 0.9 < viewer.layers["halves overlay"].scale[0] * 1000 * viewer.scene.camera.zoom < 2
    user.click_canvas(20 * 500, 29.5 * 500)
    assert merge.inspector.sentence.text().startswith("This boundary survives")


def test_units_count_in_alignment_and_voxel_size(viewer, dock):
    blocks = [
        dock.pixels(viewer.add_labels(np.ones((4, 4), int), scale=(side, side), units=(unit, unit)))
        for side, unit in ((2, "um"), (2000, "nm"), (2, "nm"))
    ]
    check_aligned(blocks[:2])
    with pytest.raises(ValueError, match="do not lie on one another"):
        check_aligned(blocks[::2])
    volume = viewer.add_image(np.zeros((5, 6, 7)), scale=(1, 250, 250), units=("um", "nm", "nm"))
    assert dock.pixels(volume, "3D").spacing == pytest.approx((4, 1, 1))
