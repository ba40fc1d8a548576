"""Turn the viewer's many events into the few that tabs care about."""

import zlib
from collections.abc import Iterator
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from napari.components import ViewerModel
from napari.layers import Image, Labels, Layer
from napari.utils.events import EventEmitter
from qtpy.QtCore import QObject, Signal

from .results import is_input

EDIT_EVENTS = ("data", "paint", "labels_update", "scale", "translate", "rotate", "shear", "affine")
CLICK_SLACK = 4  # screen pixels that the mouse may move during a click
FINGERPRINT_BYTES, FINGERPRINT_SAMPLES = 2**22, 2**14


def _fingerprint(layer: Layer) -> int:
    """A checksum of a user's array in memory; of a large one, only of a sample."""
    if not isinstance(layer, Image | Labels) or not is_input(layer) or type(layer.data) is not np.ndarray:
        return 0
    data = layer.data
    if data.nbytes > FINGERPRINT_BYTES:
        data = data.flat[np.linspace(0, data.size - 1, FINGERPRINT_SAMPLES).astype(int)]
    return zlib.crc32(data.tobytes())


class Watcher(QObject):
    """Listens to the viewer between `start` and `stop`."""

    added = Signal(object)
    removed = Signal(object)
    edited = Signal(object)
    redrawn = Signal(object)
    listed = Signal()
    viewed = Signal()
    camera_moved = Signal()
    clicked = Signal(object)
    hovered = Signal(object)

    def __init__(self, viewer: ViewerModel) -> None:
        super().__init__()
        self._viewer = viewer
        self.is_listening = False
        self._fingerprints: WeakKeyDictionary[Layer, int] = WeakKeyDictionary()

    def start(self) -> None:
        if self.is_listening:
            return
        self.is_listening = True
        self._fingerprints.update({layer: _fingerprint(layer) for layer in self._viewer.layers})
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
        camera = self._viewer.scene.camera.events
        for emitter in (camera.center, camera.zoom, self._viewer.canvas.events.size, dims.events.ndisplay):
            yield emitter, self._on_camera
        for layer in layers:
            yield from self._layer_links(layer)

    def _layer_links(self, layer: Layer) -> Iterator[tuple[EventEmitter, Any]]:
        for name in EDIT_EVENTS:
            if name in layer.events.emitters:
                yield layer.events[name], self._on_edit
        if isinstance(layer, Image | Labels):
            yield layer.events.set_data, self._on_redraw
        yield layer.events.visible, self._on_camera  # an overlay does not follow it while hidden
        if "contrast_limits" in layer.events.emitters:
            yield layer.events.contrast_limits, self._on_view

    def _on_insert(self, event: Any) -> None:
        for emitter, callback in self._layer_links(event.value):
            emitter.connect(callback)
        self._has_changed(event.value)
        self.added.emit(event.value)
        self.listed.emit()

    def _on_remove(self, event: Any) -> None:
        for emitter, callback in self._layer_links(event.value):
            emitter.disconnect(callback)
        self.removed.emit(event.value)
        self.listed.emit()

    def _on_edit(self, event: Any) -> None:
        if getattr(event, "action", "") not in ("adding", "changing", "removing"):  # announced, not yet done
            self._has_changed(event.source)
            self.edited.emit(event.source)

    def _on_redraw(self, event: Any) -> None:
        """Undoing a stroke, or writing into an array from the console, announces itself only by a redraw."""
        if self._has_changed(event.source):
            self.edited.emit(event.source)
        elif isinstance(event.source, Labels):  # a change may have slipped past the fingerprint
            self.redrawn.emit(event.source)

    def _has_changed(self, layer: Layer) -> bool:
        before, self._fingerprints[layer] = self._fingerprints.get(layer), _fingerprint(layer)
        return before != self._fingerprints[layer]

    def _on_list(self) -> None:
        self.listed.emit()

    def _on_view(self) -> None:
        self.viewed.emit()

    def _on_camera(self) -> None:
        self.camera_moved.emit()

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
