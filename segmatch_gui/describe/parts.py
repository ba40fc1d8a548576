"""The measurements that a vector is put together from. Each is an array (pairs, sides, ...)."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..common.images import luma
from ..common.progress import Progress, report
from .bins import SpatialBins
from .parameters import DescriptorParameters
from .segments import Segments
from .votes import (
    CHROMA_BINS,
    Votes,
    chroma_votes,
    gradient,
    level_votes,
    orientation_votes,
    pattern_votes,
    tally,
)

_STEPS = 5  # positions in each orientation bin that the dominant direction can take
_COARSE_BLUR = 2.0
_SLOPE_EDGES = (1, 2, 4, 8, 16)
_TONE_EDGES = (64, 128, 192)


@dataclass(frozen=True)
class Evidence:
    """An image's votes, by the name of the part that they fill."""

    directions: dict[str, list[Votes]]
    """Gathered in the spatial bins."""
    counts: dict[str, Votes]
    """Gathered over whole segments."""


def collect_evidence(
    levels: np.ndarray, settings: DescriptorParameters, progress: Progress | None
) -> Evidence:
    """The votes that `settings` ask for, from `picture_levels`."""
    size = settings.orientations * (_STEPS if settings.dominant_orientation else 1)
    soft = settings.assignment == "soft" and not settings.dominant_orientation
    report(progress, 0)
    brightness = np.ascontiguousarray(luma(levels))
    report(progress, 0.1)
    turns, slopes = gradient(brightness, settings.sobel)
    report(progress, 0.2)
    directions = {"orientation": orientation_votes(turns, slopes, size, settings.weakest_gradient, soft)}
    counts = {}
    report(progress, 0.3)
    if settings.chroma != "none" and levels.shape[-1] == 3:
        counts["chroma"] = chroma_votes(levels, settings.chroma, settings.normalised_chroma)
    if settings.texture:
        report(progress, 0.5)
        coarse = gradient(cv2.GaussianBlur(brightness, (0, 0), _COARSE_BLUR), settings.sobel)
        directions["coarse"] = orientation_votes(*coarse, size, settings.weakest_gradient / 2, soft)
        report(progress, 0.7)
        counts["strength"] = level_votes(slopes, _SLOPE_EDGES)
        counts["pattern"] = pattern_votes(brightness)
        counts["tone"] = level_votes(brightness, _TONE_EDGES)
    return Evidence(directions, counts)


def direction_parts(
    evidence: Evidence, bins: SpatialBins, settings: DescriptorParameters
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The orientation histograms, and the direction in turns that each pair's first bin points in."""
    parts = {name: bins.gather(ballots) for name, ballots in evidence.directions.items()}
    references = np.zeros(len(bins.members))
    if settings.dominant_orientation:
        # A bin's histogram value at every step of rotation: the steps under a box, or under a triangle.
        size = settings.orientations * _STEPS
        apart = np.abs((np.arange(size)[:, None] - np.arange(size) + size // 2) % size - size // 2) / _STEPS
        triangle = np.maximum(1 - apart, 0)
        peaks = (parts["orientation"].sum(axis=(1, 2)) @ triangle).argmax(axis=1)
        window = triangle if settings.assignment == "soft" else apart < 0.5
        chosen = (peaks[:, None, None, None] + np.arange(0, size, _STEPS)) % size
        parts = {name: np.take_along_axis(fine @ window, chosen, axis=-1) for name, fine in parts.items()}
        references = peaks / size
    return {name: unit(part) for name, part in parts.items()}, references


def count_part(name: str, votes: Votes, segments: Segments, settings: DescriptorParameters) -> np.ndarray:
    """One histogram for each segment."""
    histograms = tally(segments.numbers, len(segments.values), votes)
    if name == "chroma" and not settings.joint_chroma:
        table = histograms.reshape(-1, CHROMA_BINS, CHROMA_BINS)
        histograms = np.hstack([table.sum(axis=2), table.sum(axis=1)])
    return unit(histograms)


def shape_part(eigenvalues: np.ndarray, tilts: np.ndarray, settings: DescriptorParameters) -> np.ndarray:
    """From (pairs, sides, 2) variances and (pairs, sides) tilts of the long axes, in turns."""
    phases = (2 * tilts[..., None] + [0, 0.5]) % 1  # an axis is the same after half a turn
    if settings.shape == "eigenvectors":
        nearest = np.floor(phases * settings.shape_bins + 0.5) % settings.shape_bins
        return unit(((nearest[..., None] == np.arange(settings.shape_bins)) * eigenvalues[..., None]).sum(-2))
    values = eigenvalues if settings.shape == "eigenvalues" else phases
    return unit(values.reshape(len(values), 2 * values.shape[1])).reshape(values.shape)


def unit(values: np.ndarray) -> np.ndarray:
    """float32 values scaled to length 1 along the last axis. Zeros stay zeros."""
    lengths = np.sqrt(np.einsum("...i,...i->...", values, values))
    return (values / np.maximum(lengths, 1e-20)[..., None]).astype(np.float32, copy=False)
