"""The overlay follows the camera, and on a large picture the Labels layer follows the hand."""

import numpy as np
import pytest
from scipy import ndimage
from skimage import data as samples

from segmatch_gui import io
from segmatch_gui.panels import depiction, work
from segmatch_gui.panels.launch import open_files


@pytest.fixture
def image(viewer, monkeypatch):
    """It counts as large, and lies askew of the world's pixels."""
    monkeypatch.setattr(depiction, "LARGE_PIXELS", 50_000)
    layer = viewer.add_image(samples.chelsea(), name="cat", scale=(2, 2), translate=(30, -70))
    viewer.reset_view()
    return layer


@pytest.fixture
def segment(user, image):
    tab = user.open("Segment")
    user.click("Segment")
    return tab


@pytest.fixture
def merge(user, image):
    tab = user.open("Merge")
    tab.preview()
    user.wait()
    return tab


def seek_without_resting(user, merge, step):
    merge.timeline.seek(step)
    user.wait(lambda: merge.frame.step == step)


def look_at(user, image, pixel, zoom):
    camera = user.viewer.scene.camera
    camera.center, camera.zoom = image.data_to_world(pixel), zoom
    user.wait()


def pixels_under(overlay, image):
    """For each drawn pixel, the index of the image's pixel that it lies on."""
    first, last = (image.world_to_data(overlay.data_to_world(p)) for p in ((0, 0), overlay.data.shape[:2]))
    sides = zip(first, last, overlay.data.shape, strict=False)
    return np.ix_(*(np.rint(np.linspace(a, b, n, endpoint=False)).astype(int) for a, b, n in sides))


@pytest.mark.parametrize(
    ("pixel", "zoom"), [((150, 225), 0.1), ((150, 225), 0.7), ((40, 400), 3), ((299, 0), 11)]
)
def test_mean_colours_are_right_wherever_the_camera_is(user, segment, image, viewer, pixel, zoom):
    segment.view.styles.setCurrentText("Mean colours")
    look_at(user, image, pixel, zoom)
    labels, overlay = segment.view.layer.data, viewer.layers["cat overlay"]
    means = np.stack([ndimage.mean(image.data[..., c], labels, labels) for c in range(3)], axis=-1)
    rows, columns = pixels_under(overlay, image)
    assert np.abs(overlay.data[..., :3] - means[rows, columns]).max() <= 0.5 + 1e-9
    assert 0.6 < overlay.scale[0] * zoom < 2, "a drawn pixel is about one of the screen's"
    reach = np.divide(viewer.canvas.size, 2 * zoom * image.scale)
    for drawn, middle, half, side in zip((rows, columns), pixel, reach, labels.shape, strict=True):
        assert drawn.min() <= max(middle - half, 0) and drawn.max() >= min(
            middle + half, side - 1 - 0.5 / zoom
        )
        assert drawn.size < 2.5 * max(viewer.canvas.size)


def test_scrubbing_a_large_picture_ends_on_the_exact_labels(user, merge, image, viewer, same_segments):
    history = merge.current.history
    look_at(user, image, (100, 100), 2)
    merge.view.styles.setCurrentText("Filled")
    merge.timeline.seek(len(history) - 900, lit=False)
    user.wait(lambda: merge.frame.step == len(history) - 900)
    layer, overlay = merge.view.layer, viewer.layers["cat overlay"]
    expected = 255 * layer.colormap.map(history.ids_at(merge.frame.step))[pixels_under(overlay, image)]
    assert overlay.visible and np.abs(overlay.data - expected)[..., :3].max() <= 0.501
    user.wait()
    assert same_segments(layer.data, history.labels_at(len(history) - 900))
    assert viewer.layers.index(overlay) > viewer.layers.index(layer)


def test_keeping_does_not_wait_for_the_lagging_layer(user, merge, viewer, same_segments):
    seek_without_resting(user, merge, 5000)
    merge.keep_button.click()
    assert same_segments(viewer.layers["cat merged (kept)"].data, merge.current.history.labels_at(5000))


def test_a_closed_dock_leaves_the_whole_overlay(user, segment, image, viewer):
    look_at(user, image, (40, 400), 8)
    overlay = viewer.layers["cat overlay"]
    assert pixels_under(overlay, image)[1].min() > 0
    viewer.window.remove_dock_widget(user.dock)
    user.wait()
    assert [(index.min(), index.max()) for index in pixels_under(overlay, image)] == [(0, 299), (0, 450)]


def test_reopened_segments_follow_the_camera_again(user, segment, image, viewer, tmp_path):
    look_at(user, image, (40, 400), 8)
    user.answer(tmp_path / "cat.segmatch")
    user.dock.save_work()
    user.wait()
    saved = {state["name"]: data for data, state, _ in io.load_work(tmp_path / "cat.segmatch").layers}
    assert saved["cat overlay"].shape[:2] == (300, 451)
    viewer.layers.clear()
    open_files(user.dock, [tmp_path / "cat.segmatch"])
    user.wait()
    look_at(user, viewer.layers["cat"], (200, 100), 8)
    assert viewer.layers["cat overlay"].scale[0] * 8 < 2
    assert segment.summary.text() == f"{saved['cat segments'].max()} segments."
    assert len(viewer.layers) == 3


def test_saving_does_not_wait_for_the_lagging_layer(user, merge, tmp_path, same_segments):
    seek_without_resting(user, merge, 5000)
    work.save(user.dock, tmp_path / "cat.segmatch")
    user.wait()
    saved = {state["name"]: data for data, state, _ in io.load_work(tmp_path / "cat.segmatch").layers}
    assert same_segments(saved["cat merged"], merge.current.history.labels_at(5000))


@pytest.mark.parametrize("by_another_image", [False, True])
def test_a_film_of_a_large_picture_writes_its_labels_when_it_stops(
    user, merge, viewer, same_segments, by_another_image
):
    history = merge.current.history
    merge.timeline.speed.setValue(0.01)
    merge.timeline.play(-1)
    user.wait(lambda: merge.frame.step < len(history) and not merge.busy("frame"))
    assert not merge.busy("merged") and same_segments(merge.view.layer.data, history.labels)
    merge.timeline.speed.setValue(1)
    user.wait(lambda: merge.frame.step < len(history) - 5000)
    last = []
    merge.timeline.toggled.connect(lambda: last.append(merge.frame))
    if by_another_image:
        viewer.add_image(samples.coins())
        user.wait(lambda: last and user.dock.is_idle())
    else:
        user.open("Compare")
    step = last[0].step if by_another_image else merge.frame.step
    assert same_segments(viewer.layers["cat merged"].data, history.labels_at(step))


def test_zooming_stays_on_the_slice(user, viewer):
    volume = viewer.add_image(np.random.default_rng(0).random((30, 40, 50)), name="volume", rgb=False)
    user.open("Segment")
    user.click("Segment")
    point = viewer.dims.point
    for zoom in (40, 1, 9):
        look_at(user, volume, (15, 20, 25), zoom)
        assert viewer.dims.point == pytest.approx(point, abs=0.45)


def test_a_large_picture_at_rest_is_filled_by_its_labels_layer(user, segment, viewer):
    labels, overlay = segment.view.layer, viewer.layers["cat overlay"]
    segment.view.styles.setCurrentText("Filled")
    user.wait()
    assert labels.visible and not overlay.visible and not overlay.data.any()
    segment.view.styles.setCurrentText("Mosaic")
    user.wait()
    assert overlay.visible and not labels.visible


def test_an_earlier_pictures_overlay_still_follows_the_camera(user, segment, image, viewer):
    viewer.add_image(samples.coins(), translate=(2000, 0))
    user.wait()
    user.click("Segment")
    look_at(user, image, (40, 400), 8)
    overlay = viewer.layers["cat overlay"]
    assert overlay.scale[0] * 8 < 2
    viewer.layers.remove(image)
    assert [(index.min(), index.max()) for index in pixels_under(overlay, image)] == [(0, 299), (0, 450)]


def test_an_overlay_catches_up_when_it_is_shown_again(user, segment, image, viewer):
    overlay = viewer.layers["cat overlay"]
    overlay.visible = False
    look_at(user, image, (40, 400), 8)
    overlay.visible = True
    user.wait()
    assert overlay.scale[0] * 8 < 2
