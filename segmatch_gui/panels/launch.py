"""Open the window."""

import gc
from collections.abc import Sequence
from pathlib import Path

import napari
from napari.layers import Layer
from qtpy.QtCore import QSize

from ..io import read_layers
from ..io.samples import sample_layers
from .dock import Dock
from .jobs import EXPECTED_ERRORS, describe

SAMPLE = "coffee"
LEAST_SIZE = QSize(1366, 768)


def open_files(dock: Dock, paths: Sequence[str | Path]) -> None:
    """Add the layers of each file or, if there are none, a sample. A bad file does not stop the rest."""
    layers, problems = [] if paths else sample_layers(SAMPLE), []
    for path in paths:
        try:
            layers += read_layers(path)
        except EXPECTED_ERRORS as error:
            problems.append(describe(error))
    for layer_data in layers:
        _add_layer(dock.viewer, Layer.create(*layer_data))
    dock.viewer.reset_view()
    dock.pages.setCurrentIndex(dock.titles.index("Merge"))
    if problems:
        dock.complain(" ".join(problems))


def _add_layer(viewer: napari.Viewer, layer: Layer) -> None:
    # napari fails to add a hidden RGB image to its 3D view, though it can switch to that view with one.
    shown = viewer.dims.ndisplay
    if not layer.visible:
        viewer.dims.ndisplay = 2
    viewer.add_layer(layer)
    viewer.dims.ndisplay = shown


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
    open_files(dock, paths)
    return dock


def launch(paths: Sequence[str | Path] = ()) -> None:
    """Open the window, and return when the user closes it."""
    dock = open_window(paths)
    napari.run()
    del dock
