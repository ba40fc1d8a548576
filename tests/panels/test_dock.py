import numpy as np
import pytest
from qtpy.QtCore import Qt
from qtpy.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLabel,
    QSlider,
    QWidget,
)

import segmatch_gui as sm
from segmatch_gui import io
from segmatch_gui.panels.disc import disc_at
from segmatch_gui.panels.dock import TABS
from segmatch_gui.panels.launch import open_files
from segmatch_gui.panels.warm import warm_up
from segmatch_gui.panels.widgets import Fold


def endless(progress):
    while True:
        progress(0.5)


def controls_of(dock):
    kinds = (QAbstractButton, QAbstractSpinBox, QComboBox, QSlider)
    return [w for w in dock.findChildren(QWidget) if isinstance(w, kinds) and w.isVisible()]


def test_with_no_file_a_sample_is_ready_to_merge(user, dock):
    open_files(dock, [])
    user.wait()
    assert dock.image.rgb
    assert dock.current_tab.transport.run_button.isEnabled()
    assert "Compare" not in dock.built_tabs


def test_a_bad_file_is_named_and_the_rest_open(user, dock, photo, tmp_path):
    io.write_image(tmp_path / "good.png", photo)
    (tmp_path / "bad.png").write_text("no picture")
    open_files(dock, [tmp_path / "bad.png", tmp_path / "good.png"])
    user.wait()
    assert dock.image.name == "good"
    assert "bad.png" in user.status


def test_saved_work_with_a_hidden_colour_layer_opens_in_the_3d_view(user, dock, viewer, photo, tmp_path):
    layers = [(np.zeros((3, 8, 8)), {"rgb": False}, "image"), (photo, {"visible": False}, "image")]
    layers.append((np.stack([photo] * 2), {"visible": False}, "image"))
    io.save_work(tmp_path / "work.segmatch", io.Work(layers, {}))
    viewer.dims.ndisplay = 3
    open_files(dock, [tmp_path / "work.segmatch"])
    user.wait()
    assert (len(viewer.layers), viewer.dims.ndisplay) == (3, 3)


def test_warming_up_runs_to_its_end():
    shares = []
    warm_up(TABS.values(), shares.append)
    assert shares[-1] == 1


def test_a_disabled_button_says_what_is_missing(user):
    for title, button in (("Segment", "segment_button"), ("Merge", "keep_button")):
        button = getattr(user.open(title), button)
        assert not button.isEnabled()
        assert "image" in button.toolTip() or "no result" in button.toolTip()


@pytest.mark.parametrize("title", TABS)
def test_a_tab_fits_and_each_control_has_a_tooltip_and_a_tab_stop(user, dock, viewer, photo, qtbot, title):
    viewer.add_image(photo, name="a very long name " * 20)
    user.open(title)
    for fold in dock.findChildren(Fold):
        fold.set_open()
    user.wait()
    assert user.fits()
    reached = set()
    dock.window().activateWindow()
    dock.header.picker.setFocus()
    for _ in range(150):
        reached.add(dock.window().focusWidget())
        qtbot.keyClick(dock.window().focusWidget(), Qt.Key.Key_Tab)
        if not dock.isAncestorOf(dock.window().focusWidget()):
            break
    controls = controls_of(dock)
    assert [control for control in controls if not control.toolTip()] == []
    assert [control for control in controls if control.isEnabled() and control not in reached] == []


def test_from_the_plugins_menu_the_dock_cannot_be_squeezed_below_its_tabs(viewer, photo, qtbot):
    viewer.add_image(photo)
    holder, dock = viewer.window.add_plugin_dock_widget("segmatch-gui")
    dock.window().resizeDocks([holder], [100], Qt.Orientation.Horizontal)
    clipped = []
    for title in dock.titles:
        dock.open_tab(title)
        qtbot.wait(20)
        clipped += [title] * bool(dock.pages.currentWidget().horizontalScrollBar().maximum())
    is_same_layer = dock.image is viewer.layers[0]
    viewer.window.remove_dock_widget(dock)
    qtbot.waitUntil(dock.is_idle, timeout=180_000)
    assert clipped == [] and is_same_layer


def test_names_stay_text(user, dock, viewer, photo):
    name = "<img src=x><b>cat</b>"
    viewer.add_image(photo, name=name)
    user.open("Segment")
    user.click("Segment")
    user.click("Keep")
    showing = [label for label in dock.findChildren(QLabel) if name in label.text()]
    assert showing
    assert all(label.textFormat() == Qt.TextFormat.PlainText for label in showing)


@pytest.mark.parametrize("ending", ["cancel", "delete", "close", "hide"])
def test_a_job_stops_cleanly(user, dock, viewer, photo, ending):
    image = viewer.add_image(photo)
    user.open("Segment").run("job", endless, pytest.fail, title="Working", layers=[image])
    user.wait(dock.status.cancel_button.isVisible)
    assert dock.status.label.text() == "Working…"
    {
        "cancel": lambda: user.click("Cancel"),
        "delete": lambda: viewer.layers.remove(image),
        "close": lambda: viewer.window.remove_dock_widget(dock),
        "hide": lambda: dock.parent().hide(),
    }[ending]()
    user.wait()
    assert not dock.status.is_error


def test_a_closed_dock_stops_listening(user, dock, viewer):
    user.wait()
    before = len(viewer.mouse_move_callbacks)
    viewer.window.remove_dock_widget(dock)
    user.wait()
    assert len(viewer.mouse_move_callbacks) == before - 1


def test_the_range_in_use_is_shown(user, dock, viewer, photo):
    image = viewer.add_image(np.linspace(-2.5, 7, 600).reshape(20, 30))
    user.wait()
    assert dock.header.values.text() == "20×30, values -2.5 to 7"
    dock.header.more.set_open()
    user.click(dock.header.use_contrast)
    image.contrast_limits = (0, 1)
    user.wait()
    assert dock.header.values.text() == "20×30, values 0 to 1"


def test_sliders_and_boxes_agree_and_refuse_a_sigma_of_zero(dock):
    form = dock.header.form
    form.sliders["sigma"].setValue(form.sliders["sigma"].maximum())
    assert dock.settings.sigma == 100
    assert form.controls["sigma"].native.text() == "100"
    form.controls["sigma"].value = 400
    assert dock.settings.sigma == 400
    form.controls["sigma"].native.setValue(0)
    assert dock.settings.sigma > 0
    assert form.sliders["sigma"].value() == 0


def test_the_hover_disc_follows_the_cues_and_an_edge_layer(user, dock, viewer, photo):
    image = viewer.add_image(photo)
    viewer.reset_view()
    edges = np.zeros(photo.shape[:2])
    edges[:, 52] = 1
    dock.header.edges.layer = viewer.add_image(edges)
    dock.image = image
    user.choose(dock.header.cues, "Texture")
    assert dock.settings.cue == "intensity+texture"
    dock.header.form.set(sigma=30)
    user.hover(40, 50)
    expected = sm.image_affinity(photo, 30, 5, "intensity+texture", edges=edges).expected_size()[40, 50]
    assert dock.header.disc.caption.text() == f"{expected:.0f} of 81"


def test_the_disc_of_a_large_image_needs_only_a_tile(dock, viewer, monkeypatch):
    monkeypatch.setattr("segmatch_gui.panels.disc.WHOLE_PIXELS", 1000)
    image = np.random.default_rng(0).random((400, 500)) * np.linspace(0, 1, 500)
    viewer.add_image(image)
    plane, expected, count = disc_at(dock.header.picture(), dock.settings, (399, 130))
    assert expected == pytest.approx(sm.image_affinity(image).expected_size()[399, 130], rel=1e-4)
    assert count == np.isfinite(plane).sum() == 46


def test_an_invalid_entry_is_a_message(user, dock, qtbot):
    box = user.open("Compare").options.controls["ignore"].native
    qtbot.keyClicks(box, "none of them\r")
    QApplication.processEvents()
    assert dock.status.is_error and "ignore" in user.status
