"""How kernels are compiled.

They release the GIL and run on `thread_map`. numba's own `parallel=True` is never used: under its
workqueue layer it aborts the process when napari runs a parallel kernel at the same time.

Arrays of an image's size are made by the caller. NumPy asks for huge pages and numba does not, which makes
scattered reads of a large array twice as slow.
"""

import hashlib
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numba.extending

Kernel = Callable[..., Any]


@cache
def _imports_digest(module_name: str) -> str:
    """A hash of the package's modules that a module takes kernels and types from, directly or not."""
    package = __name__.partition(".")[0]
    origins = {getattr(value, "__module__", None) for value in vars(sys.modules[module_name]).values()}
    digest = hashlib.sha256()
    for origin in sorted(
        o for o in origins if isinstance(o, str) and o.startswith(package) and o != module_name
    ):
        digest.update(Path(str(sys.modules[origin].__file__)).read_bytes() + _imports_digest(origin).encode())
    return digest.hexdigest()[:8]


def _compiler(**options: Any) -> Callable[[Kernel], Kernel]:
    def compile_lazily(function: Kernel) -> Kernel:
        # numba's cache watches only a kernel's own file, and would keep a stale copy of a callee from
        # another. It names its entries after the function, so the name carries the other files' hash.
        function.__qualname__ += "_" + _imports_digest(function.__module__)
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

intrinsic: Callable[[Kernel], Kernel] = numba.extending.intrinsic
"""numba's `intrinsic`, typed as kernels call it: without the typing context."""
