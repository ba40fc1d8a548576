"""Store nested plain values and arrays in one ZIP file: a JSON manifest, and one `.npy` for each array."""

import json
import math
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..common.progress import Progress, report
from .files import PathLike, check_byte_count, new_file, reading
from .npy import read_npy

_MANIFEST = "manifest.json"
_MAX_MANIFEST_BYTES = 2**26


def write_archive(
    path: PathLike,
    content: Any,
    kind: str,
    version: int = 1,
    *,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> None:
    """Write `content` atomically, as a file that says it is of this `kind` and `version`.

    Parameters
    ----------
    content
        None, booleans, numbers, text and NumPy arrays, nested in lists, tuples and dicts.
    """
    arrays: dict[str, np.ndarray] = {}

    def name_array(array: np.ndarray) -> str:
        name = f"arrays/{len(arrays)}.npy"
        arrays[name] = array
        return name

    manifest = json.dumps({"format": kind, "version": version, "content": _encode(content, name_array)})
    # What could not be read back is refused now, while the user still has it.
    _check_sizes(len(manifest), sum(array.nbytes + 256 for array in arrays.values()))
    with (
        new_file(path, overwrite) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr(_MANIFEST, manifest)
        for done, (name, array) in enumerate(arrays.items(), 1):
            with archive.open(name, "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)
            report(progress, done / len(arrays))


def read_archive(path: PathLike, kind: str, version: int = 1) -> Any:
    """The content of a file of this `kind`. A damaged one, or one newer than `version`, raises ValueError."""
    with reading(path) as file, _opened(file, kind) as archive:
        members = archive.infolist()
        _check_sizes(archive.getinfo(_MANIFEST).file_size, sum(member.file_size for member in members))
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
            raise ValueError("The file is damaged: its members are neither stored nor deflated.")
        with archive.open(_MANIFEST) as member:
            manifest = json.loads(member.read(_MAX_MANIFEST_BYTES))
        if manifest["format"] != kind:
            raise ValueError(f"It holds {manifest['format']!r}, not {kind!r}.")
        if manifest["version"] > version:
            raise ValueError(
                f"It has format version {manifest['version']}, and this SegMatch reads up to {version}. "
                "Update SegMatch to open it."
            )
        unread = {member.filename: member.file_size for member in members}

        def load_array(name: str) -> np.ndarray:
            if name not in unread:  # Reading each only once keeps their sum within the limit.
                raise ValueError(f"The file is damaged: the array {name!r} is missing or used twice.")
            with archive.open(name) as member:
                return read_npy(member, unread.pop(name))

        return _decode(manifest["content"], load_array)


def _opened(path: Path, kind: str) -> zipfile.ZipFile:
    if not zipfile.is_zipfile(path):
        raise ValueError(f"It is no {kind} file, or it is truncated.")
    return zipfile.ZipFile(path)


def _check_sizes(manifest_bytes: int, array_bytes: int) -> None:
    check_byte_count([array_bytes], 1)
    if manifest_bytes > _MAX_MANIFEST_BYTES:
        raise ValueError(
            f"Its manifest takes {manifest_bytes:,} bytes; the limit is {_MAX_MANIFEST_BYTES:,}."
        )


def _encode(value: Any, name_array: Callable[[np.ndarray], str]) -> Any:
    """`value` as JSON. What JSON lacks becomes an object with one key that starts with `$`."""
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return {"$array": name_array(value)}
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return {"$float": str(value)}
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list):
        return [_encode(item, name_array) for item in value]
    if isinstance(value, tuple):
        return {"$tuple": _encode(list(value), name_array)}
    if not isinstance(value, Mapping):
        raise ValueError(f"Only plain values and arrays of them can be saved; got {type(value).__name__}.")
    if all(isinstance(key, str) and not key.startswith("$") for key in value):
        return {key: _encode(item, name_array) for key, item in value.items()}
    return {"$dict": _encode([list(pair) for pair in value.items()], name_array)}


def _decode(value: Any, load_array: Callable[[str], np.ndarray]) -> Any:
    match value:
        case list():
            return [_decode(item, load_array) for item in value]
        case {"$array": name}:
            return load_array(name)
        case {"$float": text}:
            return float(text)
        case {"$tuple": items}:
            return tuple(_decode(items, load_array))
        case {"$dict": pairs}:
            return dict(_decode(pairs, load_array))
        case dict():
            return {key: _decode(item, load_array) for key, item in value.items()}
    return value
