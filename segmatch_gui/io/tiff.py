"""Decode TIFF files: photographs, stacks, and a microscope's channels."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import tifffile

from ..common.limits import MAX_CHANNELS, check_pixel_count
from .decoded import LABELS_MARK, Decoded, from_palette, without_alpha
from .files import check_byte_count


def decode_tiff(path: Path) -> Decoded:
    """The file's first series, upright, after checking the size that it declares."""
    with tifffile.TiffFile(path) as tiff:
        _check_last_page(tiff)
        series = tiff.series[0]
        page, shape, axes = series.keyframe, series.get_shape(True), series.get_axes(True)
        # A stack that was written page by page is many series. Others of another size are thumbnails.
        parts = [part for part in tiff.series if (part.shape, part.dtype) == (series.shape, series.dtype)]
        if len(parts) > 1:
            shape, axes = (len(parts), *shape), f"I{axes}"
        check_pixel_count([n for n, axis in zip(shape, axes, strict=True) if axis not in "SC"], "The image")
        check_byte_count(shape, series.dtype.itemsize)
        if LABELS_MARK in page.description:
            return Decoded(series.asarray(), marked=True)
        pixels = np.stack([part.asarray() for part in parts]) if parts[1:] else series.asarray()
        kind = tifffile.PHOTOMETRIC(page.photometric).name
        orientation = page.tags.valueof("Orientation", 1)
        palette = page.colormap
    pixels = _upright(pixels.reshape(shape), orientation, axes.index("Y"), axes.index("X"))
    if kind == "PALETTE" and palette is not None:
        return from_palette(pixels, palette.T >> (8 if palette.max() > 255 else 0))
    if kind == "MINISWHITE":
        pixels = -pixels if pixels.dtype.kind == "f" else ~pixels
    if "S" not in axes and "C" not in axes:
        return Decoded(pixels)
    pixels = np.moveaxis(pixels, axes.index("S" if "S" in axes else "C"), -1)
    if kind == "SEPARATED":
        full = np.iinfo(pixels.dtype).max
        clear = full - pixels.astype(np.float32)
        return Decoded(np.rint(clear[..., :3] * clear[..., 3:4] / full).astype(pixels.dtype), channels=True)
    return without_alpha(pixels) if kind == "RGB" else _channels(pixels, page.extrasamples)


def _check_last_page(tiff: tifffile.TiffFile) -> None:
    """tifffile only logs that a page points to a missing one, and gives the stack up to there."""
    tiff.filehandle.seek(tiff.pages.next_page_offset or 0)
    if any(tiff.filehandle.read(tiff.tiff.offsetsize)):
        raise ValueError(f"The file is damaged or truncated after page {len(tiff.pages):,}.")


def _channels(pixels: np.ndarray, extra_samples: Sequence[int]) -> Decoded:
    """All the channels but those that the file calls alpha. Two become red and green."""
    if alphas := [index for index, meaning in enumerate(extra_samples, -len(extra_samples)) if meaning]:
        pixels = np.delete(pixels, alphas, axis=-1)
    count = pixels.shape[-1]
    if count > MAX_CHANNELS:
        raise ValueError(f"The image has {count:,} channels; the limit is {MAX_CHANNELS}.")
    if count == 2:
        pixels = np.concatenate([pixels, np.zeros_like(pixels[..., :1])], axis=-1)
    return Decoded(pixels[..., 0]) if count == 1 else Decoded(pixels, channels=True)


def _upright(pixels: np.ndarray, orientation: int, rows: int, columns: int) -> np.ndarray:
    """Apply a TIFF orientation: 5 to 8 are 1 to 4 after a transposition."""
    if orientation > 4:
        pixels = pixels.swapaxes(rows, columns)
    return np.flip(pixels, [(), (columns,), (rows, columns), (rows,)][(orientation - 1) % 4])
