"""The row of buttons that gathers exemplars: drawn boxes, marked detections and folders."""

from pathlib import Path
from typing import Any

from napari.layers import Layer, Shapes
from qtpy.compat import isalive
from qtpy.QtCore import QObject, QTimer, Signal
from qtpy.QtWidgets import QSizePolicy

from ...detect import DetectorParameters
from ...detect.patches import LEAST_SIDE
from .. import dialogs
from ..pixels import Pixels
from ..selection import select_only
from ..tab import Tab
from ..units import world_points
from ..widgets import Button, MenuButton, row
from .examples import Box, Recipe, place_of


class Sources(QObject):
    """Each image has its own layer of drawn boxes, which stay exemplars when another image is chosen."""

    changed = Signal()

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        self._tab = tab
        self.drawings: dict[Shapes, Pixels] = {}
        self.marks: list[Box] = []
        self.folders: list[Path | None] = [None, None]
        self._drawn: list[Box] = []
        self.draw = Button("Draw a box", "Drag a box around the object, to find others like it.", self._draw)
        self.patches = MenuButton(
            "Patches",
            "Learn from a folder of equally sized pictures of the object, or of its background.",
            {"Of the object…": lambda: self._pick(0), "Of the background…": lambda: self._pick(1)},
        )
        self.clear = Button("Clear", "Start again with no exemplars. Drawn layers stay, hidden.", self._clear)
        self.undo = Button("Undo", "Take back the last Right or Wrong.", self._undo)
        self.undo.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.widget = row(self.draw, self.patches, self.clear)

    def recipe(self, parameters: DetectorParameters) -> Recipe:
        self._drawn = self._read_drawings()
        boxes, dock = (*self._drawn, *self.marks), self._tab.dock
        revisions = tuple(dock.revision(box.pixels.layer) for box in boxes)
        return Recipe(boxes, (self.folders[0], self.folders[1]), parameters, dock.value_range, revisions)

    def mark(self, box: Box) -> None:
        """Add an exemplar, in place of any earlier verdict on the same box."""
        others = [m for m in self.marks if (m.pixels.key, m.place) != (box.pixels.key, box.place)]
        self.marks = [*others, box]
        self.changed.emit()

    def show_only(self, image: Layer | None) -> None:
        """Hide the boxes drawn on other images. Their tool is put down, or it would swallow every click."""
        for shapes, pixels in self.drawings.items():
            shapes.visible = pixels.layer is image
            shapes.mode = "select" if shapes.visible else "pan_zoom"

    def forget(self, layer: Layer) -> bool:
        """Drop the exemplars that came from a layer that has gone, and say whether there were any."""
        count = len(self.drawings) + len(self.marks)
        self.drawings = {s: p for s, p in self.drawings.items() if layer is not s and layer is not p.layer}
        self.marks = [box for box in self.marks if box.pixels.layer is not layer]
        self._drawn = self._read_drawings()
        return len(self.drawings) + len(self.marks) < count

    def saved_state(self) -> dict[str, Any]:
        return {
            "drawings": list(self.drawings.items()),
            "marks": list(map(tuple, self.marks)),
            "folders": [folder and str(folder) for folder in self.folders],
        }

    def restore(self, state: dict[str, Any]) -> None:
        for shapes, pixels in state["drawings"]:
            self._follow(shapes, pixels)
        self.marks = [Box(*mark) for mark in state["marks"]]
        self.folders = [folder and Path(folder) for folder in state["folders"]]
        self._drawn = self._read_drawings()

    def _draw(self) -> None:
        pixels, viewer = self._tab.dock.pixels(), self._tab.viewer
        shapes = next((s for s, source in self.drawings.items() if source.key == pixels.key), None)
        if shapes is None:
            look = {"face_color": "transparent", "edge_color": "white", "opacity": 1}
            shapes = viewer.add_shapes(
                name=f"{pixels.name} exemplars", ndim=2, units=pixels.units[-2:], **look
            )
            shapes.current_edge_width = max(pixels.shape) / 300 * abs(pixels.layer.scale[-1])
            self._follow(shapes, pixels)
        select_only(viewer, [shapes])
        shapes.visible, shapes.mode = True, "add_rectangle"
        self._tab.say("Drag a box around the object.")

    def _follow(self, shapes: Shapes, pixels: Pixels) -> None:
        self.drawings[shapes] = pixels
        # `data` is announced only when a drag ends; each redraw lets the heat map follow the hand.
        shapes.events.set_data.connect(self._on_redraw)
        shapes.events.data.connect(self._on_data)
        shapes.mouse_drag_callbacks.append(self._on_press)

    def _on_data(self, event: Any) -> None:
        if event.action == "added" and event.source.mode == "add_rectangle":
            # Once napari has finished the drag, the hand is free to move the box or to click a detection.
            QTimer.singleShot(0, lambda shapes=event.source: setattr(shapes, "mode", "select"))
            self._tab.say("Drag the box to move it. Click a detection to see why it matched.")
        self._on_redraw()

    def _on_press(self, shapes: Shapes, event: Any) -> None:
        """The dock itself reports no clicks while a tool is in the hand."""
        if shapes.mode == "select" and isalive(self._tab) and self._tab.isVisible():
            self._tab.clicked(event.position)

    def _on_redraw(self) -> None:
        if self._tab.isVisible() and (drawn := self._read_drawings()) != self._drawn:
            self._drawn = drawn
            self.changed.emit()

    def _read_drawings(self) -> list[Box]:
        dims = self._tab.viewer.dims
        boxes = [
            Box(pixels, place_of(pixels, world_points(shapes, shape, dims, pixels.units)))
            for shapes, pixels in self.drawings.items()
            for shape in shapes.data
        ]
        return [box for box in boxes if min(box.place[2:]) >= LEAST_SIDE]  # a drag starts as a point

    def _pick(self, which: int) -> None:
        if folder := dialogs.ask_for_folder(self._tab, "A folder of equally sized patches"):
            self.folders[which] = folder
            self.changed.emit()

    def _undo(self) -> None:
        del self.marks[-1:]
        self.changed.emit()

    def _clear(self) -> None:
        self.show_only(None)
        self.drawings, self.marks, self.folders, self._drawn = {}, [], [None, None], []
        self.changed.emit()
