import numpy as np
import pytest
from qtpy.QtCore import QTimer

from segmatch_gui import io
from segmatch_gui.panels import work


@pytest.fixture
def pixels(user, dock, viewer, photo):
    user.open("Segment")
    viewer.add_image(photo, name="photo")
    user.wait()
    return dock.pixels()


def show(dock, pixels, role, **options):
    return dock.results.show(role, pixels, np.ones(pixels.shape, np.int32), **options)


def test_the_event_loop_turns_between_new_layers(user, dock, viewer, pixels):
    counts = []
    viewer.layers.events.inserted.connect(
        note := lambda: QTimer.singleShot(0, lambda: counts.append(len(viewer.layers)))
    )
    layers = [show(dock, pixels, role) for role in "abc"]
    user.wait(lambda: len(counts) == 3)
    viewer.layers.events.inserted.disconnect(note)
    assert counts == [2, 3, 4] and list(viewer.layers)[1:] == layers


def test_a_new_layer_leaves_the_users_brush_in_hand(user, dock, viewer, pixels):
    mine = viewer.add_labels(np.zeros(pixels.shape, np.int32))
    mine.mode = "paint"
    show(dock, pixels, "a")
    user.wait()
    assert viewer.layers.selection == {mine} and viewer.layers.selection.active is mine
    assert mine.mode == "paint"
    user.click_canvas(30, 40)
    assert mine.data[30, 40] == 1


def test_a_waiting_layer_arrives_with_its_newest_data(user, dock, viewer, pixels):
    show(dock, pixels, "a")
    dock.results.show("a", pixels, np.full(pixels.shape, 7, np.int32))
    user.wait()
    assert len(viewer.layers) == 2 and (viewer.layers["photo a"].data == 7).all()


def test_a_layer_arrives_beneath_the_one_that_it_must_not_cover(user, dock, viewer, pixels):
    top = show(dock, pixels, "top")
    user.wait()
    viewer.add_points([[1, 1]], name="mine")
    show(dock, pixels, "fill", beneath=top)
    user.wait()
    assert [layer.name for layer in viewer.layers] == ["photo", "mine", "photo fill", "photo top"]


def test_the_result_of_a_deleted_image_never_arrives(user, dock, viewer, pixels):
    viewer.add_points([[1, 1]], name="mine")
    show(dock, pixels, "a")
    viewer.layers.remove("photo")
    user.wait()
    assert [layer.name for layer in viewer.layers] == ["mine"]


def test_a_hidden_colour_layer_arrives_in_the_3d_view(user, dock, viewer, pixels, photo):
    viewer.dims.ndisplay = 3
    layer = dock.results.show("a", pixels, photo, "image", rgb=True, visible=False)
    user.wait()
    assert layer in viewer.layers and not layer.visible


def test_saved_work_holds_a_layer_that_was_waiting(user, dock, pixels, tmp_path):
    show(dock, pixels, "a")
    work.save(dock, tmp_path / "work.segmatch")
    user.wait()
    names = [attributes["name"] for _, attributes, _ in io.read_layers(tmp_path / "work.segmatch")]
    assert names == ["photo", "photo a"]
