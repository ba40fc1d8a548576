"""How soon the window answers a slider, beside bare napari in the same run. It needs a display.

xvfb-run -a -s "-screen 0 1366x768x24" python -m benchmarks.window DATA_FOLDER
"""

import itertools
import subprocess
import sys
import time
from collections.abc import Callable, Iterable

import numpy as np

from .bench import Bench
from .pictures import SHAPES, photograph, tiled
from .timing import data_folder

SHOW_AND_LEAVE = """
from qtpy.QtWidgets import QApplication
for _ in range(5):
    QApplication.processEvents()
import os; os._exit(0)
"""
BARE_START = "import napari, skimage.data; viewer = napari.Viewer(); viewer.add_image(skimage.data.coffee())"
OUR_START = "from segmatch_gui.panels.launch import open_window; dock = open_window()"


def report(title: str, ours: float, bare: float, goal: float) -> None:
    print(
        f"| {title} | {ours * 1e3:,.0f} ms | {bare * 1e3:,.0f} ms | {ours / bare:.2f}× | {goal:g}× |",
        flush=True,
    )


def time_image(bench: Bench, image: np.ndarray) -> None:
    bench.show_only(image)
    dock, bare = bench.dock, bench.bare_labels(image).working

    def time_slider(title: str, move: Callable[[int], object], positions: Iterable[int]) -> None:
        turns = itertools.cycle(positions)
        seconds = bench.until_drawn(lambda: move(next(turns)))
        report("{}, {}×{}".format(title, *image.shape), seconds, bare, 3)
        bench.wait()

    merge = dock.open_tab("Merge")
    time_slider("σ to its preview", dock.header.form.sliders["sigma"].setValue, range(90, 120, 3))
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


def start_time(code: str) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", code + SHOW_AND_LEAVE], check=True)
    return time.perf_counter() - start


def main() -> None:
    photo = photograph(data_folder())
    print("| In the window | SegMatch | bare napari | ratio | at most |\n| --- | --- | --- | --- | --- |")
    starts = np.median([[start_time(code) for code in (OUR_START, BARE_START)] for _ in range(4)][1:], axis=0)
    report("Start, with a sample on screen", *starts, 1.3)
    bench = Bench()
    for shape in SHAPES:
        time_image(bench, tiled(photo, shape))
    bench.viewer.close()


if __name__ == "__main__":
    main()
