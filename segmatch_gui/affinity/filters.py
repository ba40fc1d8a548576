"""Texture and contours, of images and volumes alike."""

from collections.abc import Callable, Sequence
from itertools import combinations, product
from typing import Any

import cv2
import numpy as np
from scipy.ndimage import correlate1d

from ..common.bands import bands
from ..common.progress import Progress
from ..common.threads import thread_map

TEXTURE_WINDOW = 3.0
CONTOUR_SCALES = (0.5, 1.0, 2.0)
_CREST_BLUR = 1.0
# An uneven shift, in pixels along each axis, moves every crest off the pixels' centres and onto a crack.
_CREST_SHIFTS = (0.02, 0.05, 0.008)


def roughness(plane: np.ndarray, spacing: np.ndarray, progress: Progress | None = None) -> np.ndarray:
    """(directions, ...): how much a plane goes up and down nearby, along each axis and each diagonal.

    With d the change over one step, it is mean |d| - |mean d|. Unlike the energy of a filter, that is 0 at
    a plain edge and on a slope, so outlines do not become textures of their own.
    """
    units = np.eye(plane.ndim, dtype=int)
    directions = [*units, *(a + sign * b for a, b in combinations(units, 2) for sign in (1, -1))]
    window = TEXTURE_WINDOW / spacing

    def along(direction: np.ndarray, rows: slice) -> np.ndarray:
        part = plane[rows]
        moved = np.pad(part, 1, mode="edge")[tuple(map(slice, 1 + direction, 1 + direction + part.shape))]
        change = moved - part
        return _blur(np.abs(change), window) - np.abs(_blur(change, window))

    return _in_bands(along, directions, plane.shape, window[0], progress)


def contour_strength(
    planes: np.ndarray,
    spacing: np.ndarray,
    progress: Progress | None = None,
    scales: Sequence[float] = CONTOUR_SCALES,
) -> np.ndarray:
    """The mean over `scales` of the gradient of (C, ...) planes. A step of h gives about h."""

    def at(scale: float, rows: slice) -> np.ndarray:
        squares = np.zeros(planes[0, rows].shape, np.float32)
        for plane in planes[:, rows]:
            smooth = _blur(plane, scale / spacing)
            for axis, side in enumerate(spacing):
                squares += _filter(smooth, np.array([-0.5, 0, 0.5]) / side, axis) ** 2
        # The difference over two pixels widens the blur, by a variance of about 0.6 at a step.
        return np.sqrt(squares * np.float32(2 * np.pi * (scale**2 + 0.6)))

    return _in_bands(at, scales, planes.shape[1:], max(scales) / spacing[0], progress).mean(axis=0)


def crests(relief: np.ndarray, progress: Progress | None = None) -> np.ndarray:
    """(ndim, ...): a ridge's height on the cracks that its crest runs through, and 0 on all others.

    Entry [axis, pixel] is the crack between the pixel and the next one along the axis. However thick a
    ridge is, each of its pixels thus belongs to one of its sides.

    >>> crests(np.float32([[0, 0, 1, 5, 4, 0, 0, 0]]))[1]
    array([[0., 0., 0., 5., 0., 0., 0., 0.]], dtype=float32)
    """

    def across(axis: int, rows: slice) -> np.ndarray:
        smooth = part = relief[rows]
        for each in range(part.ndim):
            smooth = _filter(smooth, _bell(_CREST_BLUR, _CREST_SHIFTS[each]), each)
        slope, cracks = _filter(smooth, np.array([-1, 0, 1]), axis), np.zeros(part.shape, np.float32)
        slope, heights, out = (np.moveaxis(array, axis, 0) for array in (slope, part, cracks))
        np.maximum(heights[:-1], heights[1:], out=out[:-1])
        out[:-1] *= (slope[:-1] > 0) & (slope[1:] <= 0)
        return cracks

    return _in_bands(across, range(relief.ndim), relief.shape, _CREST_BLUR, progress)


def _in_bands(
    respond: Callable[[Any, slice], np.ndarray],
    settings: Sequence[Any],
    shape: tuple[int, ...],
    sigma: float,
    progress: Progress | None,
) -> np.ndarray:
    """(settings, ...): responses of filters that blur by up to `sigma`, then look two pixels further."""
    responses, reach = np.empty((len(settings), *shape), np.float32), len(_bell(sigma)) // 2 + 2

    def fill(task: tuple[slice, int]) -> None:
        rows, index = task
        top = max(rows.start - reach, 0)
        response = respond(settings[index], slice(top, rows.stop + reach))
        responses[index, rows] = response[rows.start - top : rows.stop - top]

    parts = bands(shape, least=8 * reach)
    thread_map(fill, list(product(parts, range(len(settings)))), progress)
    return responses


def _blur(plane: np.ndarray, sigmas: Sequence[float] | np.ndarray) -> np.ndarray:
    for axis, sigma in enumerate(sigmas):
        plane = _filter(plane, _bell(sigma), axis)
    return plane


def _bell(sigma: float, shift: float = 0) -> np.ndarray:
    reach = int(3 * sigma + 0.5)
    weights = np.exp(-0.5 * ((np.arange(-reach, reach + 1) + shift) / sigma) ** 2)
    return weights / weights.sum()


def _filter(plane: np.ndarray, weights: np.ndarray, axis: int) -> np.ndarray:
    if plane.ndim == 3:
        return correlate1d(plane, weights, axis, mode="nearest")
    # Several times as fast as SciPy, but only on flat images.
    kernels = [np.ones(1), weights.astype(float)]
    return cv2.sepFilter2D(plane, -1, kernels[axis], kernels[1 - axis], borderType=cv2.BORDER_REPLICATE)
