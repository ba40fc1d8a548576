"""An input to the engine, with what has already been worked out from it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from .. import affinity as affinities
from ..affinity.parameters import AffinityParameters
from ..common.images import ValueRange, grey_levels
from ..common.progress import Progress, portion
from .pixels import Pixels, check_aligned
from .snippets import call, data_code

if TYPE_CHECKING:
    from ..affinity import Affinity

Value = TypeVar("Value")


@dataclass(frozen=True, eq=False)
class Picture:
    """A block of an image or a labeling, and how to read it. Its methods are for background jobs."""

    pixels: Pixels
    value_range: ValueRange | None = None
    edges: Pixels | None = None
    """A map of boundaries that multiplies into the cue."""
    revision: object = None
    _known: dict[str, tuple[object, Any]] = field(default_factory=dict, init=False, repr=False)

    @property
    def key(self) -> tuple[Any, ...]:
        """Equal for two pictures that give the same results."""
        return self.pixels.key, self.value_range, self.edges and self.edges.key, self.revision

    @property
    def size(self) -> int:
        return math.prod(self.pixels.shape)

    @property
    def reading(self) -> dict[str, Any]:
        """The keyword arguments that tell the engine how to read `array()`."""
        plain = self.pixels.channels is False and len(self.pixels.shape) == 2
        return {"value_range": self.value_range, "channels": None if plain else self.pixels.channels}

    def remember(self, kind: str, key: object, make: Callable[[], Value]) -> Value:
        """`make()`, unless the last thing of this kind was made for the same key."""
        known = self._known.get(kind)
        if known is None or known[0] != key:
            known = self._known[kind] = key, make()
        return known[1]

    def knows(self, kind: str, key: object) -> bool:
        """Whether `remember` would answer at once."""
        return kind in self._known and self._known[kind][0] == key

    def array(self) -> np.ndarray:
        return self.remember("array", None, self.pixels.read)

    def rgb(self) -> np.ndarray:
        """The picture as uint8 RGB; a labeling is mid grey."""
        from .drawing import as_rgb

        if self.pixels.is_labels:
            return self.remember("rgb", None, lambda: np.full((*self.pixels.shape, 3), 128, np.uint8))
        if self.pixels.rgb and self.array().dtype == np.uint8 and self.value_range is None:
            return self.remember(
                "rgb", None, lambda: np.require(self.array()[..., :3], requirements=["C", "W"])
            )
        return self.remember("rgb", None, lambda: as_rgb(grey_levels(self.array(), **self.reading)))

    def affinity(self, settings: AffinityParameters, progress: Progress | None = None) -> "Affinity":
        """The affinity under these settings. A change of σ alone costs nothing."""
        if self.pixels.is_labels:
            return self.remember("affinity", settings.radius, lambda: self._label_affinity(settings.radius))
        # Always starting from one σ keeps the result independent of the order of requests.
        base = settings.replace(sigma=AffinityParameters().sigma)
        affinity = self.remember("affinity", base, lambda: self._image_affinity(base, progress))
        return affinity.with_sigma(settings.sigma)

    def affinity_code(self, settings: AffinityParameters) -> str:
        """The Python expression for `affinity(settings)`."""
        data, spacing = data_code(self.pixels), self.pixels.spacing
        if self.pixels.is_labels:
            return call("sm.label_affinity", data, radius=settings.radius, spacing=spacing)
        edges = [f"edges={data_code(self.edges)}"] if self.edges else []
        return call("sm.image_affinity", data, *edges, **dict(settings), **self.reading, spacing=spacing)

    def cropped(self, box: list[slice]) -> "Picture":
        """A part of the picture. Slices may have steps."""
        return replace(self, pixels=self.pixels.cropped(box), edges=self.edges and self.edges.cropped(box))

    def thinned(self, step: int) -> "Picture":
        """Every `step`-th pixel along each axis."""
        box = [slice(None, None, step)] * len(self.pixels.shape)
        return self if step == 1 else self.remember(f"every {step}", None, lambda: self.cropped(box))

    def step_for(self, size: int) -> int:
        """The least step that thins the picture to about `size` pixels."""
        return max(1, math.ceil((self.size / size) ** (1 / len(self.pixels.shape)) - 0.2))

    def planes(self) -> Iterator["Picture"]:
        """The slices of a stack, one at a time."""
        edges = self.edges.planes() if self.edges else None
        for plane in self.pixels.planes():
            yield replace(self, pixels=plane, edges=next(edges) if edges else None)

    def label_slices(
        self, segmenter: Callable[["Picture", Progress | None], np.ndarray], progress: Progress
    ) -> np.ndarray:
        """Segment each slice of a stack on its own. No two slices share a label."""
        self.pixels.check_size()
        labels, count = np.empty(self.pixels.shape, np.int32), 0
        planes = np.moveaxis(labels, self.pixels.stack_axis, 0)
        for index, plane in enumerate(self.planes()):
            share = portion(progress, index / len(planes), (index + 1) / len(planes))
            planes[index] = segmenter(plane, share) + count
            count = int(planes[index].max())
        return labels

    def _label_affinity(self, radius: float) -> "Affinity":
        return affinities.label_affinity(self.array(), radius, spacing=self.pixels.spacing)

    def _image_affinity(self, settings: AffinityParameters, progress: Progress | None) -> "Affinity":
        options = {**dict(settings), **self.reading, "spacing": self.pixels.spacing, "progress": progress}
        if self.edges:
            check_aligned([self.pixels, self.edges])
            options["edges"] = self.edges.read()
        return affinities.image_affinity(self.array(), **options)
