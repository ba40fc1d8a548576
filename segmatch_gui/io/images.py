"""Read image files as they are meant to be seen."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, ImageSequence, UnidentifiedImageError

from ..common.limits import MAX_PIXELS, check_pixel_count
from .decoded import LABELS_MARK, Decoded, from_palette, is_label_type, without_alpha
from .files import TIFF_SUFFIXES, PathLike, reading
from .npy import read_npy

# Pillow would hand EPS files to Ghostscript; only formats that it decodes itself are let in.
_PILLOW_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "PPM", "WEBP", "TIFF")


def read_image(path: PathLike, *, channels: bool = False) -> np.ndarray:
    """An image file's pixels, upright and at their full depth.

    Palette and CMYK images become RGB, 1-bit images 0 and 255, and alpha is dropped.

    Parameters
    ----------
    channels
        Whether to give any number of channels, on a last axis that grey images have too. Pass
        `channels=True` to the engine as well, which would take a fourth for alpha and more for a volume.

    Returns
    -------
    (H, W) or (H, W, 3) array, or (H, W, C) with `channels`, after a further axis if the file holds a stack
    """
    with reading(path) as file:
        decoded = decode(file)
        if channels:
            return decoded.pixels if decoded.channels else decoded.pixels[..., None]
        if decoded.channels and (count := decoded.pixels.shape[-1]) > 3:
            raise ValueError(
                f"The image has {count} channels, and this takes grey or RGB. Save the three that matter."
            )
        return decoded.pixels


def decode(path: Path) -> Decoded:
    """Decode a file by its suffix, after checking the size that it declares."""
    suffix = path.suffix.lower()
    if suffix in TIFF_SUFFIXES:
        from .tiff import decode_tiff

        decoded = decode_tiff(path)
    else:
        decoded = _decode_npy(path) if suffix == ".npy" else _decode_pillow(path)
    pixels = decoded.pixels
    axes = pixels.ndim - decoded.channels
    if pixels.dtype.kind not in "buif" or axes < 2 or (axes > 3 and not decoded.is_surely_labels):
        raise ValueError(f"Expected a 2D or 3D image of real numbers; got {pixels.dtype}, {pixels.shape}.")
    if pixels.dtype.kind == "b":
        return decoded._replace(pixels=np.where(pixels, np.uint8(255), np.uint8(0)))
    return decoded._replace(pixels=np.require(pixels, pixels.dtype.newbyteorder("="), ["C", "W"]))


def _decode_npy(path: Path) -> Decoded:
    with path.open("rb") as file:
        array = read_npy(file, path.stat().st_size)
    has_samples = array.ndim > 2 and array.shape[-1] in (1, 3, 4) and not is_label_type(array.dtype)
    decoded = without_alpha(array) if has_samples else Decoded(array)
    check_pixel_count(array.shape[:-1] if decoded.channels else decoded.pixels.shape, "The image")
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
        if _is_altered_by_pillow(image):
            return _decode_deep(path, colour=len(image.getbands()) > 1)
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode in ("P", "PA"):
            return from_palette(np.array(image.getchannel(0)), np.reshape(image.getpalette() or [], (-1, 3)))
        pixels = np.array(image.convert("RGB") if image.mode in ("CMYK", "YCbCr") else image)
        if image.format == "PPM" and image.mode == "I":
            pixels = pixels.astype(np.uint16)
        if pixels.ndim == 3:
            return without_alpha(pixels)
        return Decoded(pixels, marked=image.info.get("Description") == LABELS_MARK)


def _is_altered_by_pillow(image: Image.Image) -> bool:
    """Pillow keeps 8 bits of 16-bit colour, and stretches a 12-bit PGM's values to 16 bits."""
    if image.format not in ("PNG", "PPM") or image.mode in ("1", "F"):
        return False
    layout = image.tile[0].args  # type: ignore[attr-defined]
    return ";16" in layout and len(image.getbands()) > 1 if isinstance(layout, str) else layout[-1] > 255


def _decode_deep(path: Path, colour: bool) -> Decoded:
    import cv2

    mode = cv2.IMREAD_COLOR_RGB if colour else cv2.IMREAD_GRAYSCALE
    pixels = cv2.imdecode(np.fromfile(path, np.uint8), mode | cv2.IMREAD_ANYDEPTH)
    if pixels is None:
        raise ValueError("The file is damaged or truncated.")
    return Decoded(pixels, channels=colour)
