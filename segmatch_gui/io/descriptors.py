"""Export descriptor vectors."""

from collections.abc import Mapping

import numpy as np

from .files import PathLike, checked_suffix, new_file
from .tables import write_csv

DESCRIPTOR_SUFFIXES = (".npz", ".csv")
_VERSION = 1


def write_descriptors(path: PathLike, table: Mapping[str, np.ndarray], *, overwrite: bool = False) -> None:
    """Write a `descriptor_table` as NumPy's `.npz`, with the same arrays, or as `.csv`, with a row a pair."""
    if checked_suffix(path, DESCRIPTOR_SUFFIXES) == ".npz":
        with new_file(path, overwrite) as draft:
            np.savez_compressed(draft, allow_pickle=False, version=_VERSION, **table)
    else:
        header = ["scale", "label_a", "label_b", "row_a", "column_a", "row_b", "column_b", *table["columns"]]
        blocks = table["scales"], table["pairs"], table["centres"].reshape(-1, 4), table["vectors"]
        rows = (
            [scale, *pair, *centres, *vector] for scale, pair, centres, vector in zip(*blocks, strict=True)
        )
        write_csv(path, header, rows, overwrite=overwrite)
