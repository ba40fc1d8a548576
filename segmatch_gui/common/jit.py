"""How kernels are compiled.

They release the GIL and run on `thread_map`. numba's own `parallel=True` is never used: under its
workqueue layer it aborts the process when napari runs a parallel kernel at the same time.
"""

from collections.abc import Callable
from typing import Any

import numba

Kernel = Callable[..., Any]


def _compiler(**options: Any) -> Callable[[Kernel], Kernel]:
    def compile_lazily(function: Kernel) -> Kernel:
        try:
            return numba.njit(function, cache=True, nogil=True, error_model="numpy", **options)
        except RuntimeError:  # numba found no folder that it can write its cache to
            return numba.njit(function, nogil=True, error_model="numpy", **options)

    return compile_lazily


kernel = _compiler(fastmath={"contract"})
"""A cached kernel with IEEE arithmetic, apart from fused multiply-adds."""

summing_kernel = _compiler(fastmath={"contract", "reassoc", "nsz"})
"""A kernel whose sums may be reordered, so that they vectorise."""

borrowing_kernel = _compiler(fastmath={"contract"}, _nrt=False)
"""A kernel that allocates no array. It skips reference counts, which threads would contend for."""

inline_kernel = _compiler(fastmath={"contract"}, _nrt=False, forceinline=True)
"""A `borrowing_kernel` that is copied into its callers, for small work with many arrays as arguments."""
