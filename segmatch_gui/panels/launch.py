"""Open the window."""

import gc
from collections.abc import Sequence
from pathlib import Path

import napari
import numpy as np
from qtpy.QtCore import QSize

from ..io import list_images, read_layers, reading
from ..io.files import CONTENT_SUFFIXES
from ..io.samples import sample_layers
from .dock import Dock
from .jobs import EXPECTED_ERRORS, describe
from .opening import layer_of

SAMPLE = "coffee"
LEAST_SIZE = QSize(1366, 768)
MOST_FROZEN_PIXELS = 2**21


def open_files(dock: Dock, paths: Sequence[str | Path]) -> None:
    """Add the layers of each file and folder, or else a sample. A bad file does not stop the rest."""
    layers, problems = [] if paths else list(map(layer_of, sample_layers(SAMPLE))), []
    for path in paths:
        try:
            files = list_images(path, CONTENT_SUFFIXES)
        except EXPECTED_ERRORS as error:
            problems.append(describe(error))
            continue
        for file in files:
            try:
                found = read_layers(file)
                with reading(file):
                    layers += list(map(layer_of, found))
            except EXPECTED_ERRORS as error:
                problems.append(describe(error))
    for layer in layers:
        dock.viewer.add_layer(layer)
    dock.viewer.reset_view()
    dock.pages.setCurrentIndex(dock.titles.index("Merge"))
    if problems:
        dock.complain(" ".join(problems))


def open_window(paths: Sequence[str | Path] = ()) -> Dock:
    """A napari viewer with the dock in it, ready to merge."""
    viewer = napari.Viewer(title="SegMatch", show=False)
    dock = Dock(viewer)
    viewer.window.add_dock_widget(dock, name="SegMatch", area="right", add_vertical_stretch=False)
    viewer.show()
    window = dock.window()
    if window is not None and (screen := window.screen()) is not None:
        window.resize(window.size().expandedTo(LEAST_SIZE).boundedTo(screen.availableSize()))
    gc.freeze()  # or each full collection, as on removing a layer, stalls the window to walk all of napari
    dock.warmed.connect(lambda: freeze_if_small(viewer))
    open_files(dock, paths)
    return dock


def freeze_if_small(viewer: napari.Viewer) -> None:
    """numba leaves many objects too. Layers that freeze with them are never freed, so they must be small."""
    sizes = (np.nanprod(np.ptp(layer.extent.data, axis=0) + 1) for layer in viewer.layers)
    if sum(sizes) <= MOST_FROZEN_PIXELS:
        gc.freeze()


def launch(paths: Sequence[str | Path] = ()) -> None:
    """Open the window, and return when the user closes it."""
    dock = open_window(paths)
    napari.run()
    del dock
