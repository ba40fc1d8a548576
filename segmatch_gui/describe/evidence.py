"""Collect an image's votes, a band of rows at a time."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ..common.bands import bands
from ..common.images import ValueRange, grey_levels, luma, own_range
from ..common.progress import Progress
from ..common.threads import thread_map
from .parameters import DescriptorParameters
from .votes import Votes, chroma_votes, gradient, level_votes, orientation_votes, pattern_votes

STEPS = 5  # positions in each orientation bin that the dominant direction can take
_COARSE_BLUR = 2.0
_REACH = 9  # the rows that the blur, cut off at 4σ, and the gradient see beyond a band
_SLOPE_EDGES = (1, 2, 4, 8, 16)
_TONE_EDGES = (64, 128, 192)


class Evidence(NamedTuple):
    """An image's votes, by the name of the part that they fill."""

    directions: dict[str, list[Votes]]
    """Gathered in the spatial bins."""
    counts: dict[str, Votes]
    """Gathered over whole segments."""


def collect_evidence(
    picture: np.ndarray,
    value_range: ValueRange | None,
    settings: DescriptorParameters,
    progress: Progress | None,
) -> Evidence:
    """The votes that `settings` ask for, from a `checked_picture`."""
    if value_range is None:
        low, high = own_range(picture)
        value_range = (low, high) if low < high else None
    runs, width = bands(picture.shape[:2], 4), picture.shape[1]
    seen = [slice(max(rows.start - _REACH, 0), rows.stop + _REACH) for rows in runs]
    found = thread_map(lambda rows: _votes(grey_levels(picture[rows], value_range), settings), seen, progress)
    if len(found) == 1:
        return found[0]
    own = [
        slice((rows.start - wider.start) * width, (rows.stop - wider.start) * width)
        for rows, wider in zip(runs, seen, strict=True)
    ]
    # Each part is let go as it is joined, so that only one is ever held twice.
    directions = {
        name: [
            _joined(same, own) for same in zip(*(band.directions.pop(name) for band in found), strict=True)
        ]
        for name in list(found[0].directions)
    }
    counts = {name: _joined([band.counts.pop(name) for band in found], own) for name in list(found[0].counts)}
    return Evidence(directions, counts)


def _joined(votes: Sequence[Votes], own: list[slice]) -> Votes:
    """One `Votes` from each band's `own` pixels."""
    bins = [band.bins[pixels] for band, pixels in zip(votes, own, strict=True)]
    weights = [band.weights[p] for band, p in zip(votes, own, strict=True) if band.weights is not None]
    return Votes(np.concatenate(bins), np.concatenate(weights) if weights else None, votes[0].size)


def _votes(levels: np.ndarray, settings: DescriptorParameters) -> Evidence:
    size = settings.orientations * (STEPS if settings.dominant_orientation else 1)
    soft = settings.assignment == "soft" and not settings.dominant_orientation
    brightness = np.ascontiguousarray(luma(levels))
    turns, slopes = gradient(brightness, settings.sobel)
    directions = {"orientation": orientation_votes(turns, slopes, size, settings.weakest_gradient, soft)}
    counts = {}
    if settings.chroma != "none" and levels.shape[-1] == 3:
        counts["chroma"] = chroma_votes(levels, settings.chroma, settings.normalised_chroma)
    if settings.texture:
        coarse = gradient(cv2.GaussianBlur(brightness, (0, 0), _COARSE_BLUR), settings.sobel)
        directions["coarse"] = orientation_votes(*coarse, size, settings.weakest_gradient / 2, soft)
        counts["strength"] = level_votes(slopes, _SLOPE_EDGES)
        counts["pattern"] = pattern_votes(brightness)
        counts["tone"] = level_votes(brightness, _TONE_EDGES)
    return Evidence(directions, counts)
