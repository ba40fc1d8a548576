"""Which part of a picture is on screen, and how finely it is worth drawing."""

import itertools
import math
from dataclasses import dataclass

import numpy as np
from napari.components import ViewerModel

from .pixels import Pixels
from .units import Units, unit_ratios

SMALL_SIDE = 520  # a picture that is drawn whole is magnified up to this, so that lines stay thin
LINE_SIDE = 700  # ... and gets wider lines past this, or they would break up when it is seen whole
MOST_ZOOM, MOST_WHOLE_ZOOM = 32, 8
THINNEST_LINE = 0.95  # screen pixels
CELL = 96  # a box is cut at multiples of this many drawn pixels, so that a short pan needs no new one
WHOLE_PIXELS = 600_000  # a drawing this small is not worth cutting


@dataclass(frozen=True, eq=False)
class Viewport:
    """What the camera sees, captured for use on any thread."""

    corners: np.ndarray
    """(4, axes), in the world."""
    zoom: float
    units: Units

    @classmethod
    def of(cls, viewer: ViewerModel) -> "Viewport | None":
        """None in the 3D view."""
        dims, camera = viewer.dims, viewer.scene.camera
        if dims.ndisplay == 3:
            return None
        corners, signs = np.tile(np.array(dims.point, float), (4, 1)), itertools.product((-1, 1), repeat=2)
        reach = np.divide(viewer.canvas.size, 2 * camera.zoom)
        corners[:, list(dims.displayed)] = np.array(list(signs)) * reach + camera.center[-2:]
        return cls(corners, camera.zoom, dims.units)

    def scale_of(self, pixels: Pixels) -> float:
        """The screen pixels to the shorter side of a block's pixel."""
        steps = pixels.matrix()[:-1, [pixels.layer_axes.index(pixels.axes[a]) for a in pixels.plane_axes]]
        sides = np.linalg.norm(steps.T * unit_ratios(pixels.units, self.units, len(steps)), axis=1)
        return self.zoom * float(sides.min())

    def corners_in(self, pixels: Pixels) -> np.ndarray:
        """The corners in a block's coordinates."""
        corners = self.corners * unit_ratios(self.units, pixels.units, self.corners.shape[1])
        return np.array([pixels.locate(corner) for corner in corners])


@dataclass(frozen=True)
class Sight:
    """The pixels of a block to draw, each `zoom` drawn pixels wide, with lines `line` drawn pixels wide."""

    box: tuple[slice, ...]
    zoom: int
    line: int

    @classmethod
    def whole(cls, pixels: Pixels, longest: int | None = None) -> "Sight":
        """All of the block. Its planes are thinned until no side is over `longest`."""
        side = max(pixels.shape[axis] for axis in pixels.plane_axes)
        step = math.ceil(side / (longest or side))
        steps = (step if axis in pixels.plane_axes else 1 for axis in range(len(pixels.shape)))
        zoom = int(np.clip(SMALL_SIDE // side, 1, MOST_WHOLE_ZOOM)) if len(pixels.shape) == 2 else 1
        return cls(tuple(slice(None, None, each) for each in steps), zoom, 1 + side // step // LINE_SIDE)

    @classmethod
    def through(cls, viewport: Viewport | None, pixels: Pixels) -> "Sight":
        """What is on screen of a plane. A drawn pixel is one or two of the screen's, up to `MOST_ZOOM`."""
        if viewport is None or len(pixels.shape) != 2:
            return cls.whole(pixels, 2 * LINE_SIDE if len(pixels.shape) == 2 else None)
        scale = viewport.scale_of(pixels)
        step = min(math.ceil(THINNEST_LINE / scale), max(pixels.shape))
        zoom = int(np.clip(2 ** math.floor(math.log2(scale / THINNEST_LINE)), 1, MOST_ZOOM))
        box = [slice(None, None, step)] * 2
        if math.prod(pixels.shape) * (zoom / step) ** 2 > WHOLE_PIXELS:
            seen, cell = viewport.corners_in(pixels), CELL * step // zoom
            box = [_around(seen[:, axis], side, cell, step) for axis, side in enumerate(pixels.shape)]
        return cls(tuple(box), zoom, 1)

    def magnified(self, array: np.ndarray) -> np.ndarray:
        """An array that was cut with `box`, in drawn pixels."""
        if self.zoom == 1:
            return np.ascontiguousarray(array)
        return array.repeat(self.zoom, 1).repeat(self.zoom, 0)

    def grid(self, pixels: Pixels) -> Pixels:
        """Where the drawn pixels lie."""
        return pixels.cropped(self.box).magnified(self.zoom)

    def place_of(self, index: tuple[int, ...]) -> list[int]:
        """The drawn pixel in the middle of one of the block's. It may lie outside the drawing."""
        pairs = zip(index, self.box, strict=True)
        return [(i - (part.start or 0)) // part.step * self.zoom + self.zoom // 2 for i, part in pairs]


def _around(places: np.ndarray, side: int, cell: int, step: int) -> slice:
    """The whole cells that hold these places and a margin; at least one pixel."""
    first, last = math.floor(places.min() / cell - 0.3), math.ceil(places.max() / cell + 0.3)
    start = min(max(first, 0), (side - 1) // cell) * cell
    return slice(start, min(max(last * cell, start + 1), side), step)
