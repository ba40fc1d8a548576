"""Read the numeric arrays of a level 5 MAT-file, which MATLAB writes from version 5 to 7.2.

SciPy's reader trusts the file's type codes and sizes, so one damaged byte can crash the process or fill the
memory. A child process would contain the crash, but one takes tens of times as long to start as a BSDS file
takes to read, and its memory cannot be capped on every system.

A file is a header and a series of elements, each a type, a length and its bytes. A matrix element holds
further ones.
"""

import math
import struct
import zlib
from collections.abc import Iterator

import numpy as np

from .files import check_byte_count

MAX_NESTING = 32

_HEADER_BYTES = 128
_MATRIX, _COMPRESSED = 14, 15
_NUMBER_TYPES = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 9: "f8", 12: "i8", 13: "u8"}
_CELL_CLASS, _STRUCT_CLASS, _NUMERIC_CLASSES, _LAST_CLASS = 1, 2, range(6, 16), 18
_COMPLEX_FLAG = 0x800

Element = tuple[int, memoryview]
Named = Iterator[tuple[str, np.ndarray]]


def mat5_arrays(content: bytes) -> Named:
    """Each real array and its name, through cells and structs. Text, objects and sparse ones are skipped."""
    order = "<" if content[_HEADER_BYTES - 2 : _HEADER_BYTES] == b"IM" else ">"
    total_bytes = 0
    for kind, body in _elements(memoryview(content)[_HEADER_BYTES:], order):
        if kind == _COMPRESSED:
            _, size = struct.unpack(f"{order}II", zlib.decompressobj().decompress(body, 8))
            total_bytes = check_byte_count([total_bytes + size], 1)
            inflater = zlib.decompressobj()
            inflated = inflater.decompress(body, size + 16)
            _require(inflater.eof, "a compressed variable does not end where it should")
            kind, body = next(_elements(memoryview(inflated), order))
        yield from _matrix("", (kind, body), order, 0)


def _require(condition: bool, problem: str) -> None:
    if not condition:
        raise ValueError(f"The file is damaged or truncated: {problem}.")


def _elements(data: memoryview, order: str) -> Iterator[Element]:
    start = 0
    while start < len(data):
        _require(start + 8 <= len(data), "it ends inside a tag")
        kind, size = struct.unpack_from(f"{order}II", data, start)
        _require(kind != 0, "an element has no type")  # or every eight zeros would be one
        if kind >> 16:  # An element of up to four bytes shares its eight with the tag.
            yield kind & 0xFFFF, data[start + 4 : start + 4 + min(kind >> 16, 4)]
            start += 8
        else:
            _require(start + 8 + size <= len(data), "it ends inside a variable")
            yield kind, data[start + 8 : start + 8 + size]
            start += 8 + size + (0 if kind == _COMPRESSED else -size % 8)


def _numbers(element: Element, order: str) -> np.ndarray:
    kind, body = element
    _require(kind in _NUMBER_TYPES, f"{kind} is no type of number")
    return np.frombuffer(body, order + _NUMBER_TYPES[kind])


def _text(data: bytes | memoryview) -> str:
    return bytes(data).partition(b"\0")[0].decode(errors="replace")


def _matrix(name: str, element: Element, order: str, depth: int) -> Named:
    _require(element[0] == _MATRIX, "a variable is no matrix")
    _require(depth <= MAX_NESTING, f"its cells and structs nest more than {MAX_NESTING} deep")
    parts = list(_elements(element[1], order))
    if not parts:  # an empty cell
        return
    flags = int(_numbers(parts[0], order)[0])
    kind = flags & 0xFF
    _require(0 < kind <= _LAST_CLASS, f"{kind} is no class of array")
    if kind not in (_CELL_CLASS, _STRUCT_CLASS, *_NUMERIC_CLASSES) or flags & _COMPLEX_FLAG:
        return
    shape, name, parts = _numbers(parts[1], order).tolist(), name or _text(parts[2][1]), parts[3:]
    if kind in _NUMERIC_CLASSES:
        values = _numbers(parts[0], order)
        _require(len(values) == math.prod(shape), f"{name} does not fill its shape")
        yield name, values.reshape(shape, order="F").astype(values.dtype.newbyteorder("="), order="C")
        return
    names = [name]
    if kind == _STRUCT_CLASS:
        length, fields, parts = int(_numbers(parts[0], order)[0]), parts[1][1], parts[2:]
        names = [f"{name}.{_text(fields[at : at + length])}" for at in range(0, len(fields), length or 1)]
    _require(len(parts) == len(names) * math.prod(shape), f"{name} does not fill its shape")
    for index, part in enumerate(parts):
        yield from _matrix(names[index % len(names)], part, order, depth + 1)
