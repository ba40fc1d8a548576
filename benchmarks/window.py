"""How soon the window answers a slider, beside bare napari in the same run. It needs a display.

xvfb-run -a -s "-screen 0 1366x768x24" python -m benchmarks.window DATA_FOLDER
"""

import itertools
import subprocess
import sys
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
from qtpy.QtWidgets import QSlider

from .bench import Bench
from .goals import Goal, note
from .jobs import detecting
from .pictures import KINDS, SHAPES, photograph, picture
from .timing import data_folder, one_run

SHOW_AND_LEAVE = """
from qtpy.QtWidgets import QApplication
for _ in range(5):
    QApplication.processEvents()
import os; os._exit(0)
"""
BARE_START = "import napari, skimage.data; viewer = napari.Viewer(); viewer.add_image(skimage.data.coffee())"
OUR_START = "from segmatch_gui.panels.launch import open_window; dock = open_window()"


def report(title: str, ours: float, bare: float, goal: Goal) -> None:
    ratio = note(goal, ours / bare, title)
    print(f"| {title} | {ours * 1e3:,.0f} ms | {bare * 1e3:,.0f} ms | {ratio:.2f}× |", flush=True)


def time_image(bench: Bench, image: np.ndarray, kind: str) -> None:
    bench.show_only(image)
    dock, bare = bench.dock, bench.bare_labels(image).working

    def time_slider(
        title: str, move: Callable[[int], object], positions: Iterable[int], waits: bool = True
    ) -> None:
        turns = itertools.cycle(positions)
        seconds = bench.until_drawn(lambda: move(next(turns)))
        report("{}, {}×{}, {}".format(title, *image.shape[:2], kind), seconds, bare, Goal.SLIDER)
        bench.wait(lambda: not waits or dock.is_idle())

    merge = dock.open_tab("Merge")
    for radius in (15, 2, 5):
        dock.header.form.set(radius=radius)
        move = dock.header.form.sliders["sigma"].setValue
        time_slider(f"σ to its preview at D = {radius}", move, range(90, 120, 3), waits=radius == 5)
    steps = merge.timeline.scale.step(np.linspace(0.05, 0.95, 7))
    for style in ("Filled", "Boundaries", "Mosaic"):
        merge.view.styles.setCurrentText(style)
        bench.wait()
        time_slider(f"Scrubbing, {style.lower()}", merge.timeline.seek, steps)
    bench.viewer.scene.camera.zoom = 4
    bench.wait()
    time_slider("Scrubbing at 4× zoom", merge.timeline.seek, steps)
    bench.viewer.reset_view()

    segment = dock.open_tab("Segment")
    segment.segment()
    bench.wait()
    time_slider("Detail to its result", segment.detail.sliders["detail"].setValue, range(61, 160, 14))

    detecting(bench)()
    bench.wait()
    threshold = dock.tab("Detect").found.slider
    if kind != "flat":  # where all boxes score the same
        time_slider("Threshold to its boxes", threshold.setValue, (threshold.minimum(), threshold.maximum()))


def time_lessons(bench: Bench, photo: np.ndarray) -> None:
    """Lessons have no layer, so their stalls are set against a refresh of the photograph."""
    bench.show_only(photo)
    bare, tab = bench.bare_labels(photo).working, bench.dock.open_tab("Learn")
    for button in tab.buttons:
        button.click()
        bench.wait()
        bench.rest(0.3)
        stalls = [
            bench.stalls(partial(slider.setValue, position)).working
            for slider in tab.slides.lesson.findChildren(QSlider)
            for position in np.linspace(slider.minimum(), slider.maximum(), 7, dtype=int).tolist()
        ]
        if stalls:
            report(
                f"Longest stall of the sliders in “{tab.slides.lesson.title}”", max(stalls), bare, Goal.STALL
            )


def start_time(code: str) -> float:
    return one_run(partial(subprocess.run, [sys.executable, "-c", code + SHOW_AND_LEAVE], check=True))


def main() -> None:
    photo = photograph(data_folder())
    print("| In the window | SegMatch | bare napari | ratio |")
    starts = np.median([[start_time(code) for code in (OUR_START, BARE_START)] for _ in range(4)][1:], axis=0)
    report("Start, with a sample on screen", *starts, Goal.START)
    bench = Bench()
    for kind, shape in itertools.product(KINDS, SHAPES):
        time_image(bench, picture(kind, shape, photo), kind)
    time_lessons(bench, photo)
    bench.viewer.close()


if __name__ == "__main__":
    main()
