"""Tell whether two runs have the same code, settings and input files."""

import dataclasses
import hashlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from ..common.parameters import Parameters

_PACKAGE = Path(__file__).parents[1]


@cache
def code_fingerprint() -> str:
    """A hash of this package's source and weights. Its version number stays the same across commits."""
    files = sorted(file for suffix in ("py", "npz") for file in _PACKAGE.rglob(f"*.{suffix}"))
    return fingerprint([file.read_bytes().replace(b"\r\n", b"\n") for file in files])


def library_versions() -> list[str]:
    """The name and version of each distribution that is installed beside NumPy."""
    return sorted(folder.name for folder in Path(np.__file__).parents[1].glob("*.*-info"))


def fingerprint(value: Any) -> str:
    """A hash of nested values, functions and arrays. That of a `Path` changes whenever its file does."""
    digest = hashlib.sha256()
    for piece in _identity(value):
        digest.update(piece if isinstance(piece, bytes) else ascii(piece).encode())
    return digest.hexdigest()[:32]


def _identity(value: Any) -> Iterator[Any]:
    """What tells `value` from any other, in pieces that are the same in every process."""
    if isinstance(value, Path):
        yield str(value.absolute())
        with suppress(OSError):
            # A copy or an unpacked archive can bring the old size and date, but not the other two.
            status = value.stat()
            yield status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
    elif isinstance(value, np.ndarray):
        yield from (value.dtype.str, value.shape, value.tobytes())
    elif isinstance(value, partial):
        yield from _identity((value.func, value.args, value.keywords))
    elif isinstance(value, Mapping | Parameters):
        yield from _identity(list(dict(value).items()))
    elif isinstance(value, tuple | list):
        yield [len(value)]
        for item in value:
            yield from _identity(item)
    elif hasattr(value, "__qualname__"):
        yield value.__module__, value.__qualname__
        yield from _identity(getattr(value, "__self__", None))
    elif dataclasses.is_dataclass(value):
        yield from _identity([type(value), *(getattr(value, f.name) for f in dataclasses.fields(value))])
    elif value is None or isinstance(value, str | bytes | int | float | np.generic):
        yield (value,)
    else:
        yield from _identity((type(value), vars(value)))
