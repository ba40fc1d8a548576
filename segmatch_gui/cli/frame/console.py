"""Print results on standard output, and progress and problems on standard error."""

import json
import math
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import PurePath
from typing import Any

from tqdm import tqdm

from ...common.progress import Progress

_LOG_SECONDS = 5


def warn(message: str) -> None:
    """Report a problem in one line, above any progress bar."""
    tqdm.write(f"segmatch: {_printable(message)}", sys.stderr)


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """A `progress` callback that draws a bar on a terminal, and elsewhere logs a line now and then."""
    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}, {remaining} left"
    logged = time.monotonic()

    def log(done: float) -> None:
        nonlocal logged
        if time.monotonic() - logged > _LOG_SECONDS:
            logged = time.monotonic()
            print(f"{title} {done:.0%}", file=sys.stderr)

    with tqdm(total=1, desc=title, bar_format=layout, leave=False, disable=None) as bar:
        yield log if bar.disable else lambda done: bar.update(min(done, 1) - bar.n)


def print_json(value: Any) -> None:
    """Print strict JSON. NumPy values and paths are converted, and NaN and infinities become null."""
    print(json.dumps(_plain(value), indent=2, allow_nan=False))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns, with fractions to four decimals."""
    cells = [[_cell(value) for value in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def _cell(value: object) -> str:
    value = _plain(value)
    return "-" if value is None else f"{value:.4f}" if isinstance(value, float) else _printable(str(value))


def _printable(text: str) -> str:
    """Spell out control characters, with which a file's name could steer the terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value) if isinstance(value, PurePath) else value
