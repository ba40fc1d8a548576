"""The one affinity type, which serves every measure, the merger and the detector."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..common.labels import check_same_shape, checked_labels
from ..common.numbering import number_segments
from ..common.progress import Progress
from .neighbourhood import Disc, Neighbourhood, positive
from .sums import neighbour_sums
from .weights import Field, Run, pairs_around, step_range, weigh

_EXACT_IN_FLOAT32 = 2**24
_ALL_OR_NOTHING = 1e-3  # a σ at which whole numbers that differ have affinity 0


@dataclass(frozen=True, eq=False)
class Cue:
    """Values in slots, (channels, slots), and the σ of the Gaussian that turns them into affinities."""

    values: np.ndarray
    sigma: float


@dataclass(frozen=True, eq=False)
class Term:
    """A product of cues and tables, and its weight in the mean that makes an affinity."""

    features: tuple[Cue, ...] = ()  # pixels are alike where these differ little
    barriers: tuple[Cue, ...] = ()  # ... and where these stay low on the cracks between them; see Disc.lines
    tables: tuple[np.ndarray, ...] = ()  # affinities stored outright, (K, slots)
    share: float = 1.0


@dataclass(frozen=True, eq=False)
class Affinity:
    """M(m, n), the chance that neighbours m and n share a segment.

    It holds cues, not pairs: affinities are computed where they are used. Make one with
    `image_affinity`, `label_affinity`, `point_affinity`, `mean_affinity` or `joint_affinity`.
    """

    neighbourhood: Neighbourhood
    terms: tuple[Term, ...]
    sigma: float | None = None  # None where no single σ sets it, as for a labeling or a mean

    def __post_init__(self) -> None:
        # Kernels check no bounds, so a cue in another layout would be read past its end.
        slots = self.neighbourhood.slot_count
        for term in self.terms:
            for cues, length in ((term.features, slots), (term.barriers, slots * len(self.shape))):
                if any(cue.values.shape[1:] != (length,) for cue in cues):
                    raise ValueError(f"A cue's rows must be {length:,} long to fit this neighbourhood.")

    def __repr__(self) -> str:
        return f"Affinity(shape={self.shape}, radius={self.radius:g}, sigma={self.sigma})"

    @property
    def shape(self) -> tuple[int, ...]:
        return self.neighbourhood.shape

    @property
    def radius(self) -> float:
        return self.neighbourhood.radius

    def with_sigma(self, sigma: float) -> "Affinity":
        """The same cues at another σ, without computing them again."""
        if self.sigma is None:
            raise ValueError("This affinity has no σ to change: it comes from a labeling or from a mean.")
        sigma, old = positive(sigma, "σ (sigma)"), self.sigma

        def widened(cues: tuple[Cue, ...]) -> tuple[Cue, ...]:
            return tuple(Cue(cue.values, cue.sigma / old * sigma) for cue in cues)

        terms = (replace(t, features=widened(t.features), barriers=widened(t.barriers)) for t in self.terms)
        return Affinity(self.neighbourhood, tuple(terms), sigma)

    def of_labels(self, labels: ArrayLike) -> "Affinity":
        """The affinity of a labeling of the same pixels or points, with the same neighbours."""
        return labeling_over(self.neighbourhood, labels)

    def expected_size(self, progress: Progress | None = None) -> np.ndarray:
        """E_m: how many of each pixel's neighbours, itself included, are expected to share its segment."""
        return neighbour_sums(self.neighbourhood, self.field, self.field, False, progress)[0].copy()

    def disc(self, index: Sequence[int]) -> tuple[tuple[np.ndarray, ...], np.ndarray]:
        """One pixel's neighbours, itself first, as a NumPy index; and its affinity with each of them."""
        if len(index) != len(self.shape) or not all(
            0 <= i < n for i, n in zip(index, self.shape, strict=True)
        ):
            raise ValueError(f"The pixel {tuple(index)} lies outside the shape {self.shape}.")
        graph = self.neighbourhood.graph
        slot = int(self.neighbourhood.slot_of(np.asarray(np.ravel_multi_index(tuple(index), self.shape))))
        steps = graph.steps[slice(*step_range(graph, slot))]
        weights = np.ones(len(steps) + 1, np.float32)
        scratch = np.empty((2, len(weights)), np.float32)
        weigh(self.field, pairs_around(graph, slot), weights[1:], scratch)
        pixels = self.neighbourhood.pixel_of(np.append(slot, slot + steps))
        return np.unravel_index(pixels[pixels >= 0], self.shape), weights[pixels >= 0]

    def planes(self) -> np.ndarray:
        """(K, *shape): each pixel's affinity with the one at `neighbourhood.offsets[k]`, or 0 if outside."""
        return self.neighbourhood.pixels(self.table())

    def table(self) -> np.ndarray:
        """`planes` laid out in slots, (K, slots)."""
        disc = self.neighbourhood
        if not isinstance(disc, Disc):
            raise ValueError("Only an affinity on a grid of pixels has planes; this one is between points.")
        table = np.zeros((len(disc.offsets), disc.slot_count), np.float32)
        scratch = np.empty((2, disc.slot_count), np.float32)
        for k, row in enumerate(table):
            run = Run(disc.margin, int(disc.graph.steps[2 * k]), 2 * k)
            weigh(self.field, run, row[disc.margin : -disc.margin], scratch)
        return table

    @cached_property
    def field(self) -> Field:
        """The terms, packed for kernels."""
        features = [cue for term in self.terms for cue in term.features]
        barriers = [cue for term in self.terms for cue in term.barriers]
        tables = [table[None] for term in self.terms for table in term.tables]
        counts = [(_rows(t.features), _rows(t.barriers), len(t.tables)) for t in self.terms]
        disc = self.neighbourhood
        return Field(
            _stacked([cue.values for cue in features], 2),
            _sharpness(features),
            _stacked([cue.values for cue in barriers], 2),
            _sharpness(barriers),
            disc.lines if barriers and isinstance(disc, Disc) else np.empty((0, 0), np.int32),
            _stacked(tables, 3),
            np.cumsum([(0, 0, 0), *counts], axis=0),
            np.array([term.share for term in self.terms], np.float32),
        )


def feature_cue(neighbourhood: Neighbourhood, channels: np.ndarray, sigma: float) -> Cue:
    """The cue of `channels`, shaped (C, *shape)."""
    return Cue(neighbourhood.spread(channels, np.float32, np.nan), positive(sigma, "σ (sigma)"))


def labeling_over(neighbourhood: Neighbourhood, labels: ArrayLike) -> Affinity:
    """The affinity that is 1 where neighbours have one label, else 0."""
    checked = checked_labels(labels)
    check_same_shape(neighbourhood.shape, checked.shape, "The affinity and the labeling")
    numbers, firsts = number_segments(checked)
    digits = (
        numbers[None] if len(firsts) <= _EXACT_IN_FLOAT32 else np.stack(np.divmod(numbers, _EXACT_IN_FLOAT32))
    )
    return Affinity(neighbourhood, (Term((feature_cue(neighbourhood, digits, _ALL_OR_NOTHING),)),))


def _rows(cues: Sequence[Cue]) -> int:
    return sum(len(cue.values) for cue in cues)


def _stacked(arrays: list[np.ndarray], ndim: int) -> np.ndarray:
    if not arrays:
        return np.empty((0,) * ndim, np.float32)
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def _sharpness(cues: Sequence[Cue]) -> np.ndarray:
    """For each channel, the s with 2^(-s·d²) = exp(-d² / 2σ²), kept inside float32's range."""
    sigmas = np.clip([cue.sigma for cue in cues for _ in cue.values], 1e-18, 1e18)
    return (math.log2(math.e) / (2 * sigmas**2)).astype(np.float32)
