"""Read image files as they are meant to be seen."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps, ImageSequence, UnidentifiedImageError

from ..common.limits import MAX_PIXELS, check_pixel_count
from .files import TIFF_SUFFIXES, PathLike, check_byte_count, reading
from .npy import read_npy

LABELS_MARK = "SegMatch labels"
"""The description in the label images that SegMatch writes."""

# Pillow would hand EPS files to Ghostscript; only formats that it decodes itself are let in.
_PILLOW_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "PPM", "WEBP", "TIFF")


class Decoded(NamedTuple):
    """What an image file holds."""

    pixels: np.ndarray
    colour: bool = False  # whether the last axis holds red, green and blue
    indices: np.ndarray | None = None  # into the palette, if there is one
    marked: bool = False  # whether SegMatch wrote it as labels


def read_image(path: PathLike) -> np.ndarray:
    """An image file's pixels, upright and at their full depth.

    Palette and CMYK images become RGB, 1-bit images 0 and 255, and alpha is dropped.

    Returns
    -------
    (H, W) or (H, W, 3) array, after a further axis if the file holds a stack
    """
    with reading(path) as file:
        return decode(file).pixels


def decode(path: Path) -> Decoded:
    """Decode a file by its suffix, after checking the size that it declares."""
    suffix = path.suffix.lower()
    decoder = _decode_tiff if suffix in TIFF_SUFFIXES else _decode_npy if suffix == ".npy" else _decode_pillow
    decoded = decoder(path)
    pixels = decoded.pixels
    if pixels.dtype.kind not in "buif" or pixels.ndim - decoded.colour not in (2, 3):
        raise ValueError(f"Expected a 2D or 3D image of real numbers; got {pixels.dtype}, {pixels.shape}.")
    if pixels.dtype.kind == "b":
        return decoded._replace(pixels=np.where(pixels, np.uint8(255), np.uint8(0)))
    return decoded._replace(pixels=np.require(pixels, pixels.dtype.newbyteorder("="), ["C", "W"]))


def is_label_type(dtype: np.dtype) -> bool:
    """Whether these are integers wider than any camera's, which napari too takes for labels."""
    return dtype.kind in "iu" and dtype.itemsize >= 4


def _without_alpha(pixels: np.ndarray) -> Decoded:
    """Decode grey or RGB samples on the last axis, each with or without alpha."""
    return Decoded(pixels[..., 0]) if pixels.shape[-1] < 3 else Decoded(pixels[..., :3], colour=True)


def _decode_npy(path: Path) -> Decoded:
    with path.open("rb") as file:
        array = read_npy(file, path.stat().st_size)
    has_samples = array.ndim > 2 and array.shape[-1] in (1, 3, 4) and not is_label_type(array.dtype)
    decoded = _without_alpha(array) if has_samples else Decoded(array)
    check_pixel_count(array.shape[:-1] if decoded.colour else decoded.pixels.shape, "The image")
    return decoded


def _decode_pillow(path: Path) -> Decoded:
    try:
        image = Image.open(path, formats=_PILLOW_FORMATS)
    except Image.DecompressionBombError:
        raise ValueError(f"The image has more pixels than the limit of {MAX_PIXELS:,}.") from None
    except UnidentifiedImageError:
        raise ValueError(f"The file is damaged, or is none of {', '.join(_PILLOW_FORMATS)}.") from None
    with image:
        # The further frames of a camera's JPEG are previews and depth maps, not a stack.
        frames = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
        check_pixel_count((frames, *image.size[::-1]) if frames > 1 else image.size[::-1], "The image")
        if frames > 1:
            return Decoded(
                np.stack([np.asarray(frame.convert("RGB")) for frame in ImageSequence.Iterator(image)]), True
            )
        if _has_deep_colour(image):
            return _decode_deep_colour(path)
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode in ("P", "PA"):
            return _from_palette(np.array(image.getchannel(0)), np.reshape(image.getpalette() or [], (-1, 3)))
        pixels = np.array(image.convert("RGB") if image.mode in ("CMYK", "YCbCr") else image)
        if image.format == "PPM" and image.mode == "I":
            pixels = pixels.astype(np.uint16)
        if pixels.ndim == 3:
            return _without_alpha(pixels)
        return Decoded(pixels, marked=image.info.get("Description") == LABELS_MARK)


def _has_deep_colour(image: Image.Image) -> bool:
    """Whether a colour PNG or PPM has 16 bits a sample, of which Pillow would keep only eight."""
    if image.format not in ("PNG", "PPM") or len(image.getbands()) == 1:
        return False
    layout = image.tile[0].args  # type: ignore[attr-defined]
    return ";16" in layout if isinstance(layout, str) else layout[-1] > 255


def _decode_deep_colour(path: Path) -> Decoded:
    import cv2

    pixels = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR_RGB | cv2.IMREAD_ANYDEPTH)
    if pixels is None:
        raise ValueError("The file is damaged or truncated.")
    return Decoded(pixels, colour=True)


def _from_palette(indices: np.ndarray, palette: np.ndarray) -> Decoded:
    colours = np.zeros((max(len(palette), 256), 3), np.uint8)
    colours[: len(palette)] = palette
    if (colours == colours[:, :1]).all():
        return Decoded(colours[:, 0][indices], indices=indices)
    return Decoded(colours[indices], colour=True, indices=indices)


def _decode_tiff(path: Path) -> Decoded:
    import tifffile

    with tifffile.TiffFile(path) as tiff:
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
        pixels = (np.stack([part.asarray() for part in parts]) if parts[1:] else series.asarray()).reshape(
            shape
        )
        kind = tifffile.PHOTOMETRIC(page.photometric).name
        orientation = page.tags.valueof("Orientation", 1)
        palette = page.colormap
    pixels = _upright(pixels, orientation, axes.index("Y"), axes.index("X"))
    if kind == "PALETTE" and palette is not None:
        return _from_palette(pixels, palette.T >> (8 if palette.max() > 255 else 0))
    if kind == "MINISWHITE":
        pixels = -pixels if pixels.dtype.kind == "f" else ~pixels
    if "S" not in axes and "C" not in axes:
        return Decoded(pixels)
    pixels = np.moveaxis(pixels, axes.index("S" if "S" in axes else "C"), -1)
    if kind == "SEPARATED":
        full = np.iinfo(pixels.dtype).max
        clear = full - pixels.astype(np.float32)
        return Decoded(np.rint(clear[..., :3] * clear[..., 3:4] / full).astype(pixels.dtype), colour=True)
    has_alpha = kind == "RGB" or any(page.extrasamples)
    return _without_alpha(pixels) if has_alpha else _channels_as_colour(pixels)


def _channels_as_colour(pixels: np.ndarray) -> Decoded:
    """A microscope's two or three channels as red, green and blue, so that none is taken for alpha."""
    count = pixels.shape[-1]
    if count > 3:
        raise ValueError(
            f"The image has {count} channels, and a file is read with at most 3. Save the ones that matter, "
            "or open it with napari's own reader."
        )
    return Decoded(np.pad(pixels, [(0, 0)] * (pixels.ndim - 1) + [(0, 3 - count)]), colour=True)


def _upright(pixels: np.ndarray, orientation: int, rows: int, columns: int) -> np.ndarray:
    """Apply a TIFF orientation: 5 to 8 are 1 to 4 after a transposition."""
    if orientation > 4:
        pixels = pixels.swapaxes(rows, columns)
    return np.flip(pixels, [(), (columns,), (rows, columns), (rows,)][(orientation - 1) % 4])
