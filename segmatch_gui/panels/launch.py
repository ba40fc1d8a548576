"""Open the window."""

from collections.abc import Sequence
from pathlib import Path

import napari

from .dock import Dock


def open_window(paths: Sequence[str | Path] = ()) -> Dock:
    """A napari viewer with the dock, showing `paths` or, if there are none, a sample."""
    viewer = napari.Viewer(title="SegMatch")
    dock = Dock(viewer)
    viewer.window.add_dock_widget(dock, name="SegMatch", area="right", add_vertical_stretch=False)
    for path in paths:
        viewer.open(path)
    return dock


def launch(paths: Sequence[str | Path] = ()) -> None:
    """Open the window, and return when the user closes it."""
    dock = open_window(paths)
    napari.run()
    dock.jobs.cancel_where(lambda _: True)
