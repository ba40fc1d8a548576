"""Read the part of a layer that a job needs, and place results over it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from napari.components import Dims
from napari.layers import Labels, Layer

from ..common.limits import check_pixel_count
from .units import point_on_screen, unit_ratios

Scope = Literal["This slice", "Each slice", "3D", "As channels"]
"""What to do with the axis of a stack that is not on screen."""

PYRAMID_PIXELS = 2**22  # of a multiscale layer, the finest level that is at most this large is read


@dataclass(frozen=True, eq=False)
class Pixels:
    """A block of an Image or Labels layer. Making one loads nothing; `read` does, on any thread."""

    layer: Layer
    name: str
    source: Any
    """The layer's array, or one level of its pyramid."""
    window: tuple[range, ...]
    """The indices into `source` along each axis of the layer."""
    axes: tuple[int, ...]
    """The axes of the layer that the block extends along."""
    to_world: np.ndarray
    """The homogeneous matrix from indices into `source` to world coordinates."""
    transform: dict[str, Any]
    """The keyword arguments that lay a new layer over `source`."""
    rgb: bool = False
    channel_axis: int | None = None
    level: int = 0
    across: int | None = None
    """The axis of the layer that a stack's slices are counted along."""
    see_through: bool = False
    """Whether a result belongs to every slice along the layer's first axis, and so shows on each."""

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape without channels."""
        return tuple(len(self.window[axis]) for axis in self.axes)

    @property
    def plane_axes(self) -> tuple[int, ...]:
        """The block's own two axes that are on screen."""
        return tuple(place for place, axis in enumerate(self.axes) if axis != self.across)

    @property
    def stack_axis(self) -> int:
        """The block's own axis that is not on screen. Only a stack has one."""
        return self.axes.index(self.across)

    @property
    def is_labels(self) -> bool:
        return isinstance(self.layer, Labels)

    @property
    def channels(self) -> bool | None:
        """The `channels` argument that the engine needs for `read()`."""
        return None if self.rgb else self.channel_axis is not None

    @property
    def spacing(self) -> tuple[float, ...] | None:
        """The sides of a voxel, with the shortest as 1. None for a plane."""
        if len(self.axes) != 3:
            return None
        count = len(self.units)
        ratios = unit_ratios(self.units, self.units[-1:] * count, count)
        sides = np.linalg.norm(ratios[:, None] * self.to_world[:-1, list(self.axes)], axis=0)
        return tuple(map(float, sides / sides.min()))

    @property
    def units(self) -> tuple[Any, ...]:
        """Those of the world coordinates that this block takes and gives."""
        return self.transform["units"]

    @property
    def key(self) -> tuple[Any, ...]:
        """Equal for two blocks that are the same part of the same array."""
        return id(self.layer), id(self.source), self.window, self.axes, self.channel_axis

    def check_size(self) -> None:
        """Refuse a block that is too large, before any of it is loaded."""
        check_pixel_count(self.shape, f"“{self.name}”")

    def read(self) -> np.ndarray:
        """The values, with any channels last. Labels are copied, since a brush may change them."""
        self.check_size()
        block = np.asarray(self.source[tuple(slice(r.start, r.stop, r.step) for r in self.window)])
        if self.channel_axis is not None:
            block = np.moveaxis(block, self.channel_axis, -1)
        has_channels = self.rgb or self.channel_axis is not None
        block = block.reshape(self.shape + block.shape[-1:] * has_channels)
        return block.copy() if self.is_labels else block

    def cropped(self, box: Sequence[slice]) -> "Pixels":
        """The part that `read()[box]` would give. Slices may have steps."""
        window = list(self.window)
        for axis, part in zip(self.axes, box, strict=True):
            window[axis] = window[axis][part]
        return replace(self, window=tuple(window))

    def magnified(self, zoom: int) -> "Pixels":
        """A grid over this block that is `zoom` times finer on screen. It is for results, not for reading."""
        if zoom == 1:
            return self
        zooms = np.ones(len(self.window), int)
        zooms[[self.axes[axis] for axis in self.plane_axes]] = zoom
        steps = np.array([indices.step for indices in self.window])
        inner = np.diag([*(steps / zooms), 1])
        inner[:-1, -1] = [indices.start for indices in self.window] + steps * (1 / zooms - 1) / 2
        window = tuple(range(len(indices) * each) for indices, each in zip(self.window, zooms, strict=True))
        transform = {**self.transform, "scale": self.transform["scale"] * steps / zooms}
        return replace(self, window=window, to_world=self.to_world @ inner, transform=transform)

    def planes(self) -> Iterator["Pixels"]:
        """The slices of a stack."""
        axis = self.stack_axis
        for index in range(self.shape[axis]):
            box = [slice(index, index + 1) if a == axis else slice(None) for a in range(len(self.axes))]
            yield replace(self.cropped(box), axes=self.axes[:axis] + self.axes[axis + 1 :])

    @property
    def layer_axes(self) -> list[int]:
        """The axes that a result layer has."""
        return list(range(int(self.see_through), len(self.window)))

    def matrix(self) -> np.ndarray:
        """The homogeneous matrix from a result layer's indices to world coordinates."""
        inner = np.diag([*(float(r.step) for r in self.window), 1.0])
        inner[:-1, -1] = [r.start for r in self.window]
        kept = [*self.layer_axes, -1]
        return (self.to_world @ inner)[np.ix_(kept, kept)]

    def placement(self) -> dict[str, Any]:
        """The scale, translate, rotate, shear, affine and units of a layer that lies over this block."""
        if self.see_through:
            matrix = self.matrix()
            scale = self.transform["scale"][1:]
            unscaled = matrix @ np.diag([*(1 / scale), 1])
            return {"scale": scale, "affine": unscaled, "units": self.transform["units"][1:]}
        origin = self.to_world @ [*(r.start for r in self.window), 1]
        translate = np.linalg.solve(self.transform["affine"], origin)[:-1]
        scale = self.transform["scale"] * [r.step for r in self.window]
        return {**self.transform, "scale": scale, "translate": translate}

    def expand(self, array: np.ndarray) -> np.ndarray:
        """A result on this block, with an axis of length 1 for each one that was sliced away."""
        flat = [place for place, axis in enumerate(self.layer_axes) if axis not in self.axes]
        return np.expand_dims(array, flat)

    def embed(self, points: np.ndarray) -> np.ndarray:
        """Coordinates (..., len(shape)) in this block, as those of a Points or Shapes layer over it."""
        points = np.asarray(points, float)
        full = np.zeros((*points.shape[:-1], len(self.layer_axes)))
        full[..., [self.layer_axes.index(axis) for axis in self.axes]] = points
        return full

    def locate(self, position: Sequence[float]) -> np.ndarray:
        """A world position as fractional coordinates in this block, which may lie outside it."""
        matrix = self.matrix()
        count = len(matrix) - 1
        world = [*matrix[: max(0, count - len(position)), -1], *position[-count:]]
        inside = np.linalg.solve(matrix, [*world, 1])
        return inside[[self.layer_axes.index(axis) for axis in self.axes]]

    def plane_at(self, position: Sequence[float]) -> tuple[int | slice, ...]:
        """The index that takes from a result the plane nearest to a world position."""
        nearest = np.clip(np.rint(self.locate(position)), 0, np.subtract(self.shape, 1)).astype(int)
        return tuple(slice(None) if axis in self.plane_axes else int(i) for axis, i in enumerate(nearest))

    def plane_on_screen(self, dims: Dims) -> tuple[int | slice, ...]:
        return self.plane_at(point_on_screen(dims, self.units))

    def index_at(self, position: Sequence[float]) -> tuple[int, ...] | None:
        """The index of the pixel at a world position, or None outside the block."""
        index = np.rint(self.locate(position))
        return tuple(map(int, index)) if ((index >= 0) & (index < self.shape)).all() else None


def pixels_of(layer: Layer, dims: Dims, scope: Scope = "This slice", level: int | None = None) -> Pixels:
    """The block of `layer` that is on screen or, for another scope, the stack that it belongs to."""
    offset = dims.ndim - layer.ndim
    order = [axis - offset for axis in dims.order if axis >= offset]
    rgb = bool(getattr(layer, "rgb", False))
    stack_axis = order[-3] if layer.ndim > 2 and scope != "This slice" else None
    as_channels = scope == "As channels"
    if as_channels and (rgb or isinstance(layer, Labels)):
        stack_axis = None
    axes = sorted(order[-2:] if stack_axis is None or as_channels else order[-3:])
    levels = list(layer.data) if layer.multiscale else [layer.data]
    if level is None:
        sizes = [math.prod(array.shape[axis] for axis in axes) for array in levels]
        level = next((n for n, size in enumerate(sizes) if size <= PYRAMID_PIXELS), len(levels) - 1)
    source, factors = levels[level], np.asarray(layer.downsample_factors[level], float)
    origin = np.array(layer.data_to_world(np.zeros(layer.ndim)))
    to_world = np.eye(layer.ndim + 1)
    to_world[:-1, :-1] = np.transpose([layer.data_to_world(step) - origin for step in np.diag(factors)])
    # A coarse pixel is centred on the fine pixels that it covers.
    to_world[:-1, -1] = layer.data_to_world((factors - 1) / 2)
    point = np.rint(np.linalg.solve(to_world, [*point_on_screen(dims, layer.units)[offset:], 1])).astype(int)
    window = []
    for axis, side in enumerate(source.shape[: layer.ndim]):
        index = int(np.clip(point[axis], 0, side - 1))
        window.append(range(side) if axis in axes or axis == stack_axis else range(index, index + 1))
    transform = {name: np.array(getattr(layer, name)) for name in ("translate", "rotate", "shear")}
    transform |= {"scale": layer.scale * factors, "affine": layer.affine.affine_matrix, "units": layer.units}
    block = Pixels(
        layer, layer.name, source, tuple(window), tuple(axes), to_world, transform, rgb, level=level
    )
    if as_channels:
        return replace(block, channel_axis=stack_axis, see_through=stack_axis == 0)
    return replace(block, across=stack_axis)


def check_aligned(blocks: Sequence[Pixels]) -> None:
    """Refuse blocks whose pixels do not lie on one another."""
    first = blocks[0]
    for other in blocks[1:]:
        names = f"“{first.name}” and “{other.name}”"
        if first.shape != other.shape:
            raise ValueError(f"{names} differ in shape: {first.shape} and {other.shape}.")
        corners, others = _corners(first), _corners(other)
        others *= unit_ratios(other.units, first.units, others.shape[1])
        shared = min(corners.shape[1], others.shape[1])
        pixel = np.linalg.norm(first.to_world[:-1, list(first.axes)], axis=0).min()
        if np.abs(corners[:, -shared:] - others[:, -shared:]).max() > 0.01 * pixel:
            raise ValueError(
                f"{names} do not lie on one another: their scale, unit, translation, rotation or slice "
                "differs. Give them the same transform first."
            )


def _corners(block: Pixels) -> np.ndarray:
    points = block.embed(np.vstack([np.zeros(len(block.shape)), np.diag(block.shape)]))
    matrix = block.matrix()
    return points @ matrix[:-1, :-1].T + matrix[:-1, -1]
