"""The sizes and kinds of picture that the benchmarks share."""

from pathlib import Path

import numpy as np

import segmatch_gui as sm

SHAPES = (80, 120), (321, 481), (2048, 2048), (4000, 6000)
KINDS = "textured", "noise", "flat"
IMAGES = "134035", "19021", "285079", "41033", "86016"
"""Every twentieth of BSDS500 val, by name. Profile on others, so that these stay a fair test."""


def photograph(data: Path) -> np.ndarray:
    return sm.read_image(data / f"BSDS500/images/val/{IMAGES[1]}.jpg")


def picture(kind: str, shape: tuple[int, int], photo: np.ndarray) -> np.ndarray:
    """One of the `KINDS`, with the photograph's channels."""
    if kind == "textured":
        return tiled(photo, shape)
    full = shape + photo.shape[2:]
    return (
        np.full(full, 128, np.uint8)
        if kind == "flat"
        else np.random.default_rng(0).integers(0, 256, full, np.uint8)
    )


def tiled(image: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Mirrored copies, which keep the structure a pixel the same at every size."""
    widths = [(0, max(0, wanted - side)) for wanted, side in zip(shape, image.shape, strict=False)]
    return np.pad(image, widths + [(0, 0)] * (image.ndim - 2), "symmetric")[: shape[0], : shape[1]].copy()
