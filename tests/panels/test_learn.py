"""Each lesson, worked by mouse in the real window."""

import threading
from collections import Counter

import numpy as np
import pyqtgraph as pg
import pytest
from qtpy.QtCore import QEvent, QPointF, Qt
from qtpy.QtGui import QMouseEvent
from qtpy.QtWidgets import QApplication

import segmatch_gui as sm
from segmatch_gui.panels.learn import clusters, merging, reach, shifts
from segmatch_gui.panels.learn.tab import LESSONS

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def tab(user):
    return user.open("Learn")


@pytest.fixture
def begin(user, tab):
    def begin(number):
        user.click(tab.buttons[number - 1])
        return tab.slides.lesson

    return begin


def stroke(user, figure, *cells):
    """Press on the first (row, column) of a figure, drag over the others, and let go."""
    kinds = [QEvent.Type.MouseButtonPress, *[QEvent.Type.MouseMove] * len(cells[1:])]
    for kind, (row, column) in zip(
        [*kinds, QEvent.Type.MouseButtonRelease], [*cells, cells[-1]], strict=True
    ):
        place = figure.getViewBox().mapViewToScene(QPointF(column + 0.5, row + 0.5))
        event = QMouseEvent(kind, place, place, LEFT, LEFT, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(figure.viewport(), event)
    user.wait()


def written(figure):
    return [item.toPlainText() for item in figure.getPlotItem().items if isinstance(item, pg.TextItem)]


def entropy(*labelings):
    shares = np.array(list(Counter(zip(*map(np.ravel, labelings), strict=True)).values())) / labelings[0].size
    return -(shares * np.log(shares)).sum()


def plain_smi(a, b):
    return (entropy(a) + entropy(b)) / entropy(a, b) - 1


def test_painting_updates_the_table_and_the_score(user, begin):
    lesson = begin(1)
    assert written(lesson.figures[3]) == ["29", "3", "29", "3"]
    assert f"S = {plain_smi(*lesson.labelings):.2f}" in lesson.reading.text()
    stroke(user, lesson.figures[1], (3, 5), (3, 12))  # a quick stroke that runs off the picture
    user.click("Orange")
    stroke(user, lesson.figures[1], (7, 7), (7, 5))
    assert written(lesson.figures[3]) == ["32", "32"]
    assert "S = 1.00" in lesson.reading.text()
    user.click("Crossed")
    assert written(lesson.figures[3]) == ["4"] * 16
    assert "S = 0.00" in lesson.reading.text()


def test_the_partitions_give_the_known_values_and_follow_clicks(user, begin):
    lesson = begin(2)
    tiles, matrix, bars = lesson.figures
    assert [text[-6:] for text in written(bars)] == ["0.7969", "0.7985", "0.7802", "0.6931"]
    assert written(matrix).count("0.33") == 12
    stroke(user, tiles, (0, 0))  # the one of entropy 0
    assert lesson.answer.values["Exact"] == pytest.approx(0.7969 * 15 / 14, abs=1e-4)
    user.click("Keep one")
    assert list(lesson.answer.values.values()) == pytest.approx([np.log(2)] * 4)
    stroke(user, tiles, (4, 0))
    assert lesson.kept.sum() == 1
    assert "must stay" in lesson.reading.text()


def test_the_disc_follows_the_pixel_sigma_and_d(user, begin):
    lesson, settings = begin(3), user.dock.settings
    fine = lesson.answer.labels.max()
    stroke(user, lesson.figures[0], (30, 30), (2, 60))
    lesson.sigma.set(sigma=60)
    lesson.radius.set(radius=4)
    user.wait()
    grey, (rows, columns) = reach.photograph().astype(float), np.indices((80, 80))
    plain = np.exp(-((grey - grey[2, 60]) ** 2) / (2 * 60**2))
    plain[np.hypot(rows - 2, columns - 60) > 4] = np.nan
    np.testing.assert_allclose(lesson.answer.disc, plain, atol=1e-4)
    assert lesson.answer.labels.max() < fine
    assert user.dock.settings == settings


def test_play_stops_where_no_merge_raises_s(user, begin):
    lesson = begin(4)
    assert "raises S" in lesson.reading.text()
    history, stop, _ = lesson.answer.run
    assert (np.diff(history.scores[: stop + 1]) > 0).all()
    lesson.position.setValue(np.count_nonzero(history.segment_count(stop) < merging.COUNTS) - 3)
    user.click("Play")
    user.wait(lambda: lesson.play.text() == "Play" and user.dock.is_idle())
    assert lesson.answer.step == stop
    assert "stops here" in lesson.reading.text()
    assert "lowers S" in lesson.reading.text()
    user.click("Step")
    assert history.scores[lesson.answer.step] < history.scores[stop]
    user.qtbot.keyClick(lesson.position, Qt.Key.Key_End)
    user.wait()
    assert len(np.unique(lesson.answer.ids)) == 1
    assert history.score == pytest.approx(0, abs=1e-6)


def test_a_cell_of_the_table_shows_its_pair(user, begin):
    lesson = begin(5)
    objects, parts, shaky, *_ = lesson.answer.among.labels
    assert f"S = {entropy(objects) / entropy(parts):.2f}" in lesson.reading.text()  # the slide's formula
    stroke(user, lesson.figures[0], (1, 2))
    stroke(user, lesson.figures[0], (1, -1))  # a name, not a cell
    assert f"S = {plain_smi(parts, shaky):.2f}" in lesson.reading.text()
    assert lesson.figures[1].caption.text() == "A: parts (synthetic)\nB: shaky outlines (synthetic)"


def test_one_pixel_of_shift_costs_intensity_mi_most(user, begin):
    lesson = begin(6)
    lesson.shift.set(shift=1)
    user.wait()
    labels, grey, scores = lesson.answer.labels, shifts.photographs()[0] // 16, lesson.answer.scores
    plain = [plain_smi(array[:, :200], array[:, 1:201]) for array in (labels, grey)]
    assert scores[:, 0] == pytest.approx(1)
    assert scores[:2, 1] == pytest.approx(plain)
    assert scores[1, 1] < 0.5 < 0.8 < scores[0, 1] < scores[2, 1]
    assert f"SMI {plain[0]:.2f}" in written(lesson.figures[2])
    lesson.segments.set(segments=1000)
    user.wait()
    assert lesson.answer.scores[0, -1] > 2 * scores[0, -1]


def test_clusters_are_found_until_they_lie_beyond_d(user, begin):
    lesson = begin(7)
    for shape, count, far in (("Blobs", 3, 400), ("Rings", 2, 80)):
        user.click(shape)
        assert lesson.answer.here.found.max() + 1 == count
        assert sm.smi(lesson.answer.here.found, lesson.answer.here.truth).score == pytest.approx(1)
        lesson.forms["gap"].set(gap=far)
        user.wait()
        here = lesson.answer.here
        assert here.found.max() + 1 > count
        assert here.found_score > here.true_score == pytest.approx(0, abs=1e-6)
        assert "No point sees another cluster" in lesson.reading.text()


def test_the_chart_of_gaps_is_measured_all_the_way_to_the_slider(user, begin):
    lesson = begin(7)
    lesson.forms["gap"].set(gap=152)
    user.wait()
    gaps = lesson.answer.curves[0]
    assert gaps[-1] == 152 and np.diff(gaps).max() <= 5


def viewer_state(viewer):
    layers = [(layer, layer.visible, layer.mode, layer.data.tobytes()) for layer in viewer.layers]
    camera = viewer.scene.camera if hasattr(viewer, "scene") else viewer.camera
    return layers, set(viewer.layers.selection), camera.center, camera.zoom


@pytest.mark.parametrize("theme", ["dark", "light"])
def test_the_whole_course_fits_and_leaves_the_viewer_alone(user, tab, begin, photo, theme):
    user.viewer.add_image(photo, visible=False)
    user.viewer.add_labels(photo[..., 0] // 64).mode = "paint"
    user.viewer.theme = theme
    user.wait()
    before, slides = viewer_state(user.viewer), tab.slides
    assert user.fits()
    begin(1)
    for kind in LESSONS:
        lesson = slides.lesson
        assert type(lesson) is kind
        assert lesson.answer is not None
        assert not lesson.equation.image.isNull()
        assert slides.layout().minimumSize().width() <= slides.width() <= 1366
        assert all(figure.height() > 300 for figure in lesson.figures)
        stroke(user, lesson.figures[0], (1, 1))
        for key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace, Qt.Key.Key_V):  # napari's keys for layers
            user.qtbot.keyClick(slides, key)
        if slides.next.isEnabled():
            user.click(slides.next)
    user.click("Close")
    assert not slides.isVisible()
    assert viewer_state(user.viewer) == before


def test_closing_the_dock_in_mid_lesson_stops_it(user, tab, begin, photo, monkeypatch):
    user.viewer.add_image(photo)
    user.wait()
    before, lesson, working = viewer_state(user.viewer), begin(7), threading.Event()

    def endless(cloud, progress):
        working.set()
        while not threading.Event().wait(0.01):
            progress(0)

    monkeypatch.setattr(clusters, "sweep", endless)
    user.click("Blobs", wait=False)
    user.wait(working.is_set)  # the event loop turns meanwhile
    user.viewer.window.remove_dock_widget(user.dock)
    user.wait()
    assert not tab.slides.isVisible()
    assert lesson.answer.cloud.shape == "Rings"
    assert viewer_state(user.viewer) == before


def test_leaving_a_lesson_pauses_it_and_keeps_its_state(user, tab, begin):
    lesson = begin(4)
    user.click("Play", wait=False)
    user.wait(lambda: lesson.position.value() > 1)
    user.click(tab.slides.previous)
    assert not lesson.timer.isActive()
    user.click(tab.slides.next)
    assert tab.slides.lesson is lesson
    assert lesson.answer.step == merging.PIXELS - merging.COUNTS[lesson.position.value()] > 0


def test_the_merging_lesson_can_be_cancelled_among_its_forced_merges():
    def cancel(share):
        if share > 0:
            raise sm.Cancelled

    with pytest.raises(sm.Cancelled):
        merging.whole_run(cancel)
