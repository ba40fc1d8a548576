"""The sizes and kinds of picture that the benchmarks share."""

from pathlib import Path

import numpy as np

import segmatch_gui as sm

SHAPES = (80, 120), (321, 481), (2048, 2048), (4000, 6000)


def photograph(data: Path) -> np.ndarray:
    return sm.read_image(data / "BSDS500/images/val/97033.jpg")


def tiled(image: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Mirrored copies, which keep the structure a pixel the same at every size."""
    widths = [(0, max(0, wanted - side)) for wanted, side in zip(shape, image.shape, strict=False)]
    return np.pad(image, widths + [(0, 0)] * (image.ndim - 2), "symmetric")[: shape[0], : shape[1]].copy()
