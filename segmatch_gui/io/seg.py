"""The `.seg` text format of the Berkeley Segmentation Dataset.

Header lines of key and value, a line `data`, then runs `label row first last`, from 0, ends included.
"""

import re
from pathlib import Path

import numpy as np

from ..common.limits import check_pixel_count
from .files import check_text_size, read_lines

_WHOLE_NUMBER = re.compile(r"\+?[0-9]{1,9}")


def read_seg(path: Path) -> np.ndarray:
    """The int32 labels, each one more than in the file. Every pixel must be in exactly one run."""
    lines = read_lines(path, errors="replace")
    shape, start = _read_header(lines)
    runs = _read_runs(lines, start)
    label, row, first, last = runs.T
    outside = (runs < 0).any(axis=1) | (row >= shape[0]) | (last >= shape[1]) | (first > last)
    if outside.any():
        line = _line_number(lines, start, outside.argmax())
        raise ValueError(f"Line {line} is no run inside {shape[0]} rows and {shape[1]} columns.")

    order = np.argsort(row * shape[1] + first, kind="stable")
    begins = np.append((row * shape[1] + first)[order], shape[0] * shape[1])
    previous_ends = np.append(0, (row * shape[1] + last + 1)[order])
    if (begins != previous_ends).any():
        index = (begins != previous_ends).argmax()
        if begins[index] < previous_ends[index]:
            one, other = sorted(_line_number(lines, start, run) for run in order[index - 1 : index + 1])
            raise ValueError(f"The runs on lines {one} and {other} overlap.")
        gap_row, gap_column = divmod(previous_ends[index], shape[1])
        raise ValueError(f"No run covers row {gap_row}, column {gap_column}: the file is incomplete.")
    return np.repeat(label[order].astype(np.int32) + 1, np.diff(begins)).reshape(shape)


def _words(line: str) -> list[str]:
    return line.partition("#")[0].split()


def _read_header(lines: list[str]) -> tuple[tuple[int, int], int]:
    """The shape, and the index of the line after `data`."""
    sides: dict[str, int] = {}
    for number, line in enumerate(lines, 1):
        key, *values = _words(line.lower()) or [""]
        if key == "data" and not values:
            break
        if key == "format" and values[:1] == ["binary"]:
            raise ValueError(f"Line {number}: only the ascii format is read.")
        if key in ("height", "width"):
            if len(values) != 1 or not _WHOLE_NUMBER.fullmatch(values[0]):
                raise ValueError(f"Line {number}: the {key} must be one whole number.")
            if sides.setdefault(key, int(values[0])) != int(values[0]):
                raise ValueError(f"Line {number} gives a second, different {key}.")
    else:
        raise ValueError("No line says 'data': the file is truncated, or is not .seg text in UTF-8.")
    if missing := [key for key in ("height", "width") if key not in sides]:
        raise ValueError(f"The header gives no {' and no '.join(missing)}.")
    shape = sides["height"], sides["width"]
    check_pixel_count(shape, "The labeling")
    return shape, number


def _read_runs(lines: list[str], start: int) -> np.ndarray:
    body = lines[start:]
    if not any(map(_words, body)):
        raise ValueError("No runs follow the line 'data': the file is truncated.")
    try:
        runs = np.loadtxt(body, np.int64, ndmin=2)
        if runs.shape[1] == 4 and runs.max() < 10**9:
            return runs
    except ValueError:
        pass
    # NumPy counts only the rows that hold data, so the line at fault is found here.
    line = next(
        number
        for number, words in enumerate(map(_words, body), start + 1)
        if words and not (len(words) == 4 and all(map(_WHOLE_NUMBER.fullmatch, words)))
    )
    raise ValueError(f"Line {line} must hold four whole numbers: label, row, first and last column.")


def _line_number(lines: list[str], start: int, run: int | np.integer) -> int:
    return [number for number, line in enumerate(lines[start:], start + 1) if _words(line)][run]


def write_seg(path: Path, labels: np.ndarray) -> None:
    """Write 2D labels, numbered from 0 in the order of their values, as the format asks."""
    height, width = labels.shape
    starts_run = np.ones(labels.shape, bool)
    starts_run[:, 1:] = labels[:, 1:] != labels[:, :-1]
    begins = np.flatnonzero(starts_run)
    values, numbers = np.unique(labels.ravel()[begins], return_inverse=True)
    lasts = np.append(begins[1:], labels.size) - 1
    runs = np.column_stack([numbers, begins // width, begins % width, lasts % width])
    header = f"format ascii cr\nwidth {width}\nheight {height}\nsegments {len(values)}\ndata\n"
    path.write_text(header + "%d %d %d %d\n" * len(runs) % tuple(runs.ravel().tolist()), newline="\n")
    check_text_size(path)  # What could not be read back is refused.
