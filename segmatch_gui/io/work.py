"""Saved work: the layers and the window's state in one file."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from enum import Enum
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np

from ..common.progress import Progress
from .archive import read_archive, write_archive
from .files import PathLike, check_byte_count, reading

WORK_SUFFIX = ".segmatch"
WORK_STATE_KEY = "segmatch_saved_state"

LayerData = tuple[Any, dict[str, Any], str]
"""A layer as napari passes it around: its data, its constructor's keyword arguments, and its type."""

_FORMAT, _VERSION = "segmatch work", 1

_COMMON = "name metadata scale translate rotate shear affine units axis_labels opacity blending visible"
_ATTRIBUTES = {
    kind: f"{_COMMON} {own}".split()
    for kind, own in {
        "image": "rgb multiscale colormap contrast_limits gamma interpolation2d interpolation3d rendering",
        "labels": "multiscale colormap features",
        "points": "ndim features text size symbol shown face_color border_color border_width "
        "border_width_is_relative",
        "shapes": "ndim features text shape_type z_index face_color edge_color edge_width",
        "vectors": "ndim features length vector_style edge_color edge_width",
        "tracks": "features graph color_by colormap head_length tail_length tail_width",
        "surface": "colormap contrast_limits gamma shading vertex_colors",
    }.items()
}


class Work(NamedTuple):
    """What a saved-work file holds. `state` is plain values and arrays, nested in lists, tuples and dicts."""

    layers: list[LayerData]
    state: dict[str, Any]


def save_work(
    path: PathLike, work: Work, *, overwrite: bool = False, progress: Progress | None = None
) -> None:
    """Write the work atomically. Of each layer's metadata, the plain values and arrays are kept."""
    if not work.layers:
        raise ValueError("There are no layers to save.")
    content = {"layers": [_stored_layer(*layer) for layer in work.layers], "state": work.state}
    write_archive(path, content, _FORMAT, _VERSION, overwrite=overwrite, progress=progress)


def load_work(path: PathLike) -> Work:
    """Read saved work. A damaged or newer file raises ValueError with the reason."""
    content = read_archive(path, _FORMAT, _VERSION)
    with reading(path):
        if not content["layers"]:
            raise ValueError("The file is damaged: it has no layers.")
        return Work([_loaded_layer(layer) for layer in content["layers"]], dict(content["state"]))


def _stored_layer(data: Any, attributes: Mapping[str, Any], kind: str) -> dict[str, Any]:
    if kind not in _ATTRIBUTES:
        raise ValueError(f"The layer {attributes.get('name')!r} is of type {kind}, which cannot be saved.")
    kept = {name: attributes[name] for name in _ATTRIBUTES[kind] if attributes.get(name) is not None}
    metadata = {}
    for key, value in kept.pop("metadata", {}).items():
        with suppress(TypeError):
            metadata[_plain(key)] = _plain(value)
    metadata.pop(WORK_STATE_KEY, None)
    if "units" in kept:
        kept["units"] = [str(unit) for unit in kept["units"]]
    if "features" in kept:
        kept["features"] = {name: _column(values) for name, values in kept["features"].items()}
    if kind == "labels" and "colormap" in kept:
        colormap = kept["colormap"]
        kept["colormap"] = getattr(colormap, "color_dict", getattr(colormap, "colors", colormap))
    try:
        if isinstance(data, Sequence) and (attributes.get("multiscale") or kind in ("shapes", "surface")):
            stored: Any = [_loaded_array(part) for part in data]
        else:
            stored = _loaded_array(data)
        return {"type": kind, "data": stored, "attributes": {**_plain(kept), "metadata": metadata}}
    except (TypeError, ValueError) as error:
        raise ValueError(f"The layer {attributes.get('name')!r} cannot be saved. {error}") from error


def _loaded_array(data: Any) -> np.ndarray:
    """The data in memory, unless it is a lazy array too large to be."""
    if hasattr(data, "dtype"):
        check_byte_count(data.shape, getattr(data.dtype, "itemsize", 1))
    return np.asarray(data)


def _column(values: Any) -> np.ndarray:
    column = np.asarray(values)
    return column.astype(str) if column.dtype.hasobject else column


def _plain(value: Any) -> Any:
    """`value` in the types that an archive holds, or TypeError."""
    if isinstance(value, Enum):
        return _plain(value.value)
    if isinstance(value, np.ndarray):
        return _plain(value.tolist()) if value.dtype.hasobject else np.asarray(value)
    if isinstance(value, np.generic):
        return value.item() if value.dtype.kind in "buifU" else str(value)
    if isinstance(value, Mapping):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        items = [_plain(item) for item in value]
        return items if isinstance(value, list) else tuple(items)
    if isinstance(value, PurePath):
        return str(value)
    if value is None or isinstance(value, bool | int | float | str):
        return value
    raise TypeError(f"It holds a {type(value).__name__}.")


def _loaded_layer(layer: Mapping[str, Any]) -> LayerData:
    kind, data = layer["type"], layer["data"]
    if kind not in _ATTRIBUTES:
        raise ValueError(f"The file is damaged: there is no layer type {kind!r}.")
    parts = data if isinstance(data, list) else [data]
    if not all(isinstance(part, np.ndarray) and part.dtype.kind in "buif" for part in parts):
        raise ValueError("The file is damaged: a layer's data is no array of numbers.")
    attributes = {name: value for name, value in layer["attributes"].items() if name in _ATTRIBUTES[kind]}
    attributes["metadata"] = dict(attributes.get("metadata", {}))
    if isinstance(text := attributes.get("text"), dict):
        # napari 0.10 saves a default size as None, which 0.9 refuses.
        attributes["text"] = {name: value for name, value in text.items() if value is not None}
    if "units" in attributes:
        _check_units(attributes["units"])
    return (tuple(data) if kind == "surface" else data), attributes, kind


def _check_units(units: list[str]) -> None:
    """napari evaluates a unit as an arithmetic expression, which could take for ever; names are safe."""
    for unit in units:
        if not all(word.isidentifier() or word in ("1", "*", "/") for word in unit.split()):
            raise ValueError(f"The file is damaged: {unit!r} is not a unit.")
