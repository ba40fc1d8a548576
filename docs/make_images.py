"""Make docs/images/window.png and merging.gif from the real window.

xvfb-run -a -s "-screen 0 1366x768x24" python docs/make_images.py
"""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from napari.settings import get_settings
from PIL import Image
from qtpy.QtWidgets import QApplication

from segmatch_gui.panels.dock import Dock
from segmatch_gui.panels.launch import open_window

FOLDER = Path(__file__).parent / "images"
FRAMES, FRAME_MS, LAST_FRAME_MS = 28, 160, 1800
GIF_WIDTH, GIF_COLOURS = 840, 96


def wait(condition: Callable[[], object]) -> None:
    """Run the event loop until `condition` has held for a moment."""
    since = time.monotonic()
    while time.monotonic() - since < 0.3:
        QApplication.processEvents()
        time.sleep(0.005)
        since = since if condition() else time.monotonic()


def screenshot(dock: Dock) -> Image.Image:
    wait(dock.is_idle)
    return Image.fromarray(dock.viewer.window.screenshot(canvas_only=False, flash=False)).convert("RGB")


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    get_settings(path=None)  # napari's defaults, whoever runs this
    dock = open_window()
    window = dock.window()
    window.setGeometry(0, 0, 1366, 768)
    wait(dock.is_idle)
    dock.viewer.reset_view()
    merge = dock.open_tab("Merge")
    dock.header.form.set(sigma=18, cue="lab")
    dock.header.hover((121, 290))
    wait(dock.is_idle)

    history, timeline = merge.current.history, merge.timeline
    canvas = window.centralWidget().geometry()
    frames = []
    for step in timeline.scale.pace.step(np.linspace(0, 1, FRAMES)):
        timeline.seek(step, lit=False)
        frame = screenshot(dock).crop((canvas.left() + 14, 24, window.width(), 620))
        frames.append(frame.resize((GIF_WIDTH, GIF_WIDTH * frame.height // frame.width), Image.LANCZOS))
    # With one palette, what does not change between frames is stored only once.
    palette = Image.fromarray(np.vstack([frames[0], frames[-1]])).quantize(GIF_COLOURS, kmeans=2)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [FRAME_MS] * (FRAMES - 1) + [LAST_FRAME_MS]
    first.save(FOLDER / "merging.gif", save_all=True, append_images=rest, duration=durations, loop=0)

    late = int(timeline.scale.step(0.5))
    timeline.seek(late + int(history.sizes[late:, 1].argmax()) + 1)
    screenshot(dock).save(FOLDER / "window.png", optimize=True)
    dock.viewer.close()


if __name__ == "__main__":
    main()
