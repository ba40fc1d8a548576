"""Draw pairs on their picture: spatial bins, fitted ellipses, and numbered matches. No Qt."""

from collections.abc import Sequence

import cv2
import numpy as np

from ...common.progress import Progress, report
from ...describe import PairDescriptors
from ..drawing import flatten, outline

SIDES = ((61, 155, 240), (255, 150, 20))
INTERIORS = ((150, 240, 255), (255, 235, 150))
MATCH = ((40, 220, 120), (240, 90, 170))
THUMBNAIL = 64
_TINT = 150  # of 255: the picture still shows through
_ELLIPSE_POINTS = 48


def paint_bins(rgba: np.ndarray, descriptors: PairDescriptors, row: int) -> None:
    """Tint each spatial bin of a pair, blending the colours where a pixel is shared."""
    box = _square_round(_masks(descriptors, row))
    rgba, weights = rgba[box], descriptors.bin_weights(row, box)
    sides, zones = weights.shape[:2]
    colours = np.stack([SIDES, INTERIORS], axis=1)[:sides, :zones]
    used = weights.max(axis=(0, 1)) > 0
    rgba[used, :3] = np.einsum("szp,szc->pc", weights[:, :, used], colours).clip(0, 255)
    rgba[used, 3] = _TINT
    rgba[used & ~cv2.erode(used.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool), 3] = 255


def ellipse_strokes(descriptors: PairDescriptors, row: int) -> np.ndarray:
    """Each segment's ellipse and its two axes, as (strokes, 2, 2) starts and steps."""
    segments, strokes = descriptors.segments, []
    angles = np.linspace(0, 2 * np.pi, _ELLIPSE_POINTS + 1)
    for member in descriptors.members[row]:
        down, right = np.sin(2 * np.pi * segments.tilts[member]), np.cos(2 * np.pi * segments.tilts[member])
        # A filled ellipse has these variances when its half-axes are two standard deviations.
        axes = 2 * np.sqrt(segments.eigenvalues[member])[:, None] * [(down, right), (right, -down)]
        ring = segments.centres[member] + np.column_stack([np.cos(angles), np.sin(angles)]) @ axes
        strokes.append(np.stack([ring[:-1], np.diff(ring, axis=0)], axis=1))
        strokes.append(np.stack([segments.centres[member] - axes, 2 * axes], axis=1))
    return np.vstack(strokes)


def mark_matches(
    rgb: np.ndarray, descriptors: PairDescriptors, rows: Sequence[int], progress: Progress | None = None
) -> tuple[np.ndarray, list[np.ndarray]]:
    """RGBA with these pairs tinted and numbered from 1, and a close-up of each."""
    rgba, close_ups = np.zeros((*rgb.shape[:2], 4), np.uint8), list[np.ndarray]()
    for row in rows:
        report(progress, len(close_ups) / len(rows))
        box = _square_round(masks := _masks(descriptors, row))
        own = np.zeros_like(rgba[box])
        for mask, colour in zip(masks, MATCH, strict=False):
            own[mask[box]] = (*colour, 70)
            own[outline(mask[box])] = (*colour, 255)
        cv2.copyTo(own, own[..., 3], rgba[box])
        step = 1 + len(own) // (4 * THUMBNAIL)
        close_ups.append(thumbnail(flatten(own[::step, ::step], rgb[box][::step, ::step])))
    height = max(8, max(rgb.shape) // 36)
    for rank, row in enumerate(rows, 1):
        y, x = descriptors.segments.centres[descriptors.members[row]].mean(axis=0)
        _write(rgba, str(rank), (round(x - height / 2), round(y + height / 2)), height)
    return rgba, close_ups


def thumbnail(rgb: np.ndarray) -> np.ndarray:
    """A small copy, of the same proportions."""
    size = [max(1, round(side * THUMBNAIL / max(rgb.shape[:2]))) for side in rgb.shape[1::-1]]
    return cv2.resize(rgb, size, interpolation=cv2.INTER_AREA)


def _masks(descriptors: PairDescriptors, row: int) -> list[np.ndarray]:
    return [descriptors.segments.numbers == member for member in descriptors.members[row].tolist()]


def _square_round(masks: list[np.ndarray]) -> tuple[slice, ...]:
    mask = masks[0] | masks[-1]
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    side = max(width, height) + 6
    starts = np.clip([top + (height - side) // 2, left + (width - side) // 2], 0, None)
    starts = np.minimum(starts, np.maximum(np.subtract(mask.shape, side), 0))
    return tuple(slice(start, start + side) for start in starts)


def _write(rgba: np.ndarray, text: str, corner: tuple[int, int], height: int) -> None:
    """White on a dark halo, which reads on any picture."""
    font, weight = cv2.FONT_HERSHEY_SIMPLEX, 1 + height // 12
    near = tuple(slice(max(place - 2 * height, 0), max(place + 2 * height, 1)) for place in corner[::-1])
    rgba, corner = rgba[near], (corner[0] - near[1].start, corner[1] - near[0].start)
    ink = np.zeros(rgba.shape[:2], np.uint8)
    cv2.putText(ink, text, corner, font, cv2.getFontScaleFromHeight(font, height), 255, weight, cv2.LINE_AA)
    halo = cv2.dilate(ink, np.ones((2 * weight + 1,) * 2, np.uint8)) > 64
    rgba[halo, :3], rgba[halo, 3] = ink[halo, None], 255
