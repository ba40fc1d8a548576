"""The measurements that a vector is put together from. Each is an array (pairs, sides, ...)."""

import numpy as np

from .bins import SpatialBins
from .evidence import STEPS, Evidence
from .parameters import DescriptorParameters
from .segments import Segments
from .votes import CHROMA_BINS, Votes, tally


def direction_parts(
    evidence: Evidence, bins: SpatialBins, settings: DescriptorParameters
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The orientation histograms, and the direction in turns that each pair's first bin points in."""
    parts = {name: bins.gather(ballots) for name, ballots in evidence.directions.items()}
    references = np.zeros(len(bins.members))
    if settings.dominant_orientation:
        # A bin's histogram value at every step of rotation: the steps under a box, or under a triangle.
        size = settings.orientations * STEPS
        apart = np.abs((np.arange(size)[:, None] - np.arange(size) + size // 2) % size - size // 2) / STEPS
        triangle = np.maximum(1 - apart, 0)
        peaks = (parts["orientation"].sum(axis=(1, 2)) @ triangle).argmax(axis=1)
        window = triangle if settings.assignment == "soft" else apart < 0.5
        chosen = (peaks[:, None, None, None] + np.arange(0, size, STEPS)) % size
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
