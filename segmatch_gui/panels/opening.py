"""Make layers that napari can add to any view."""

from napari.layers import Layer
from qtpy.QtCore import QTimer

from ..io.work import LayerData


def layer_of(layer_data: LayerData) -> Layer:
    """The layer, to be added before the event loop next turns."""
    data, attributes, kind = layer_data
    if attributes.get("visible", True) or kind != "image" or attributes.get("rgb") is False:
        return Layer.create(data, attributes, kind)
    # napari fails to add a hidden RGB image to its 3D view, though one that it has added can be hidden.
    layer = Layer.create(data, {**attributes, "visible": True}, kind)
    QTimer.singleShot(0, lambda: setattr(layer, "visible", False))
    return layer
