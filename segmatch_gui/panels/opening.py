"""Make layers that napari can add to any view."""

from napari.layers import Image, Layer
from qtpy.QtCore import QTimer

from ..io.work import LayerData


def reveal_for_adding(layer: Layer) -> bool:
    """Show a hidden RGB image, and say so. napari fails to add one to its 3D view, but can hide it there."""
    if is_hidden_rgb := isinstance(layer, Image) and layer.rgb and not layer.visible:
        layer.visible = True
    return is_hidden_rgb


def layer_of(layer_data: LayerData) -> Layer:
    """The layer, to be added before the event loop next turns."""
    layer = Layer.create(*layer_data)
    if reveal_for_adding(layer):
        QTimer.singleShot(0, lambda: setattr(layer, "visible", False))
    return layer
