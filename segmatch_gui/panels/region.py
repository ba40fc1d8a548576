"""Confine the work to a region that the user draws."""

import itertools

import numpy as np
from napari.components import Dims, ViewerModel
from napari.layers import Layer, Shapes

from .picker import LayerPicker
from .pixels import PYRAMID_PIXELS, Pixels, Scope, pixels_of
from .results import is_input
from .selection import select_only
from .units import world_points


class RegionPicker(LayerPicker):
    """Picks a Shapes layer. The box around its newest shape is the region."""

    def __init__(self, viewer: ViewerModel) -> None:
        super().__init__(
            viewer,
            lambda layer: isinstance(layer, Shapes) and is_input(layer),
            "Segment, merge and compare only the box around this layer's newest shape, which is quicker.",
            nothing="The whole image",
        )

    def start_drawing(self) -> None:
        """Put a rectangle tool in the user's hand."""
        if self.layer is None:
            look = {"face_color": "transparent", "edge_color": "white", "opacity": 1}
            # With a layer in pixels among others in metres, napari would give up converting any.
            units = self._viewer.dims.units[-2:] if self._viewer.dims.units else None
            self.layer = self._viewer.add_shapes(name="region", ndim=2, units=units, **look)
        layer = self.layer
        select_only(self._viewer, [layer])
        layer.visible, layer.mode = True, "add_rectangle"

    def pixels(self, layer: Layer, dims: Dims, scope: Scope) -> Pixels:
        """The part of `layer` inside the region. A pyramid is read as finely as the region allows."""
        if self.layer is None or not self.layer.data:
            return pixels_of(layer, dims, scope)
        vertices = world_points(self.layer, self.layer.data[-1], dims, layer.units)
        for level in itertools.count():
            block = _cropped(pixels_of(layer, dims, scope, level), vertices)
            if np.prod(block.shape) <= PYRAMID_PIXELS or level + 1 == len(layer.level_shapes):
                break
        return block


def _cropped(block: Pixels, vertices: np.ndarray) -> Pixels:
    corners = np.array([block.locate(vertex) for vertex in vertices])
    box = [slice(None)] * len(block.shape)
    for axis in block.plane_axes:
        first, last = np.rint([corners[:, axis].min(), corners[:, axis].max()]).astype(int).tolist()
        if last < 0 or first >= block.shape[axis]:
            raise ValueError(f"The region lies outside “{block.name}”.")
        box[axis] = slice(max(first, 0), last + 1)
    return block.cropped(box)
