"""Write labelings, pictures and movies."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, PngImagePlugin

from ..common.labels import checked_labels
from .decoded import LABELS_MARK, is_label_type
from .files import TIFF_SUFFIXES, PathLike, checked_suffix, new_file
from .seg import write_seg

LABEL_EXPORT_SUFFIXES = (*TIFF_SUFFIXES, ".png", ".seg", ".mat", ".npy")
MOVIE_SUFFIXES = (".gif", ".mp4")

_GIF_TICKS_A_SECOND = 100


def write_labels(
    path: PathLike, labels: np.ndarray | Sequence[np.ndarray], *, overwrite: bool = False
) -> None:
    """Write a labeling in the format of the path's suffix, so that `read_labelings` gives it back.

    TIFF and `.npy` hold any labels. PNG holds 2D labels of 0 to 65,535. `.seg` is 2D and renumbers the
    labels. `.mat` holds a list of labelings too, as the `segs` of the BSDS benchmark.
    """
    suffix = checked_suffix(path, LABEL_EXPORT_SUFFIXES)
    several = isinstance(labels, Sequence) and all(np.ndim(item) > 1 for item in labels)
    labelings = [checked_labels(item) for item in (labels if several else [labels])]
    if not labelings or (len(labelings) > 1 and suffix != ".mat"):
        raise ValueError(f"Got {len(labelings)} labelings; .mat holds one or more, the other formats one.")
    first = labelings[0]
    if first.ndim < 2 or (first.ndim > 2 and suffix in (".png", ".seg")):
        raise ValueError(f"{suffix} cannot hold labels of shape {first.shape}. TIFF holds two or more axes.")
    with new_file(path, overwrite) as draft:
        if suffix == ".mat":
            _write_mat(draft, labelings)
        else:
            _WRITERS.get(suffix, _write_tiff)(draft, first)


def _write_tiff(path: Path, labels: np.ndarray) -> None:
    import tifffile

    options = {"compression": "zlib", "compressionargs": {"level": 1}}
    tifffile.imwrite(path, labels, photometric="minisblack", description=LABELS_MARK, **options)  # type: ignore[arg-type]


def _write_png(path: Path, labels: np.ndarray) -> None:
    low, high = int(labels.min()), int(labels.max())
    if low < 0 or high > np.iinfo(np.uint16).max:
        raise ValueError(
            f"PNG holds labels of 0 to 65,535, and these run from {low:,} to {high:,}. Use TIFF."
        )
    notes = PngImagePlugin.PngInfo()
    notes.add_text("Description", LABELS_MARK)
    Image.fromarray(labels.astype(np.uint16)).save(
        path, pnginfo=notes, compress_level=1, compress_type=zlib.Z_RLE
    )


def _write_npy(path: Path, labels: np.ndarray) -> None:
    # The file has no room for a mark, so its type must tell it from a picture.
    np.save(path, labels if is_label_type(labels.dtype) else labels.astype(np.int32))


def _write_mat(path: Path, labelings: list[np.ndarray]) -> None:
    import scipy.io

    cell = np.empty((1, len(labelings)), object)
    for index, labels in enumerate(labelings):
        cell[0, index] = labels
    scipy.io.savemat(path, {"segs": cell}, do_compression=True)


_WRITERS: dict[str, Callable[[Path, np.ndarray], None]] = {
    ".png": _write_png,
    ".seg": write_seg,
    ".npy": _write_npy,
}


def write_image(path: PathLike, picture: ArrayLike, *, overwrite: bool = False) -> None:
    """Write a uint8 grey, RGB or RGBA picture as PNG or TIFF."""
    checked_suffix(path, (".png", *TIFF_SUFFIXES))
    with new_file(path, overwrite) as draft:
        _picture(picture).save(draft)


def write_movie(
    path: PathLike, frames: Iterable[ArrayLike], fps: float = 15, *, overwrite: bool = False
) -> None:
    """Write uint8 pictures of one size as a looping GIF or an H.264 MP4.

    `frames` may be a generator. If it raises, to cancel for example, no file is left.
    """
    suffix = checked_suffix(path, MOVIE_SUFFIXES)
    if not 0.1 <= fps <= 120:
        raise ValueError(f"A movie has 0.1 to 120 frames a second; got {fps}.")
    pictures = _equally_sized(frames)
    with new_file(path, overwrite) as draft:
        first = next(pictures, None)
        if first is None:
            raise ValueError("A movie needs at least one frame.")
        (_write_gif if suffix == ".gif" else _write_mp4)(draft, first, pictures, fps)


def _picture(pixels: ArrayLike) -> Image.Image:
    array = np.asarray(pixels)
    if array.dtype != np.uint8 or array.ndim < 2 or array.shape[2:] not in ((), (3,), (4,)) or not array.size:
        raise ValueError(f"A picture is uint8 grey, RGB or RGBA; got {array.dtype}, shape {array.shape}.")
    return Image.fromarray(array)


def _equally_sized(frames: Iterable[ArrayLike]) -> Iterator[Image.Image]:
    size = None
    for picture in map(_picture, frames):
        size = size or picture.size
        if picture.size != size:
            raise ValueError(f"All frames must have one size; got {size[::-1]} and {picture.size[::-1]}.")
        yield picture.convert("RGB")


def _write_gif(path: Path, first: Image.Image, rest: Iterator[Image.Image], fps: float) -> None:
    frames = (picture.quantize(method=Image.Quantize.FASTOCTREE) for picture in chain([first], rest))
    ticks = max(2, round(_GIF_TICKS_A_SECOND / fps))  # Browsers slow down frames shorter than two ticks.
    next(frames).save(path, save_all=True, append_images=frames, duration=10 * ticks, loop=0)


def _write_mp4(path: Path, first: Image.Image, rest: Iterator[Image.Image], fps: float) -> None:
    import imageio_ffmpeg

    # H.264 needs even sides. Repeating the last row and column keeps the pixels where they are.
    width, height = first.size
    padding = ((0, height % 2), (0, width % 2), (0, 0))
    size = (width + width % 2, height + height % 2)
    encoder = imageio_ffmpeg.write_frames(str(path), size, fps=fps, quality=7, macro_block_size=2)
    encoder.send(None)
    try:
        for picture in chain([first], rest):
            encoder.send(np.pad(np.asarray(picture), padding, "edge"))
    finally:
        encoder.close()
    if not path.exists() or not path.stat().st_size:
        raise ValueError(f"ffmpeg could not encode frames of {height}×{width} pixels.")
