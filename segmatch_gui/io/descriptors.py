"""Export descriptor vectors."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from .files import PathLike, new_file
from .tables import write_csv

DESCRIPTOR_SUFFIXES = (".npz", ".csv")
_VERSION = 1


def write_descriptors(path: PathLike, table: Mapping[str, np.ndarray], *, overwrite: bool = False) -> None:
    """Write a `descriptor_table` as NumPy's `.npz`, with the same arrays, or as `.csv`, with a row a pair."""
    suffix = Path(path).suffix.lower()
    if suffix == ".npz":
        with new_file(path, overwrite) as draft:
            np.savez_compressed(draft, allow_pickle=False, version=_VERSION, **table)
    elif suffix == ".csv":
        header = ["scale", "label_a", "label_b", "row_a", "column_a", "row_b", "column_b", *table["columns"]]
        blocks = table["scales"], table["pairs"], table["centres"].reshape(-1, 4), table["vectors"]
        rows = (
            [scale, *pair, *centres, *vector] for scale, pair, centres, vector in zip(*blocks, strict=True)
        )
        write_csv(path, header, rows, overwrite=overwrite)
    else:
        raise ValueError(f"{path}: Descriptors are written as {' or '.join(DESCRIPTOR_SUFFIXES)}.")
