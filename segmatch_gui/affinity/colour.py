"""The values whose differences make the cues of brightness and colour."""

import numpy as np

from ..common.images import luma
from ..common.jit import inline_kernel, kernel
from ..common.progress import Progress
from ..common.threads import thread_map

_PIXELS_PER_TASK = 2**18
_RUN = 1024
# sRGB's curve at 16 points a grey level: exact at whole levels, and within 1e-7 between them.
_STEPS = 16
_CODED = np.arange(255 * _STEPS + 2) / (255 * _STEPS)
_LINEAR = np.where(_CODED > 0.04045, ((_CODED + 0.055) / 1.055) ** 2.4, _CODED / 12.92).astype(np.float32)
# From linear sRGB to XYZ, over the D65 white point.
_TO_XYZ = np.array(
    [[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]]
) / [[0.95047], [1.0], [1.08883]]
_MIX = _TO_XYZ.astype(np.float32)
_L, _L_OFFSET, _A, _B = np.float32(2.55) * np.array([116, 16, 500, 200], np.float32)
_KNEE, _SLOPE, _FOOT = np.array([0.008856, 7.787, 16 / 116], np.float32)


def intensity(levels: np.ndarray) -> np.ndarray:
    """(C, ...): the luma of RGB. Other channels stay apart, since no one mix of them is their brightness."""
    return luma(levels)[None] if levels.shape[-1] == 3 else np.moveaxis(levels, -1, 0)


def lab(levels: np.ndarray, progress: Progress | None = None) -> np.ndarray:
    """(3, ...): CIELAB, scaled so that lightness runs from 0 to 255. A grey image gives lightness alone.

    >>> lab(np.float32([[255, 0, 0]])).ravel().round()
    array([136., 204., 171.], dtype=float32)
    """
    count = levels.shape[-1]
    if count not in (1, 3):
        raise ValueError(f'The cue "lab" needs an RGB image, not {count} channels. Use "channels".')
    pixels = levels.reshape(-1, count)
    planes = np.empty((3, len(pixels)), np.float32)
    thread_map(
        lambda start: _convert(pixels[start : start + _PIXELS_PER_TASK], planes, start),
        range(0, len(pixels), _PIXELS_PER_TASK),
        progress,
    )
    return planes[:count].reshape(count, *levels.shape[:-1])


@kernel
def _convert(pixels: np.ndarray, planes: np.ndarray, first: int) -> None:
    """The look-ups of a run come first, so that its arithmetic vectorises."""
    linear, bent = np.empty((3, _RUN), np.float32), np.empty((3, _RUN), np.float32)
    for start in range(0, len(pixels), _RUN):
        count = min(_RUN, len(pixels) - start)
        for channel in range(3):
            levels = pixels[start:, channel % pixels.shape[1]]
            for i in range(count):
                place = min(max(levels[i], np.float32(0)), np.float32(255)) * np.float32(_STEPS)
                below = np.uint32(place)
                rise = _LINEAR[below + np.uint32(1)] - _LINEAR[below]
                linear[channel, i] = _LINEAR[below] + rise * (place - np.float32(below))
        for axis in range(3):
            red, green, blue = _MIX[axis]
            for i in range(count):
                bent[axis, i] = _bend(red * linear[0, i] + green * linear[1, i] + blue * linear[2, i])
        lightness, a, b = planes[0, first + start :], planes[1, first + start :], planes[2, first + start :]
        for i in range(count):
            lightness[i] = _L * bent[1, i] - _L_OFFSET
            a[i], b[i] = _A * (bent[0, i] - bent[1, i]), _B * (bent[1, i] - bent[2, i])


@inline_kernel
def _bend(value: np.float32) -> np.float32:
    """CIELAB's cube root with a straight foot, by two steps of Halley's method from value^(5/16)."""
    safe = max(value, _KNEE)
    root = np.sqrt(np.sqrt(safe * np.sqrt(np.sqrt(safe))))
    for _ in range(2):
        cube = root * root * root
        root *= (cube + safe + safe) / (cube + cube + safe)
    return root if value > _KNEE else _SLOPE * value + _FOOT
