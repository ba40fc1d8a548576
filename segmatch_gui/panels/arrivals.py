"""Put new layers in the viewer one at a time, since each holds the window for several frames."""

from collections.abc import Iterator
from contextlib import contextmanager

from napari.components import ViewerModel
from napari.layers import Layer
from qtpy.QtCore import QObject, QTimer, Signal

from .opening import reveal_for_adding
from .selection import selection_untouched

PAUSE_MS = 5


class Arrivals(QObject):
    """The layers that wait for their turn. They can be written to meanwhile, which is quick."""

    arrived = Signal(object)

    def __init__(self, viewer: ViewerModel) -> None:
        super().__init__()
        self._viewer = viewer
        self._waiting: dict[Layer, Layer | None] = {}
        self.is_adding = False
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self._take_turn)

    def __len__(self) -> int:
        return len(self._waiting)

    def expect(self, layer: Layer, beneath: Layer | None = None) -> None:
        """Add a layer soon, on top of all but `beneath`."""
        self._waiting[layer] = beneath
        if not self._timer.isActive():
            self._timer.start(PAUSE_MS)

    def drop(self, layer: Layer) -> None:
        """Never add this layer, if it is still waiting."""
        self._waiting.pop(layer, None)

    def finish(self) -> None:
        """Add every waiting layer now."""
        while self._waiting:
            self._add_next()

    def _take_turn(self) -> None:
        if not self._viewer.layers:  # it has been cleared or closed, so there is nothing to lie over
            self._waiting.clear()
        if self._waiting:
            self._add_next()
            self._timer.start(PAUSE_MS)

    def _add_next(self) -> None:
        layers, layer = self._viewer.layers, next(iter(self._waiting))
        beneath, self.is_adding = self._waiting.pop(layer), True
        try:
            with selection_untouched(self._viewer), _fit_for_3d(layer):
                if beneath in layers and beneath is not layers[-1]:
                    layers.move(layers.index(beneath), len(layers))
                layers.insert(len(layers) - (beneath in layers), layer)
        finally:
            self.is_adding = False
        self.arrived.emit(layer)


@contextmanager
def _fit_for_3d(layer: Layer) -> Iterator[None]:
    was_hidden = reveal_for_adding(layer)
    yield
    if was_hidden:
        layer.visible = False
