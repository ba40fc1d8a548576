"""Read NumPy's array format without pickles, and without trusting the size that a header declares."""

from typing import IO

import numpy as np
from numpy.lib import format as npy_format

from .files import check_byte_count


def read_npy(file: IO[bytes], size: int) -> np.ndarray:
    """The array in a seekable `.npy` stream that is `size` bytes long."""
    major, _ = npy_format.read_magic(file)
    read_header = npy_format.read_array_header_1_0 if major == 1 else npy_format.read_array_header_2_0
    shape, _, dtype = read_header(file)
    if dtype.hasobject:
        raise ValueError("It holds pickled objects, which are never loaded.")
    if check_byte_count(shape, dtype.itemsize) != size - file.tell():
        raise ValueError(f"An array of shape {shape} does not match its {size - file.tell():,} bytes.")
    file.seek(0)
    return npy_format.read_array(file, allow_pickle=False)
