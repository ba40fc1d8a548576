"""One vector for each pair of adjacent segments."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..common.images import ValueRange
from ..common.interrupt import interruptible
from ..common.labels import check_same_shape, checked_labels
from ..common.progress import Progress, portion
from ..common.threads import thread_map
from .bins import SpatialBins
from .colour import checked_picture
from .evidence import Evidence, collect_evidence
from .parameters import DescriptorParameters
from .parts import count_part, direction_parts, shape_part
from .segments import Segments, measure_segments


@dataclass(frozen=True, eq=False)
class PairDescriptors:
    """The descriptors of one labeling.

    Attributes
    ----------
    pairs : (n, 2) array
        The labels of each pair, the upper or left segment first. V0 has each segment's label twice.
    vectors : (n, d) float32 array
        The parts, one after another. Each holds the first segment's values, then the second's.
    layout
        Each part's name and shape, such as ``{"orientation": (2, 1, 12), "shape": (2, 2), ...}``.
    members : (n, 2) array, or (n, 1) for V0
        Each pair's indices into `segments`.
    references : (n,) array
        The direction of each pair's first orientation bin, in turns clockwise from rightwards.
    """

    pairs: np.ndarray
    vectors: np.ndarray
    layout: dict[str, tuple[int, ...]]
    members: np.ndarray = field(repr=False)
    references: np.ndarray = field(repr=False)
    segments: Segments = field(repr=False)
    bins: SpatialBins = field(repr=False)

    def __len__(self) -> int:
        return len(self.pairs)

    def part(self, name: str) -> np.ndarray:
        """The columns of one part, as (n, *layout[name])."""
        if name not in self.layout:
            raise ValueError(f"These vectors have no part {name!r}; they have {', '.join(self.layout)}.")
        columns = [column.partition("_")[0] == name for column in self.columns]
        return self.vectors[:, columns].reshape(len(self), *self.layout[name])

    @property
    def columns(self) -> list[str]:
        """A name for each value of a vector, such as `chroma_b3`: the part, the segment and the bin."""
        return [
            f"{name}_{side}{index}"
            for name, (sides, *rest) in self.layout.items()
            for side in "ab"[:sides]
            for index in range(math.prod(rest))
        ]

    def bin_weights(self, row: int, box: tuple[slice, ...] = ()) -> np.ndarray:
        """How much each pixel counts in each spatial bin of a pair, as (sides, zones, H, W) cut to `box`."""
        weights = self.bins.weights(row, box)
        return weights if self.members[row, 0] == self.bins.members[row, 0] else weights[::-1]


def pair_descriptors(
    image: ArrayLike,
    labels: ArrayLike,
    parameters: DescriptorParameters | None = None,
    *,
    value_range: ValueRange | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> PairDescriptors:
    """Describe each pair of 4-adjacent segments by its gradients, shapes and colours.

    An orientation histogram is ``h[k] = Σ |∇I(p)|`` over the pixels p of one spatial bin whose gradient
    is nearest to direction k. Each histogram is scaled to length 1, and the eigenvalues together.

    Parameters
    ----------
    image : (H, W) or (H, W, 3) array
    labels : (H, W) array of whole numbers
        Every value is a segment, 0 too. With a single segment there are no pairs, and so no rows.
    parameters, **settings
        A `DescriptorParameters`, and changes to it, such as ``variant="V5"``.
    value_range
        The values that stand for black and white. By default those of uint8, else the image's extremes.

    Examples
    --------
    >>> d = pair_descriptors(np.zeros((2, 3, 3)), [[7, 7, 7], [5, 5, 9]])
    >>> d.pairs.tolist(), d.vectors.shape
    ([[7, 5], [7, 9], [5, 9]], (3, 48))
    """
    parameters = (parameters or DescriptorParameters()).replace(**settings)
    return describe_labelings(image, [labels], parameters, value_range=value_range, progress=progress)[0]


def describe_labelings(
    image: ArrayLike,
    labelings: Sequence[ArrayLike],
    parameters: DescriptorParameters | None = None,
    *,
    value_range: ValueRange | None = None,
    progress: Progress | None = None,
) -> list[PairDescriptors]:
    """`pair_descriptors` for several labelings of one image, which share the work on its pixels."""
    settings, picture = parameters or DescriptorParameters(), checked_picture(image)
    checked = [checked_labels(labels) for labels in labelings]
    for labels in checked:
        check_same_shape(picture.shape[:2], labels.shape, "The image and its labeling")

    def run(progress: Progress | None) -> list[PairDescriptors]:
        evidence = collect_evidence(picture, value_range, settings, portion(progress, 0, 0.6))
        return thread_map(lambda one: _describe(evidence, one, settings), checked, portion(progress, 0.6, 1))

    return interruptible(run, progress)


def descriptor_table(scales: Mapping[int, PairDescriptors]) -> dict[str, np.ndarray]:
    """The rows of several labelings, each under its number, as the plain arrays that are exported.

    They are `scales` (n,), `pairs` (n, 2), `centres` (n, 2, 2), `vectors` (n, d) and `columns` (d,).
    """
    each = list(scales.values())
    if not each:
        raise ValueError("A table needs the descriptors of at least one labeling.")
    return {
        "scales": np.repeat(list(scales), list(map(len, each))),
        "pairs": np.vstack([one.pairs for one in each]),
        "centres": np.vstack([one.segments.centres[one.members[:, [0, -1]]] for one in each]),
        "vectors": np.vstack([one.vectors for one in each]),
        "columns": np.array(each[0].columns),
    }


def _describe(evidence: Evidence, labels: np.ndarray, settings: DescriptorParameters) -> PairDescriptors:
    segments = measure_segments(labels)
    bins = SpatialBins(segments, settings)
    directions, references = direction_parts(evidence, bins, settings)
    reversed_rows = _is_reversed(segments.centres[bins.members], references, settings)
    members = bins.members.copy()
    for array in (members, *directions.values()):
        array[reversed_rows] = array[reversed_rows, ::-1]
    parts = {"orientation": directions.pop("orientation")}
    if settings.shape != "none":
        tilts = segments.tilts[members] - references[:, None]
        parts["shape"] = shape_part(segments.eigenvalues[members], tilts, settings)
    for name, votes in evidence.counts.items():
        parts[name] = count_part(name, votes, segments, settings)[members]
    parts |= directions
    vectors = np.hstack([part.reshape(len(part), math.prod(part.shape[1:])) for part in parts.values()])
    layout = {name: part.shape[1:] for name, part in parts.items()}
    pairs = segments.values[members[:, [0, -1]]]
    return PairDescriptors(pairs, vectors, layout, members, references, segments, bins)


def _is_reversed(centres: np.ndarray, references: np.ndarray, settings: DescriptorParameters) -> np.ndarray:
    """Whether the second segment comes first: from the top, then the left, or along the reference."""
    down, right = (centres[:, -1] - centres[:, 0]).T
    if settings.dominant_orientation:
        return down * np.sin(2 * np.pi * references) + right * np.cos(2 * np.pi * references) < 0
    return (down < 0) | ((down == 0) & (right < 0))
