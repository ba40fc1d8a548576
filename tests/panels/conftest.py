"""A real napari window with the dock in it, and a user to work it."""

import gc
import logging
from contextlib import suppress

import napari
import numpy as np
import pytest
from napari.settings import get_settings
from qtpy.QtCore import QEvent, QPoint, QPointF, Qt
from qtpy.QtGui import QMouseEvent
from qtpy.QtWidgets import QAbstractButton, QApplication, QScrollArea
from skimage import data as samples

from segmatch_gui.panels import dialogs
from segmatch_gui.panels.dock import Dock
from segmatch_gui.panels.selection import select_only

PATIENCE_MS = 180_000  # a first run compiles kernels


@pytest.fixture(scope="session")
def _window(qapp):
    """One viewer serves all tests, since making one takes seconds."""
    with suppress(Exception):  # napari refuses if an earlier test has loaded its settings
        get_settings(path=None)  # the developer's own window size and theme are neither used nor changed
    viewer = napari.Viewer()
    viewer.window.resize(1366, 768)
    gc.freeze()  # napari collects garbage at each removal of a layer
    yield viewer
    gc.unfreeze()
    viewer.close()


@pytest.fixture
def viewer(_window):
    yield _window
    _window.layers.clear()
    _window.dims.ndisplay = 2
    if _window.theme != "dark":
        _window.theme = "dark"


@pytest.fixture
def dock(viewer, qtbot, caplog):
    dock = Dock(viewer, warm=False)
    holder = viewer.window.add_dock_widget(dock, name="SegMatch", add_vertical_stretch=False)
    holder.show()
    yield dock
    if dock.parent() is not None:
        viewer.window.remove_dock_widget(dock)
    qtbot.waitUntil(dock.is_idle, timeout=PATIENCE_MS)
    dock.deleteLater()
    faults = [r for r in caplog.get_records("call") if r.levelno >= logging.ERROR and "segmatch" in r.name]
    assert not faults, "a job failed with an unexpected error"


@pytest.fixture
def photo():
    """A small colour photograph, 75×113."""
    return np.ascontiguousarray(samples.chelsea()[::4, ::4])


@pytest.fixture
def same_segments():
    """Whether two labelings are one partition, whatever their numbers."""

    def same(a, b):
        pairs = np.unique([np.ravel(a), np.ravel(b)], axis=1)
        return np.shape(a) == np.shape(b) and pairs.shape[1] == len(np.unique(a)) == len(np.unique(b))

    return same


class User:
    """Works the window with real mouse and key events."""

    def __init__(self, dock, qtbot, monkeypatch):
        self.dock, self.viewer, self.qtbot, self._monkeypatch = dock, dock.viewer, qtbot, monkeypatch

    @property
    def status(self):
        return self.dock.status.message

    def wait(self, condition=None):
        """Wait for `condition` or, by default, until the dock has nothing left to do."""
        QApplication.processEvents()
        self.qtbot.waitUntil(lambda: bool((condition or self.dock.is_idle)()), timeout=PATIENCE_MS)

    def open(self, title):
        tab = self.dock.open_tab(title)
        self.wait()
        return tab

    def click(self, button, wait=True):
        """Click a button or check box, given as a widget or by its text."""
        if isinstance(button, str):
            buttons = self.dock.findChildren(QAbstractButton)
            (button,) = [b for b in buttons if b.isVisible() and b.text().lstrip("▸▾ ") == button]
        assert button.isVisible() and button.isEnabled(), f"{button.text()}: {button.toolTip()}"
        self.qtbot.mouseClick(button, Qt.MouseButton.LeftButton, pos=QPoint(8, button.height() // 2))
        if wait:
            self.wait()

    def choose(self, menu_button, entry):
        """Pick an entry of a `MenuButton`."""
        assert menu_button.isEnabled(), menu_button.toolTip()
        menu_button.entries[entry].trigger()
        self.wait()

    def answer(self, path):
        """Have file dialogs answer `path` from now on; None cancels them."""
        self._monkeypatch.setattr(dialogs, "ask", lambda dialog: path)

    def point_at(self, position):
        """The canvas widget, and the place on it of a 2D world position."""
        canvas = self.viewer.window._qt_viewer.canvas.native
        camera = self.viewer.scene.camera
        y, x = (np.array(position[-2:]) - camera.center[-2:]) * camera.zoom
        return canvas, QPoint(round(x + canvas.width() / 2), round(y + canvas.height() / 2))

    def click_canvas(self, *position):
        canvas, point = self.point_at(position)
        self.qtbot.mouseClick(canvas, Qt.MouseButton.LeftButton, pos=point)
        self.wait()

    def hover(self, *position):
        canvas, point = self.point_at(position)
        none = Qt.MouseButton.NoButton
        place = QPointF(point)
        move = QMouseEvent(QEvent.Type.MouseMove, place, place, none, none, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(canvas, move)
        self.qtbot.wait(30)  # napari throttles mouse moves
        self.wait()

    def select(self, *layers):
        select_only(self.viewer, layers)
        self.wait()

    def copied(self, button, entry="As Python"):
        """The text that a `CopyButton` puts on the clipboard."""
        QApplication.clipboard().clear()
        self.choose(button, entry)
        return QApplication.clipboard().text()

    def run_copied(self, button):
        """The variables after running the copied Python as in napari's console."""
        variables = {"viewer": self.viewer}
        exec(self.copied(button), variables)
        return variables

    def fits(self):
        """Whether the window is still 1366×768 at most, and the tab needs no sideways scrolling."""
        page = self.dock.pages.currentWidget()
        assert isinstance(page, QScrollArea)
        least = self.dock.window().minimumSizeHint()
        return least.width() <= 1366 and least.height() <= 768 and page.horizontalScrollBar().maximum() == 0

    def screenshot(self, path):
        self.qtbot.wait(100)
        self.viewer.window.screenshot(str(path), canvas_only=False, flash=False)


@pytest.fixture
def user(dock, qtbot, monkeypatch):
    return User(dock, qtbot, monkeypatch)
