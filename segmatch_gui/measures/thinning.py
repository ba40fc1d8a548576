"""Boundaries one pixel thick, drawn as in the BSDS benchmark."""

import numpy as np

from ..common.jit import borrowing_kernel
from ..common.progress import Progress, report


def thin_boundaries(labels: np.ndarray, progress: Progress | None = None) -> np.ndarray:
    """The (H, W) mask of pixels whose 2×2 block, down and to the right, holds several labels, thinned.

    The thinning gives what `skimage.morphology.thin` does, but visits boundary pixels only.

    >>> thin_boundaries(np.array([[1, 1, 2], [1, 1, 2]])).astype(int)
    array([[0, 1, 0],
           [0, 1, 0]])
    """
    framed = np.zeros((labels.shape[0] + 2, labels.shape[1] + 2), bool)
    mask = framed[1:-1, 1:-1]
    across = labels[:, 1:] != labels[:, :-1]
    mask[:-1] = labels[1:] != labels[:-1]
    mask[:, :-1] |= across
    mask[:-1, :-1] |= across[1:]
    pixels = np.flatnonzero(framed)
    count, before = len(pixels), -1
    while count != before:
        before = count
        for removable in _REMOVABLE:
            count = _peel(framed.reshape(-1), framed.shape[1], pixels[:count], removable)
        report(progress, 1 - count / max(len(pixels), 1))
    return mask


def _removable(code: int, turn: int) -> bool:
    """Guo and Hall's rule. The bits of `code` are the 8 neighbours, anticlockwise from the east."""
    ring = [bool(code >> (position + turn) % 8 & 1) for position in range(9)]
    sides = (0, 2, 4, 6)
    arms = sum(not ring[side] and (ring[side + 1] or ring[side + 2]) for side in sides)
    width = min(sum(ring[side + shift] or ring[side + shift + 1] for side in sides) for shift in (0, 1))
    return arms == 1 and 2 <= width <= 3 and not (ring[0] and (ring[1] or ring[2] or not ring[7]))


# The second half of each pass applies the same rule, turned through half a circle.
_REMOVABLE = np.array([[_removable(code, turn) for code in range(256)] for turn in (0, 4)])


@borrowing_kernel
def _peel(mask: np.ndarray, width: int, pixels: np.ndarray, removable: np.ndarray) -> int:
    """Clear all removable pixels at once. Those that stay move to the front of `pixels`; count them."""
    steps = (1, 1 - width, -width, -1 - width, -1, width - 1, width, width + 1)
    kept = 0
    for index in range(len(pixels)):
        pixel, code = pixels[index], 0
        for position in range(8):
            code |= np.int64(mask[pixel + steps[position]]) << position  # type: ignore[assignment]
        if not removable[code]:
            pixels[index], pixels[kept] = pixels[kept], pixel
            kept += 1
    for index in range(kept, len(pixels)):
        mask[pixels[index]] = False
    return kept
