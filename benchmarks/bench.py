"""A real window, and ways to time what is done in it."""

import statistics
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from qtpy.QtCore import QEvent, QEventLoop, QTimer
from qtpy.QtWidgets import QApplication, QOpenGLWidget

import segmatch_gui as sm
from segmatch_gui.panels.launch import open_window

REPEATS = 15


class Stalls(NamedTuple):
    """The longest that the event loop was held: apart from making and adding layers, and for that."""

    working: float
    adding: float


class Bench:
    def __init__(self) -> None:
        self.dock = open_window()
        self.viewer = self.dock.viewer
        self.viewer.window.resize(1366, 768)
        self.frames, self._changed_at = 0, None
        self.dock.window().centralWidget().findChild(QOpenGLWidget).frameSwapped.connect(self._count_frame)
        self.dock.results.changed.connect(self._note_change)
        self.viewer.layers.events.inserted.connect(self._note_adding)
        self._beats: list[tuple[float, bool]] = []
        self._is_adding, self._added_at, self._waiting = False, -1, 0
        self._heart = QTimer()
        self._heart.timeout.connect(self._beat)
        self._heart.start(2)
        self.rest(1)
        self.wait()  # for the kernels to load

    def wait(self, condition: Callable[[], object] | None = None) -> None:
        while not (condition or self.dock.is_idle)():
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)  # as a running event loop does

    def rest(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        self.wait(lambda: time.perf_counter() > end)

    def show_only(self, image: np.ndarray) -> None:
        self.dock.open_tab("Merge")
        self.viewer.layers.clear()
        self.viewer.add_image(image, name="photo")
        self.viewer.reset_view()
        self.rest(0.3)

    def until_drawn(self, action: Callable[[], object], by_dock: bool = True) -> float:
        """The median time from an action to the first frame on screen that shows its outcome."""
        times = []
        for _ in range(REPEATS + 1):
            self.rest(0.05)
            self._changed_at, start = None if by_dock else self.frames, time.perf_counter()
            action()
            self.wait(lambda: self._changed_at is not None and self.frames > self._changed_at)
            times.append(time.perf_counter() - start)
        return statistics.median(times[1:])

    def stalls(self, action: Callable[[], object]) -> Stalls:
        """From an action until the dock is idle."""
        self._beats = [(time.perf_counter(), False)]
        action()
        self.wait()
        self.rest(0.05)
        times, is_adding = map(np.array, zip(*self._beats, strict=True))
        gaps = np.diff(times)
        return Stalls(*(gaps[is_adding[1:] == kind].max(initial=0) for kind in (False, True)))

    def bare_labels(self, image: np.ndarray) -> Stalls:
        """napari's own times to draw a Labels layer over the image: after a write, and when it is added."""
        labels, adding = sm.oversegment(image), []
        for _ in range(3):
            adding.append(self.stalls(lambda: self.viewer.add_labels(labels, name="bare")).adding)
            layer = self.viewer.layers.pop()
        self.viewer.add_layer(layer)

        def refresh() -> None:
            np.add(layer.data, 1, out=layer.data)
            layer.refresh()

        seconds = self.until_drawn(refresh, by_dock=False)
        self.viewer.layers.remove(layer)
        return Stalls(seconds, statistics.median(adding))

    def _beat(self) -> None:
        before, self._waiting = self._waiting, len(self.dock.results.arrivals)
        self._beats.append((time.perf_counter(), self._is_adding or self._waiting > before))
        self._is_adding = self.frames == self._added_at  # a new layer's first frame belongs to its adding

    def _count_frame(self) -> None:
        self.frames += 1

    def _note_change(self) -> None:
        self._changed_at = self.frames

    def _note_adding(self) -> None:
        self._is_adding, self._added_at = True, self.frames
