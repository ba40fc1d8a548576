import shlex

import numpy as np
import pytest
from skimage import data

import segmatch_gui as sm
from segmatch_gui import io
from segmatch_gui.cli import main
from segmatch_gui.panels.launch import open_files


@pytest.fixture
def tab(user, viewer, photo):
    viewer.add_image(photo, scale=(2, 3), translate=(5, 7))
    return user.open("Segment")


def test_one_click_gives_the_best_preset_and_the_slider_updates_its_layer(user, tab, viewer, photo):
    user.click("Segment")
    layer = viewer.layers["photo segments"]
    np.testing.assert_array_equal(layer.data, sm.segment(photo))
    tab.detail.sliders["detail"].setValue(160)
    user.wait()
    np.testing.assert_array_equal(layer.data, sm.segment(photo, 0.8))
    np.testing.assert_array_equal(user.run_copied(tab.copy_button)["labels"], layer.data)
    assert [layer.name for layer in viewer.layers] == ["photo", "photo segments", "photo overlay"]
    corners = [layer.data_to_world(np.subtract(layer.data.shape[:2], 0.5)) for layer in viewer.layers]
    np.testing.assert_allclose(corners, [(154, 344.5)] * 3)
    assert viewer.layers.selection.active.name == "photo"


@pytest.mark.parametrize("method", ["Watershed", "SLIC", "Felzenszwalb"])
def test_methods(user, tab, photo, method):
    tab.methods.setCurrentText(method)
    tab.scale.set(n_segments=50)
    user.wait()
    np.testing.assert_array_equal(tab.view.layer.data, sm.oversegment(photo, method.lower(), 50))


def test_styles(user, tab, viewer):
    viewer.scene.camera.zoom = 2
    user.click("Segment")
    labels, overlay = tab.view.layer, viewer.layers["photo overlay"]
    fine = labels.data.repeat(4, 0).repeat(4, 1)  # lines are a quarter of a pixel wide at this zoom
    np.testing.assert_array_equal(overlay.data[:-1, -1, 3] > 0, np.diff(fine[:, -1]) != 0)
    tab.view.styles.setCurrentText("Mean colours")
    user.wait()
    assert len(np.unique(overlay.data[fine == 1], axis=0)) == 1
    tab.view.styles.setCurrentText("Filled")
    user.wait()
    assert labels.visible and not overlay.visible


def test_kept_and_painted_layers_are_never_overwritten(user, tab, viewer):
    user.click("Segment")
    user.click("Keep")
    painted, kept = tab.view.layer, viewer.layers["photo segments (kept)"]
    painted.paint((20, 20), 999)
    before = painted.data.copy(), kept.data.copy()
    tab.detail.set(detail=0.1)
    user.wait()
    np.testing.assert_array_equal((painted.data, kept.data), before)
    assert painted.name == "photo segments (edited)"
    assert 999 not in viewer.layers["photo segments"].data


def test_four_scales_stand_side_by_side(user, tab, viewer):
    tab.methods.setCurrentText("Watershed")
    tab.scale.set(n_segments=160)
    user.click(tab.four_scales)
    assert tab.summary.text() == "160 and 100 segments above, 62 and 39 below."
    assert viewer.layers["photo four scales"].data.shape[1] > 2 * viewer.layers["photo overlay"].data.shape[1]
    user.click(tab.four_scales)
    assert "photo four scales" not in viewer.layers


def test_a_drawn_region_confines_the_work(user, tab, dock, photo):
    dock.header.more.set_open()
    user.click("Draw")
    user.click("Segment")
    dock.header.region.layer.add_rectangles([[25, 37], [105, 187]])
    user.wait()
    np.testing.assert_array_equal(tab.view.layer.data, sm.segment(photo[10:51, 10:61]))
    assert tuple(tab.view.layer.translate) == (25, 37)


def test_stacks_by_slice(user, dock, viewer, photo, same_segments):
    stack = np.moveaxis(photo, -1, 0)
    viewer.add_image(stack, rgb=False)
    tab = user.open("Segment")
    user.click("Segment")
    viewer.dims.set_point(0, 2)
    user.wait()
    np.testing.assert_array_equal(tab.view.layer.data[0], sm.segment(stack[2]))
    assert tab.view.layer.translate[0] == 2
    dock.header.scopes.setCurrentText("Each slice")
    user.wait()
    slices = user.run_copied(tab.copy_button)["slices"]
    assert all(map(same_segments, tab.view.layer.data, slices))
    assert len(np.unique(tab.view.layer.data)) == sum(labels.max() for labels in slices)


def test_writing_into_the_image_is_noticed(user, tab, dock):
    user.click("Segment")
    dock.image.data[20:40, 30:60] = 255
    dock.image.refresh()
    user.wait()
    np.testing.assert_array_equal(tab.view.layer.data, sm.segment(dock.image.data))


def test_nan_is_a_message(user, viewer):
    viewer.add_image(np.where(np.eye(30), np.nan, 1))
    user.open("Segment")
    user.click("Segment")
    assert "30 NaN" in user.status
    assert len(viewer.layers) == 1


def test_a_large_image_is_previewed_and_the_preview_cannot_be_kept(user, viewer, monkeypatch):
    viewer.add_image(data.chelsea())
    tab = user.open("Segment")
    monkeypatch.setattr(
        "segmatch_gui.panels.segment.tab._segmented", lambda *a: any(map(a[-1], iter(int, 1)))
    )
    user.click("Segment", wait=False)
    user.wait(lambda: tab.view.shown)
    assert tab.view.layer.data.shape == (300, 451)
    assert "preview" in tab.view.keep_button.toolTip() and not tab.view.keep_button.isEnabled()


def test_exports_and_the_copied_command_agree(user, dock, photo, tmp_path, monkeypatch, same_segments):
    monkeypatch.chdir(tmp_path)
    io.write_image(tmp_path / "my $(cat).png", photo)
    open_files(dock, [tmp_path / "my $(cat).png"])
    tab = user.open("Segment")
    tab.methods.setCurrentText("Watershed")
    user.wait()
    assert not main(shlex.split(user.copied(tab.copy_button, "As a command"))[1:])
    for suffix in ("tif", "png", "seg", "mat"):
        user.answer(tmp_path / f"out.{suffix}")
        user.choose(tab.export_button, "Labels…")
        assert same_segments(*io.read_labelings(f"out.{suffix}"), *io.read_labelings("labels.tif"))


def test_plain_merging_is_one_click_away(user, tab, dock, photo):
    user.click("Plain merging from pixels", wait=False)
    user.wait(lambda: dock.current_tab.current and dock.current_tab.current.finished)
    assert dock.current_tab.current.history.score == sm.greedy_merge(sm.image_affinity(photo)).score
