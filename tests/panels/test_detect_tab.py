import numpy as np
import pytest
from napari.utils.color import ColorArray
from PIL import Image
from qtpy.QtCore import QEvent, QPointF, Qt
from qtpy.QtGui import QMouseEvent
from qtpy.QtWidgets import QApplication
from skimage import data as samples

from segmatch_gui.panels import dialogs
from segmatch_gui.panels.plots import GREEN, ORANGE

COINS = samples.coins()[::2, ::2].copy()


def rectangle(top, left, height, width):
    return np.array([[top, left], [top + height, left + width]]) - 0.5


def strokes_in(viewer, *colours):
    layer = viewer.layers["coins detections"]
    is_inked = np.isclose(layer.edge_color[:, None], ColorArray(list(colours))).all(axis=2).any(axis=1)
    return layer.data[is_inked & layer.data[:, 1].any(axis=1)]


def drawn_boxes(viewer, *colours):
    """Top, left, height and width, from the middles of each four sides."""
    strokes = strokes_in(viewer, *colours)
    middles = (strokes[:, 0] + strokes[:, 1] / 2).reshape(-1, 4, 2)
    return np.hstack([middles.min(axis=1) + 0.5, np.ptp(middles, axis=1)])


@pytest.fixture
def tab(viewer, user):
    viewer.add_image(COINS, name="coins")
    tab = user.open("Detect")
    user.click("Draw a box")
    viewer.layers["coins exemplars"].add_rectangles(rectangle(48, 63, 28, 28))
    viewer.layers["coins exemplars"].mode = "pan_zoom"
    user.wait()
    return tab


def test_one_box_finds_the_coins_and_the_threshold_is_live(tab, viewer, user):
    np.testing.assert_allclose(tab.found.boxes[0, :4], (48, 63, 28, 28), atol=1)
    assert viewer.layers["coins similarity"].data.shape == COINS.shape and user.fits()
    assert len(tab.found.boxes) > 5
    np.testing.assert_allclose(drawn_boxes(viewer, GREEN, ORANGE), tab.found.boxes[:, :4], atol=1e-3)
    tab.found.ranking.setCurrentIndex(2)
    np.testing.assert_allclose(drawn_boxes(viewer, ORANGE), tab.found.boxes[2:3, :4], atol=1e-3)
    tab.found.slider.setValue(tab.found.slider.maximum())
    np.testing.assert_allclose(drawn_boxes(viewer, GREEN, ORANGE), tab.found.boxes[:1, :4], atol=1e-3)
    assert len(strokes_in(viewer, "white")) == 1  # the digit 1


def test_the_result_follows_the_box_and_other_images(tab, viewer, user):
    viewer.layers["coins exemplars"].data = [rectangle(80, 8, 30, 30)]
    user.wait()
    np.testing.assert_allclose(tab.found.boxes[0, :4], (80, 8, 30, 30), atol=1)
    viewer.add_image(COINS[20:], name="lower", scale=(2, 2))
    user.wait()
    np.testing.assert_allclose(tab.found.boxes[0, :2], (60, 8), atol=1)


def test_the_lines_widen_with_the_image(tab, viewer, user):
    before = viewer.layers["coins detections"].edge_width
    viewer.layers["coins"].data = np.tile(COINS, (2, 2))
    user.wait()
    assert viewer.layers["coins detections"].edge_width == pytest.approx(2 * before)


def test_the_lines_stay_a_screen_pixel_wide_when_zoomed_out(tab, viewer, user):
    for zoom in (0.2, 0.9):
        viewer.scene.camera.zoom = zoom
        user.wait()
        assert 1 <= viewer.layers["coins detections"].edge_width * zoom < 2
        np.testing.assert_allclose(drawn_boxes(viewer, GREEN, ORANGE), tab.found.boxes[:, :4], atol=1e-3)


def drag(user, start, stop):
    (canvas, first), (_, last) = user.point_at(start), user.point_at(stop)
    left, plain = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    user.qtbot.mousePress(canvas, left, pos=first)
    for share in (0, 0.5, 1):
        point = QPointF(first + (last - first) * float(share))
        QApplication.sendEvent(
            canvas, QMouseEvent(QEvent.Type.MouseMove, point, point, Qt.MouseButton.NoButton, left, plain)
        )
        user.qtbot.wait(50)
    user.wait()
    return lambda: (user.qtbot.mouseRelease(canvas, left, pos=last), user.wait())


def test_a_box_is_followed_while_it_is_dragged(viewer, user):
    viewer.add_image(COINS, name="coins")
    tab = user.open("Detect")
    user.click("Draw a box")
    drag(user, (48, 63), (76, 91))()
    release = drag(user, (62, 77), (62, 51))
    np.testing.assert_allclose(tab.found.boxes[0, :2], (48, 37), atol=2)
    release()
    user.click_canvas(*(tab.found.boxes[2, :2] + 14))
    assert tab.found.ranking.currentIndex() == 2 and viewer.layers["coins exemplars"].nshapes == 1


def test_a_clicked_detection_can_be_marked_wrong(tab, user):
    box = tab.found.boxes[3]
    user.click_canvas(*(box[:2] + box[2:4] / 2))
    assert tab.found.ranking.currentIndex() == 3 and not tab.found.match.pictures[2].pixmap().isNull()
    user.click("Wrong")
    assert tab.detector.parameters.classifier == "svm"
    assert np.abs(tab.found.boxes[:, :2] - box[:2]).max(axis=1).min() > 5


def test_a_saved_detector_reopens_and_its_copied_code_runs(tab, viewer, user, tmp_path):
    boxes = tab.found.boxes
    user.answer(tmp_path / "coin.detector")
    user.choose(tab.files, "Save detector…")
    user.click("Clear")
    assert "coins detections" not in viewer.layers
    user.choose(tab.files, "Open detector…")
    user.choose(tab.copy, "As Python")
    names = {"viewer": viewer}
    exec(QApplication.clipboard().text(), names)
    np.testing.assert_allclose(names["boxes"], boxes)


def test_boosting_from_folders_with_its_gallery_and_curve(viewer, user, tmp_path, monkeypatch):
    places = {"Of the object…": [(48, 63), (48, 37), (48, 88)], "Of the background…": [(30, 50), (65, 20)]}
    viewer.add_image(COINS, name="coins")
    tab = user.open("Detect")
    for number, (entry, corners) in enumerate(places.items()):
        (folder := tmp_path / str(number)).mkdir()
        for top, left in corners:
            Image.fromarray(COINS[top : top + 28, left : left + 28]).save(folder / f"{left}.png")
        user.answer(folder)
        user.choose(tab.sources.patches, entry)
    tab.form.set(measure="bayesian", classifier="boost")
    user.click("Exemplars")
    assert tab.gallery.count() == len(tab.detector.classifier.thresholds) > 0
    Image.fromarray(COINS[40:84, 55:99]).save(tmp_path / "scene.png")
    (tmp_path / "true.csv").write_text("image,top,left,height,width\nscene.png,8,8,28,28\n")
    monkeypatch.setattr(dialogs, "ask_to_open", lambda *_: tmp_path / "true.csv")
    user.answer(tmp_path)
    user.click("Against true boxes")
    user.click("Score…")
    assert "100.0% at equal error" in tab.curves.text.text()


def test_a_box_larger_than_the_image_and_a_deleted_image(tab, viewer, user):
    viewer.add_image(COINS[:20, :20], name="small")
    user.wait()
    assert "larger than the image" in user.status and tab.found.answer is None
    viewer.layers.remove("small")
    viewer.layers.remove("coins")
    user.wait()
    assert tab.found.answer is None and not tab.sources.drawings


def test_saved_work_keeps_the_exemplars(tab, viewer, user, tmp_path):
    user.click("Right")
    boxes = tab.found.boxes
    user.answer(tmp_path / "coins.segmatch")
    user.click("Save work")
    viewer.layers.clear()
    user.click("Clear")
    viewer.open(tmp_path / "coins.segmatch", plugin="segmatch-gui")
    user.wait()
    np.testing.assert_array_equal(tab.found.boxes, boxes)
    assert len(tab.recipe.boxes) == 2 and len(viewer.layers) == 4


def test_the_segmenters_are_ranked(tab, user, tmp_path, monkeypatch):
    Image.fromarray(COINS[48:76, 63:91]).save(tmp_path / "coin.png")
    (tmp_path / "true.csv").write_text("top,left,height,width\n0,0,28,28\n")
    monkeypatch.setattr(dialogs, "ask_to_open", lambda *_: tmp_path / "true.csv")
    user.answer(tmp_path)
    tab.search_form.set(overhang=0)
    user.click("Against true boxes")
    user.click("Rank segmenters…")
    assert tab.curves.text.text().count("100.0% at equal error") == 7


def in_view(viewer):
    return {layer.name for layer in viewer.layers if layer.visible}


def test_another_image_keeps_the_threshold_and_shows_only_its_own_marks(tab, viewer, user):
    before, threshold = in_view(viewer), tab.found.threshold
    viewer.add_image(samples.brick()[:150, :190], name="wall")
    user.wait()
    assert tab.found.threshold == threshold and not len(tab.found.boxes)
    assert in_view(viewer) == {"coins", "wall", "wall similarity"}
    tab.dock.image = viewer.layers["coins"]
    user.wait()
    assert in_view(viewer) - {"wall"} == before


def test_other_tabs_get_the_picture_and_the_clicks(tab, viewer, user):
    user.click("Draw a box")
    before, describe = in_view(viewer), user.open("Describe")
    assert in_view(viewer) & before == {"coins"}
    row = describe.study.row
    user.click_canvas(20, 20)
    assert describe.study.row != row
    user.open("Detect")
    assert in_view(viewer) == before


def test_an_opened_detector_cannot_be_lost_to_a_mark(tab, user, tmp_path):
    user.answer(tmp_path / "coin.detector")
    user.choose(tab.files, "Save detector…")
    user.choose(tab.files, "Open detector…")
    assert len(tab.found.boxes) and not tab.found.right.isEnabled() and not tab.found.wrong.isEnabled()


def test_a_mark_can_be_taken_back(tab, user):
    boxes = tab.found.boxes
    user.click("Wrong")
    assert tab.detector.parameters.classifier == "svm"
    user.click("Undo")
    np.testing.assert_array_equal(tab.found.boxes, boxes)


def test_taking_back_a_mark_brings_back_the_threshold_that_was_set(tab, user):
    tab.found.slider.setValue(700)
    threshold = tab.found.threshold
    user.click("Wrong")
    assert tab.found.threshold != threshold
    user.click("Undo")
    assert tab.found.threshold == threshold


def test_marks_on_an_image_of_another_type_are_learnt_until_it_is_deleted(tab, viewer, user):
    viewer.add_image(COINS / 255, name="fractions")
    user.wait()
    user.click("Right")
    drawn, marked = tab.detector.classifier.exemplars
    assert marked.mean() == pytest.approx(drawn.mean(), abs=5)
    viewer.layers.remove("fractions")
    user.wait()
    assert len(tab.detector.classifier.exemplars) == 1
