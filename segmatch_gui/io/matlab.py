"""Read the arrays of a MATLAB file, of version 5 to 7.3."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from .files import PathLike, check_byte_count, reading
from .mat5 import MAX_NESTING, mat5_arrays

_VERSIONS = {b"\0\1IM": "5", b"\1\0MI": "5", b"\0\2IM": "7.3", b"\2\0MI": "7.3"}  # a header's last bytes


def read_mat(path: PathLike) -> dict[str, list[np.ndarray]]:
    """The numeric arrays of each variable, with cells and structs flattened in MATLAB's order.

    A struct's fields stand under their own names, such as `groundTruth.Segmentation`.
    """
    with reading(path) as file:
        return mat_arrays(file)


def mat_arrays(path: Path) -> dict[str, list[np.ndarray]]:
    """`read_mat`, for a caller that already names the file in its errors."""
    with path.open("rb") as file:
        version = _VERSIONS.get(file.read(128)[124:])
    if version is None:
        raise ValueError("It is no MAT-file of version 5 to 7.3, or it is truncated.")
    check_byte_count([path.stat().st_size], 1)
    arrays: dict[str, list[np.ndarray]] = {}
    for name, array in mat5_arrays(path.read_bytes()) if version == "5" else _hdf5_arrays(path):
        arrays.setdefault(name, []).append(array)
    return arrays


def _hdf5_arrays(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    import h5py

    total_bytes = 0

    def flatten(name: str, node: Any, depth: int) -> Iterator[tuple[str, np.ndarray]]:
        nonlocal total_bytes
        if depth > MAX_NESTING:
            raise ValueError(f"Its cells and structs nest more than {MAX_NESTING} deep.")
        if isinstance(node, h5py.Group):
            for field in node:
                # MATLAB's own groups start with #. Links to other files are not followed.
                if not field.startswith("#") and isinstance(node.get(field, getlink=True), h5py.HardLink):
                    yield from flatten(f"{name}.{field}" if name else field, node[field], depth + 1)
            return
        if node.external or node.is_virtual:
            raise ValueError(f"The data of {name} lies in another file.")
        # Many cells can refer to one array, so it is the sum that has to stay within the limit.
        total_bytes = check_byte_count([total_bytes + max(node.nbytes, 2**16)], 1)
        if h5py.check_ref_dtype(node.dtype):
            for reference in node[()].ravel():
                yield from flatten(name, node.file[reference], depth + 1)
        elif node.dtype.kind in "buif" and node.attrs.get("MATLAB_class") != b"char":
            yield name, np.asarray(node[()]).T  # HDF5 lists MATLAB's axes in reverse.

    with h5py.File(path, "r") as file:
        yield from flatten("", file, 0)
