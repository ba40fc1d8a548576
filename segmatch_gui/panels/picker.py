"""A drop-down list of the viewer's layers."""

from collections.abc import Callable

from napari.components import ViewerModel
from napari.layers import Image, Labels, Layer
from qtpy.QtCore import QSignalBlocker, Signal

from .results import Results, is_decoration, is_input
from .widgets import Choice


def is_picture(layer: Layer) -> bool:
    """Whether the layer is an image that the dock did not compute."""
    return isinstance(layer, Image) and is_input(layer)


def is_labeling(layer: Layer) -> bool:
    """Whether the layer holds segments, the user's or the dock's."""
    return isinstance(layer, Labels) and not is_decoration(layer)


def selected_grids(viewer: ViewerModel, results: Results) -> list[Layer]:
    """The selected images and labelings, lowest first. An overlay stands for the labeling that it shows."""
    selected = {results.stands_for.get(layer, layer) for layer in viewer.layers.selection}
    grids = [layer for layer in viewer.layers if isinstance(layer, Image | Labels)]
    return [layer for layer in grids if layer in selected and not is_decoration(layer)]


class LayerPicker(Choice):
    """Lists the layers that `accepts`, and follows their arrival, renaming and removal.

    `nothing` is the text of a first entry that stands for no layer.
    """

    changed = Signal()

    def __init__(
        self, viewer: ViewerModel, accepts: Callable[[Layer], bool], tip: str, nothing: str = ""
    ) -> None:
        super().__init__([], tip)
        self._viewer, self._accepts, self._nothing = viewer, accepts, nothing
        self._layers: list[Layer | None] = []
        self._chosen: Layer | None = None
        events = viewer.layers.events
        for event in (events.inserted, events.removed, events.reordered, events.renamed):
            event.connect(self._list_layers)
        self.currentIndexChanged.connect(self._choose)
        self._list_layers()

    @property
    def layer(self) -> Layer | None:
        return self._chosen

    @layer.setter
    def layer(self, layer: Layer | None) -> None:
        self._list_layers()
        if layer in self._layers:
            self.setCurrentIndex(self._layers.index(layer))

    def _list_layers(self) -> None:
        self._layers = [None] * bool(self._nothing)
        self._layers += [layer for layer in reversed(self._viewer.layers) if self._accepts(layer)]
        with QSignalBlocker(self):
            self.clear()
            self.addItems([self._nothing if layer is None else layer.name for layer in self._layers])
            if self._chosen in self._layers:
                self.setCurrentIndex(self._layers.index(self._chosen))
        self._choose()

    def _choose(self) -> None:
        chosen = self._layers[self.currentIndex()] if self._layers else None
        if chosen is not self._chosen:
            self._chosen = chosen
            self.changed.emit()
