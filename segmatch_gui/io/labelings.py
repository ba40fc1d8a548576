"""Read labelings from BSDS files and label images."""

from pathlib import Path

import numpy as np

from ..common.labels import checked_labels
from .decoded import Decoded
from .files import JPEG_SUFFIXES, PathLike, reading
from .images import decode
from .matlab import mat_arrays
from .seg import read_seg


def read_labelings(path: PathLike) -> list[np.ndarray]:
    """The labelings in a file, as integer arrays.

    - `.seg`: one labeling, with each label one more than in the file.
    - `.mat`: each `Segmentation` of `groundTruth`, else each array of `segs`, else every plain array.
    - A label image: its values or palette indices, unchanged. Colours are numbered from 1.
    """
    with reading(path) as file:
        suffix = file.suffix.lower()
        if suffix == ".seg":
            return [read_seg(file)]
        if suffix == ".mat":
            return _mat_labelings(file)
        if suffix in JPEG_SUFFIXES:
            raise ValueError("JPEG alters values near edges, so it cannot hold labels. Use PNG or TIFF.")
        return [labels_of(decode(file))]


def labels_of(decoded: Decoded) -> np.ndarray:
    """The labeling that a decoded image file stands for."""
    if decoded.indices is not None:
        return checked_labels(decoded.indices)
    pixels = decoded.pixels
    if not decoded.channels:
        return checked_labels(pixels)
    if (pixels == pixels[..., :1]).all():
        return checked_labels(pixels[..., 0])
    # Neighbours mostly share a colour, so only the first pixel of each run is sorted.
    colours = pixels.reshape(-1, pixels.shape[-1])
    begins = np.flatnonzero(np.append(True, (colours[1:] != colours[:-1]).any(axis=1)))
    numbers = np.unique(colours[begins], axis=0, return_inverse=True)[1].astype(np.int32).ravel() + 1
    return np.repeat(numbers, np.diff(begins, append=len(colours))).reshape(pixels.shape[:-1])


def _mat_labelings(path: Path) -> list[np.ndarray]:
    variables = mat_arrays(path)
    names = [name for name in variables if name.rpartition(".")[2].lower() == "segmentation"]
    names = names or [name for name in variables if name == "segs"]
    arrays = [array for name in names for array in variables[name]]
    if not arrays and "ucm2" in variables:
        raise ValueError(
            "It holds a contour map (ucm2), not labelings. `segmatch evaluate` scores such maps."
        )
    # Without a known name, scalars and vectors are taken for notes beside the labelings.
    arrays = arrays or [a for group in variables.values() for a in group if a.ndim > 1 and min(a.shape) > 1]
    if not arrays:
        raise ValueError(
            f"It holds no labeling; its numeric variables are: {', '.join(variables) or 'none'}."
        )
    return [checked_labels(array, f"Labeling {number}") for number, array in enumerate(arrays, 1)]
