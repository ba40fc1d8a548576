"""The window's response times, each beside bare napari's in the same run. It needs a display.

xvfb-run -a -s "-screen 0 1366x768x24" python -m benchmarks.window DATA_FOLDER
"""

import itertools
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

import numpy as np
from qtpy.QtCore import QEventLoop, QTimer
from qtpy.QtWidgets import QApplication, QOpenGLWidget
from skimage.transform import resize

import segmatch_gui as sm
from segmatch_gui.panels.launch import open_window

from .timing import data_folder

SHAPES = [(321, 481), (2048, 2048), (4000, 6000)]
REPEATS = 15
CANCEL_GOAL_SECONDS = 0.2

SHOW_AND_LEAVE = """
from qtpy.QtWidgets import QApplication
for _ in range(5):
    QApplication.processEvents()
import os; os._exit(0)
"""
BARE_START = "import napari, skimage.data; viewer = napari.Viewer(); viewer.add_image(skimage.data.coffee())"
OUR_START = "from segmatch_gui.panels.launch import open_window; dock = open_window()"


class Bench:
    """A real window, and ways to time what is done in it."""

    def __init__(self) -> None:
        self.dock = open_window()
        self.viewer = self.dock.viewer
        self.viewer.window.resize(1366, 768)
        self.frames, self._changed_at = 0, None
        self.dock.window().centralWidget().findChild(QOpenGLWidget).frameSwapped.connect(self._count_frame)
        self.dock.results.changed.connect(self._note_change)
        self._beats: list[float] = []
        self._heart = QTimer()
        self._heart.timeout.connect(lambda: self._beats.append(time.perf_counter()))
        self._heart.start(2)
        self.rest(1)
        self.wait()  # for the kernels to load

    def wait(self, condition: Callable[[], object] | None = None) -> None:
        while not (condition or self.dock.is_idle)():
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    def rest(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        self.wait(lambda: time.perf_counter() > end)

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

    def longest_stall(self, action: Callable[[], object], done: Callable[[], object]) -> float:
        """The longest that the event loop is held between an action and its end."""
        self._beats = [time.perf_counter()]
        action()
        self.wait(done)
        self.rest(0.05)
        return float(np.diff(self._beats).max())

    def _count_frame(self) -> None:
        self.frames += 1

    def _note_change(self) -> None:
        self._changed_at = self.frames


def report(title: str, ours: float, bare: float, goal: float) -> None:
    print(
        f"| {title} | {ours * 1e3:,.0f} ms | {bare * 1e3:,.0f} ms | {ours / bare:.2f}× | {goal:g}× |",
        flush=True,
    )


def bare_refresh(bench: Bench, image: np.ndarray) -> float:
    """Writing into a Labels layer over the image, and drawing it."""
    layer = bench.viewer.add_labels(sm.oversegment(image))

    def refresh() -> None:
        np.add(layer.data, 1, out=layer.data)
        layer.refresh()

    seconds = bench.until_drawn(refresh, by_dock=False)
    bench.viewer.layers.remove(layer)
    return seconds


def time_image(bench: Bench, image: np.ndarray) -> None:
    dock, size = bench.dock, "×".join(map(str, image.shape[:2]))
    bench.viewer.layers.clear()
    bench.viewer.add_image(image)
    bench.viewer.reset_view()
    bare, merge = bare_refresh(bench, image), dock.open_tab("Merge")
    slider, positions = dock.header.form.sliders["sigma"], itertools.cycle(range(90, 120, 3))
    report(
        f"σ slider to preview, {size}", bench.until_drawn(lambda: slider.setValue(next(positions))), bare, 3
    )

    delays = []
    for wait in (0.15, 0.2, 0.25, 0.3):
        slider.setValue(next(positions))
        bench.rest(wait * max(1, image.size / 3e6))
        start = time.perf_counter()
        dock.status.cancel()
        bench.wait()
        delays.append(time.perf_counter() - start)
    print(f"| Cancel, worst of 4, {size} | {max(delays) * 1e3:.0f} ms | | | {CANCEL_GOAL_SECONDS} s |")

    def play() -> None:
        merge.transport.run_button.click()
        bench.wait(lambda: merge.current and merge.current.finished and not merge.timeline.direction)

    report(f"Longest stall in a merging run, {size}", bench.longest_stall(play, dock.is_idle), bare, 2)

    steps = itertools.cycle(merge.timeline.scale.step(np.linspace(0.05, 0.95, 7)))
    for style in ("Filled", "Boundaries", "Mosaic"):
        merge.view.styles.setCurrentText(style)
        bench.wait()
        scrub = bench.until_drawn(lambda: merge.timeline.seek(next(steps)))
        report(f"Scrubbing, {style.lower()}, {size}", scrub, bare, 3)
    stall = bench.longest_stall(lambda: merge.timeline.seek(next(steps)), dock.is_idle)
    report(f"Longest stall once the hand rests, {size}", stall, bare, 2)
    camera = bench.viewer.scene.camera
    camera.zoom = 4
    bench.wait()
    report(
        f"Scrubbing at 4× zoom, {size}", bench.until_drawn(lambda: merge.timeline.seek(next(steps))), bare, 3
    )
    bench.viewer.reset_view()

    segment = dock.open_tab("Segment")
    segment.segment()
    bench.wait()
    positions = itertools.cycle(range(61, 160, 14))
    detail = segment.detail.sliders["detail"]
    report(
        f"Detail slider to result, {size}",
        bench.until_drawn(lambda: detail.setValue(next(positions))),
        bare,
        3,
    )
    bench.wait()


def start_time(code: str) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", code + SHOW_AND_LEAVE], check=True)
    return time.perf_counter() - start


def main() -> None:
    photos = sorted((data_folder() / "BSDS500").rglob("val/*.jpg"))
    photo = next(image for image in map(sm.read_image, photos) if image.shape[:2] == SHAPES[0])
    print("| In the window | SegMatch | bare napari | ratio | at most |\n| --- | --- | --- | --- | --- |")
    starts = np.median([[start_time(code) for code in (OUR_START, BARE_START)] for _ in range(4)][1:], axis=0)
    report("Start, with a sample on screen", *starts, 1.3)
    bench = Bench()
    for shape in SHAPES:
        time_image(bench, resize(photo, shape, order=1, preserve_range=True).astype(np.uint8))
    bench.viewer.close()


if __name__ == "__main__":
    main()
