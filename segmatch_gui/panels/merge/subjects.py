"""What can be merged: one image, several aligned layers together, or a cloud of points."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from napari.layers import Layer

from ... import affinity as affinities
from ...affinity.parameters import AffinityParameters
from ...common.progress import Progress, report
from ..picture import Picture
from ..pixels import check_aligned
from ..snippets import call, data_code, file_of
from .parameters import PointParameters

if TYPE_CHECKING:
    from ...affinity import Affinity


@dataclass(frozen=True, eq=False)
class OneImage:
    picture: Picture
    unit = "pixel"

    @property
    def key(self) -> object:
        return self.picture.key

    @property
    def layers(self) -> list[Layer]:
        return [block.layer for block in (self.picture.pixels, self.picture.edges) if block]

    def thinned(self, step: int) -> "OneImage":
        return OneImage(self.picture.thinned(step))

    def affinity(self, settings: AffinityParameters, progress: Progress | None) -> "Affinity":
        return self.picture.affinity(settings, progress)

    def code(self, settings: AffinityParameters) -> str:
        return self.picture.affinity_code(settings)

    def arguments(self) -> tuple[list[str], dict[str, Any]]:
        """The files and the options of the `segment` command."""
        picture = self.picture
        edges = picture.edges and file_of(picture.edges)
        return [file_of(picture.pixels)], {"edges": edges, "value_range": picture.value_range}


@dataclass(frozen=True, eq=False)
class MeanPicture(Picture):
    """Lies where its pixels do, but looks like the mean of the images among `members()`."""

    members: Callable[[], Iterator[Picture]] = lambda: iter(())

    def rgb(self) -> np.ndarray:
        return self.remember("mean colours", None, self._mean)

    def _mean(self) -> np.ndarray:
        total, count = np.zeros((*self.pixels.shape, 3)), 0
        for member in self.members():
            if not member.pixels.is_labels:
                total, count = total + member.rgb(), count + 1
        return np.rint(total / count).astype(np.uint8) if count else super().rgb()


@dataclass(frozen=True, eq=False)
class Together:
    """Layers whose mean affinity is merged. With `by_slice`, there is one, and its slices count."""

    pictures: tuple[Picture, ...]
    by_slice: bool = False
    unit = "pixel"

    def __post_init__(self) -> None:
        check_aligned([picture.pixels for picture in self.pictures])

    @cached_property
    def picture(self) -> Picture:
        """What the result is drawn over."""
        first = min(self.pictures, key=lambda picture: picture.pixels.is_labels)
        pixels = first.pixels
        if self.by_slice:
            pixels = replace(next(pixels.planes()), see_through=pixels.across == 0)
        return MeanPicture(pixels, first.value_range, members=self._members)

    @property
    def key(self) -> object:
        return self.by_slice, [picture.key for picture in self.pictures]

    @property
    def layers(self) -> list[Layer]:
        return [picture.pixels.layer for picture in self.pictures]

    def thinned(self, step: int) -> "Together":
        pixels = self.pictures[0].pixels
        steps = [1 if self.by_slice and axis == pixels.across else step for axis in pixels.axes]
        box = [slice(None, None, each) for each in steps]
        return Together(tuple(p.cropped(box) for p in self.pictures), self.by_slice) if step > 1 else self

    def affinity(self, settings: AffinityParameters, progress: Progress | None) -> "Affinity":
        def mean() -> "Affinity":
            # A mean has no σ of its own; noting it lets the history tell its stages apart.
            return replace(affinities.mean_affinity(self._each(settings, progress)), sigma=settings.sigma)

        return self.picture.remember("mean", settings, mean)

    def code(self, settings: AffinityParameters) -> str:
        first = self.pictures[0]
        if not self.by_slice:
            return f"sm.mean_affinity([{', '.join(p.affinity_code(settings) for p in self.pictures)}])"
        each = call("sm.image_affinity", "plane", **dict(settings), **self.picture.reading)
        stack = f"{data_code(first.pixels)}.swapaxes(0, {first.pixels.stack_axis})"
        return f"sm.mean_affinity({each} for plane in {stack})"

    def arguments(self) -> tuple[list[str], dict[str, Any]]:
        return list(dict.fromkeys(file_of(picture.pixels) for picture in self.pictures)), {"common": True}

    def _members(self) -> Iterator[Picture]:
        # Fresh copies remember nothing, so memory does not grow with their number.
        return self.pictures[0].planes() if self.by_slice else map(replace, self.pictures)

    def _each(self, settings: AffinityParameters, progress: Progress | None) -> Iterator["Affinity"]:
        first = self.pictures[0]
        count = first.pixels.shape[first.pixels.stack_axis] if self.by_slice else len(self.pictures)
        for index, picture in enumerate(self._members()):
            report(progress, index / count)
            yield picture.affinity(settings)


@dataclass(frozen=True, eq=False)
class Cloud:
    """The points of a layer, in world coordinates."""

    layer: Layer
    points: np.ndarray
    picture = None
    unit = "point"

    @classmethod
    def of(cls, layer: Layer) -> "Cloud":
        if len(layer.data) == 0:
            raise ValueError(f"“{layer.name}” has no points.")
        origin = np.array(layer.data_to_world(np.zeros(layer.ndim)))
        steps = np.array([layer.data_to_world(step) for step in np.eye(layer.ndim)]) - origin
        return cls(layer, layer.data @ steps + origin)

    @property
    def key(self) -> object:
        return id(self.layer), self.points.tobytes()

    @property
    def layers(self) -> list[Layer]:
        return [self.layer]

    def affinity(self, settings: PointParameters, progress: Progress | None) -> "Affinity":
        return affinities.point_affinity(self.points, settings.sigma, settings.radius)

    def code(self, settings: PointParameters) -> str:
        layer = f"viewer.layers[{self.layer.name!r}]"
        is_plain = np.array_equal(self.points, self.layer.data)
        points = f"{layer}.data" if is_plain else f"list(map({layer}.data_to_world, {layer}.data))"
        return call("sm.point_affinity", points, **dict(settings))

    def arguments(self) -> tuple[list[str], dict[str, Any]]:
        path = self.layer.metadata.get("path") or self.layer.source.path
        if not path:
            raise ValueError(f"“{self.layer.name}” was not opened from a file. Copy as Python.")
        return [path], {"output": "clusters.csv"}


Subject = OneImage | Together | Cloud
