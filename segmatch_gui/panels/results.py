"""Result layers: a rerun updates its own layer, and never one that the user has changed."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from napari.components import Dims, ViewerModel
from napari.layers import Layer
from qtpy.QtCore import QObject, Signal

from .arrivals import Arrivals
from .pixels import Pixels
from .selection import selection_kept

Kind = Literal["image", "labels", "points", "vectors"]

MARK = "segmatch"
"""The key in a layer's metadata whose value is "result" or "decoration"."""

_LARGE_BYTES = 2**23  # napari is handed such an image itself: nobody paints on it, and a copy would take long


def is_decoration(layer: Layer) -> bool:
    """Whether the layer only illustrates something, and so is no input to anything."""
    return layer.metadata.get(MARK) == "decoration"


def is_input(layer: Layer) -> bool:
    """Whether the layer is the user's own, or a result that they kept."""
    return MARK not in layer.metadata


@contextmanager
def _point_kept(dims: Dims) -> Iterator[None]:
    """A layer's new scale changes the sliders' steps, and they then push the viewer to another slice."""
    before = dims.point
    yield
    if dims.point != before and len(before) == dims.ndim:
        dims.point = before


@dataclass
class _Slot:
    layer: Layer
    kind: Kind
    matrix: np.ndarray | None
    written: Any
    """What the layer held when it was last written: any difference is the user's work."""


class Results(QObject):
    """The layers that the dock has made, one for each role and source layer."""

    changed = Signal(object)

    def __init__(self, viewer: ViewerModel) -> None:
        super().__init__()
        self._viewer = viewer
        self._slots: dict[tuple[str, Layer | None], _Slot] = {}
        self.arrivals = Arrivals(viewer)
        self.arrivals.arrived.connect(self.changed)
        self.stands_for: dict[Layer, Layer] = {}
        """The labeling that an overlay shows, which is what the user means by selecting it."""

    def show(
        self,
        role: str,
        source: Pixels | None,
        data: Any,
        kind: Kind = "labels",
        *,
        decoration: bool = False,
        spare: Any = None,
        beneath: Layer | None = None,
        **options: Any,
    ) -> Layer:
        """Put `data` in the layer "<source> <role>", which is made if need be.

        A new layer reaches the viewer a moment later, or on `arrivals.finish()`.

        Parameters
        ----------
        source
            The block that `data` lies on, and whose shape or coordinates it has. None for no block.
        data
            It is kept, so do not change it afterwards.
        decoration
            Whether the layer only illustrates something. Layer pickers and Compare then pass it over.
        spare
            A copy of a large `data` for the layer to own, which saves making one on the main thread.
        beneath
            A layer that a new one must not cover.
        **options
            Arguments of `viewer.add_<kind>`. They apply when the layer is made, so that the user's own
            choice of opacity or colour map stays; set what must change on the layer returned.
        """
        if source is not None:
            data = _laid_over(source, data, kind)
        spare = data if kind == "image" and data.nbytes > _LARGE_BYTES else spare
        spare = None if spare is None else spare.reshape(data.shape)
        key = role, source.layer if source else None
        slot = self._slots.get(key)
        if slot and _is_edited(slot) and not is_decoration(slot.layer):
            self.release(slot.layer, "edited")
        elif slot and not _fits(slot, source, data, kind):
            self.delete(slot.layer)
        if key not in self._slots:
            options = {"name": f"{source.name} {role}" if source else role, **options}
            options |= source.placement() if source else {}
            options["metadata"] = {MARK: "decoration" if decoration else "result"}
            layer = Layer.create(copy.deepcopy(data) if spare is None else spare, options, kind)
            self._slots[key] = _Slot(layer, kind, source.matrix() if source else None, data)
            self.arrivals.expect(layer, beneath)
            return layer
        slot = self._slots[key]
        with _point_kept(self._viewer.dims):
            is_changed = _update(self._viewer, slot, source, data, spare)
        if is_changed:
            self.changed.emit(slot.layer)
        return slot.layer

    def delete(self, layer: Layer) -> None:
        """Take a layer out of the viewer, leaving the selection as it is."""
        self.arrivals.finish()  # those who hold the layer hear of its end only from the viewer
        if layer in self._viewer.layers:
            with selection_kept(self._viewer):
                self._viewer.layers.remove(layer)

    def layer(self, role: str, source: Pixels | None) -> Layer | None:
        """The layer that `show` last wrote for this role and source, if it is still there."""
        slot = self._slots.get((role, source.layer if source else None))
        return slot.layer if slot else None

    def layers(self, role: str) -> list[Layer]:
        """The layers of a role, for every source."""
        return [slot.layer for key, slot in self._slots.items() if key[0] == role]

    def owns(self, layer: Layer) -> bool:
        """Whether a rerun would write to this layer."""
        return any(slot.layer is layer for slot in self._slots.values())

    def is_edited(self, layer: Layer) -> bool:
        """Whether the user has changed a result layer since it was written."""
        return any(slot.layer is layer and _is_edited(slot) for slot in self._slots.values())

    def remove(self, role: str) -> None:
        """Take away the layers of a role, but for any that the user has changed."""
        for layer in self.layers(role):
            if self.is_edited(layer) and not is_decoration(layer):
                self.release(layer, "edited")
            else:
                self.delete(layer)

    def keep(self, layer: Layer, note: str = "kept") -> Layer:
        """A copy of a result, which reruns leave alone."""
        data, state, kind = layer.as_layer_data_tuple()
        state |= {"name": f"{layer.name} ({note})", "metadata": {}}
        kept = Layer.create(copy.deepcopy(data), state, kind)
        self.arrivals.expect(kept)
        self.arrivals.finish()
        return kept

    def release(self, layer: Layer, note: str) -> None:
        """Hand a result layer over to the user."""
        self.forget(layer)
        layer.metadata.pop(MARK, None)
        layer.name = f"{layer.name} ({note})"

    def forget(self, layer: Layer) -> None:
        """Drop every reference to a layer that has gone. Results that came from it stay in the viewer."""
        for (_, source), slot in self._slots.items():
            if source is layer:
                self.arrivals.drop(slot.layer)
        self._slots = {
            key: slot for key, slot in self._slots.items() if slot.layer is not layer and key[1] is not layer
        }
        self.stands_for = {a: b for a, b in self.stands_for.items() if layer is not a and layer is not b}

    def saved_state(self) -> list[tuple[Any, ...]]:
        """Which layer is whose result, leaving out those that the user has changed."""
        slots = self._slots.items()
        return [(*key, slot.layer, slot.kind, slot.matrix) for key, slot in slots if not _is_edited(slot)]

    def restore(self, state: list[tuple[Any, ...]]) -> None:
        """Take charge of the results in reopened work."""
        for role, source, layer, kind, matrix in state:
            self._slots[role, source] = _Slot(layer, kind, matrix, copy.deepcopy(layer.data))


def _laid_over(source: Pixels, data: Any, kind: Kind) -> Any:
    if kind in ("image", "labels"):
        return source.expand(data)
    if kind == "vectors" and len(data) == 0:  # napari cannot draw an empty 2D Vectors layer in its 3D view
        data = np.zeros((1, 2, len(source.shape)))
    return source.embed(data)


def _is_same(first: np.ndarray, second: np.ndarray) -> bool:
    """`array_equal`, with a glance at a few values first, which settles most cases."""
    glance = first.shape == second.shape and np.array_equal(first.flat[::4099], second.flat[::4099])
    return first is second or (glance and np.array_equal(first, second))


def _is_edited(slot: _Slot) -> bool:
    return slot.kind in ("labels", "points") and not np.array_equal(slot.layer.data, slot.written)


def _fits(slot: _Slot, source: Pixels | None, data: Any, kind: Kind) -> bool:
    if kind != slot.kind or (source is not None and len(source.layer_axes) != slot.layer.ndim):
        return False
    return kind not in ("image", "labels") or data.ndim == slot.written.ndim


def _update(viewer: ViewerModel, slot: _Slot, source: Pixels | None, data: Any, spare: Any) -> bool:
    """Write to a layer, and say whether that changed it."""
    layer, before, slot.written = slot.layer, slot.written, data
    moved = source is not None and not np.array_equal(slot.matrix, source.matrix())  # type: ignore[arg-type]
    if slot.kind in ("labels", "points") and not moved and _is_same(before, data):
        return False
    if spare is not None:
        layer.data = spare
    elif slot.kind != "points" and (layer.data.shape, layer.data.dtype) == (data.shape, data.dtype):
        # Writing in place spares napari from working out the extent of the scene again.
        layer.data[...] = data
        with viewer.layers.events.blocker():  # or the layer's row, which has not changed, is painted twice
            layer.refresh(extent=False, thumbnail=False)
    else:
        layer.data = data.copy()
    if source is not None and moved:
        slot.matrix = source.matrix()
        for name, value in source.placement().items():
            if not np.array_equal(getattr(layer, name), value):
                setattr(layer, name, value)
    return True
