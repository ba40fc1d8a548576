"""Turn the viewer's many events into the few that tabs care about."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from napari.components import ViewerModel
from napari.layers import Labels, Layer
from napari.utils.events import EventEmitter
from qtpy.QtCore import QObject, Signal

EDIT_EVENTS = ("data", "paint", "labels_update", "scale", "translate", "rotate", "shear", "affine")
CLICK_SLACK = 4  # screen pixels that the mouse may move during a click


class Watcher(QObject):
    """Listens to the viewer between `start` and `stop`."""

    added = Signal(object)
    removed = Signal(object)
    edited = Signal(object)
    redrawn = Signal(object)
    listed = Signal()
    viewed = Signal()
    clicked = Signal(object)
    hovered = Signal(object)

    def __init__(self, viewer: ViewerModel) -> None:
        super().__init__()
        self._viewer = viewer
        self.is_listening = False

    def start(self) -> None:
        if self.is_listening:
            return
        self.is_listening = True
        for emitter, callback in self._links():
            emitter.connect(callback)
        self._viewer.mouse_drag_callbacks.append(self._on_press)
        self._viewer.mouse_move_callbacks.append(self._on_move)

    def stop(self) -> None:
        if not self.is_listening:
            return
        self.is_listening = False
        for emitter, callback in self._links():
            emitter.disconnect(callback)
        self._viewer.mouse_drag_callbacks.remove(self._on_press)
        self._viewer.mouse_move_callbacks.remove(self._on_move)

    def _links(self) -> Iterator[tuple[EventEmitter, Any]]:
        layers, dims = self._viewer.layers, self._viewer.dims
        yield layers.events.inserted, self._on_insert
        yield layers.events.removed, self._on_remove
        yield layers.events.renamed, self._on_list
        yield layers.selection.events.changed, self._on_list
        yield dims.events.point, self._on_view
        yield dims.events.order, self._on_view
        for layer in layers:
            yield from self._layer_links(layer)

    def _layer_links(self, layer: Layer) -> Iterator[tuple[EventEmitter, Any]]:
        for name in EDIT_EVENTS:
            if name in layer.events.emitters:
                yield layer.events[name], self._on_edit
        if isinstance(layer, Labels):  # undoing a brush stroke announces itself only by redrawing
            yield layer.events.set_data, self._on_redraw
        if "contrast_limits" in layer.events.emitters:
            yield layer.events.contrast_limits, self._on_view

    def _on_insert(self, event: Any) -> None:
        for emitter, callback in self._layer_links(event.value):
            emitter.connect(callback)
        self.added.emit(event.value)
        self.listed.emit()

    def _on_remove(self, event: Any) -> None:
        for emitter, callback in self._layer_links(event.value):
            emitter.disconnect(callback)
        self.removed.emit(event.value)
        self.listed.emit()

    def _on_edit(self, event: Any) -> None:
        if getattr(event, "action", "") not in ("adding", "changing", "removing"):  # announced, not yet done
            self.edited.emit(event.source)

    def _on_redraw(self, event: Any) -> None:
        self.redrawn.emit(event.source)

    def _on_list(self) -> None:
        self.listed.emit()

    def _on_view(self) -> None:
        self.viewed.emit()

    def _on_move(self, _viewer: ViewerModel, event: Any) -> None:
        self.hovered.emit(tuple(event.position))

    def _on_press(self, viewer: ViewerModel, event: Any) -> Iterator[None]:
        active = viewer.layers.selection.active
        if event.button != 1 or viewer.dims.ndisplay != 2 or (active and active.mode != "pan_zoom"):
            return
        start, position, moved = np.array(event.pos), tuple(event.position), False
        yield
        while event.type == "mouse_move":
            moved |= np.abs(event.pos - start).max() > CLICK_SLACK
            yield
        if not moved:
            self.clicked.emit(position)
