"""Read any file as layers, deciding in one place whether it is a picture or a labeling."""

from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from .decoded import Decoded
from .files import JPEG_SUFFIXES, LABELS_ONLY_SUFFIXES, PathLike, reading
from .images import decode
from .labelings import labels_of, read_labelings
from .points import TABLE_SUFFIXES, read_point_table
from .work import WORK_STATE_KEY, WORK_SUFFIX, LayerData, load_work

Kind = Literal["image", "labels"]

CHANNEL_AXIS = "channel"
"""The label of the axis of channels in a layer that has more than three."""

_SAMPLED_PIXELS = 2**18
_LONE_SHARE_OF_EDGES = 0.05
_EDGE_SHARE = 0.6
_FEW_VALUES = 16


class Content(NamedTuple):
    """One picture or labeling of a file."""

    name: str
    kind: Kind
    data: np.ndarray
    channels: bool = False  # whether the last axis holds them

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of its pixels, without channels."""
        return self.data.shape[:-1] if self.channels else self.data.shape


def read_contents(path: PathLike, kind: Kind | None = None) -> list[Content]:
    """The picture or the labelings in a file. `kind` says which an image file holds, else it is judged.

    `.seg` and `.mat` always hold labelings, and JPEG a picture.
    """
    suffix, name = Path(path).suffix.lower(), Path(path).stem
    if suffix in LABELS_ONLY_SUFFIXES:
        labelings = read_labelings(path)
        names = [f"{name} labeling {number}" for number in range(1, len(labelings) + 1)]
        if len(labelings) == 1:
            names = [f"{name} labeling"]
        return [Content(name, "labels", labels) for name, labels in zip(names, labelings, strict=True)]
    with reading(path) as file:
        decoded = decode(file)
        if suffix not in JPEG_SUFFIXES and (kind == "labels" if kind else _holds_labels(decoded)):
            return [Content(name, "labels", labels_of(decoded))]
        return [Content(name, "image", decoded.pixels, decoded.channels)]


def read_layers(path: PathLike) -> list[LayerData]:
    """A file as napari's layer-data tuples, each with the file's path in its metadata.

    Saved work gives its layers as they were, the last with the window's state under `WORK_STATE_KEY`.
    """
    path = Path(path)
    if path.suffix.lower() == WORK_SUFFIX:
        layers, state = load_work(path)
        layers[-1][1].setdefault("metadata", {})[WORK_STATE_KEY] = state
        return layers

    if path.suffix.lower() in TABLE_SUFFIXES:
        points, features = read_point_table(path)
        layers = [(points, {"name": path.stem, "features": features}, "points")]
    else:
        layers = list(map(_layer_of, read_contents(path)))
    # Several labelings drawn at once would hide each other and the picture. napari selects the last.
    for number, (_, attributes, _) in enumerate(layers, 1):
        attributes |= {"metadata": {"path": str(path.absolute())}, "visible": number == len(layers)}
    return layers


def _layer_of(content: Content) -> LayerData:
    name, kind, data, channels = content
    if kind == "labels":
        return data, {"name": name, "opacity": 0.4}, kind
    if not channels or data.shape[-1] == 3:
        return data, {"name": name, "rgb": channels}, kind
    labels = ("z", CHANNEL_AXIS, "y", "x")[-data.ndim :]
    return np.moveaxis(data, -1, -3), {"name": name, "rgb": False, "axis_labels": labels}, kind


def _holds_labels(decoded: Decoded) -> bool:
    """Whether the file is made of flat areas that meet at clean edges.

    A photograph's edges are soft and noisy, so many of their pixels differ from all four neighbours.
    """
    if decoded.is_surely_labels:
        return True
    if decoded.channels and decoded.pixels.shape[-1] > 3:
        return False
    pixels = decoded.pixels if decoded.channels else decoded.pixels[..., None]
    if pixels.dtype.kind == "f" and (pixels != np.rint(pixels)).any():
        return False
    plane = pixels if pixels.ndim == 3 else pixels[len(pixels) // 2]
    if min(plane.shape[:2]) < 3:
        return decoded.indices is not None
    step = max(1, plane.shape[0] * plane.shape[1] // _SAMPLED_PIXELS)
    centres = plane[1:-1:step, 1:-1]
    neighbours = plane[:-2:step, 1:-1], plane[2::step, 1:-1], plane[1:-1:step, :-2], plane[1:-1:step, 2:]
    differing = np.sum([(centres != other).any(axis=-1) for other in neighbours], axis=0)
    edges, lone = np.count_nonzero(differing), np.count_nonzero(differing == 4)
    if lone > _LONE_SHARE_OF_EDGES * edges:
        return False
    # A smooth ramp has no lone pixels either, but it has many values and is all edges.
    return bool(edges < _EDGE_SHARE * differing.size or len(np.unique(centres)) <= _FEW_VALUES)
