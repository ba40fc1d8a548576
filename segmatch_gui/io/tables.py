"""Write tables that spreadsheets open as they are."""

import csv
import io
import os
from collections.abc import Iterable, Sequence

from .files import PathLike, new_file


def write_csv(
    path: PathLike, header: Sequence[str], rows: Iterable[Iterable[object]], *, overwrite: bool = False
) -> None:
    """Write a table. Text that a spreadsheet would run as a formula gets a leading apostrophe.

    Pass numbers as numbers: the text "-1" is marked as text, and the number -1 is not.
    """
    with new_file(path, overwrite) as draft:
        buffer = io.StringIO()
        writer = csv.writer(buffer)
        writer.writerow(map(_inert, header))
        writer.writerows(map(_inert, row) for row in rows)
        text = buffer.getvalue()
        # Excel reads UTF-8 only after a byte-order mark, which plain ASCII can do without.
        draft.write_text(text, "ascii" if text.isascii() else "utf-8-sig", "backslashreplace", newline="")


def _inert(cell: object) -> object:
    if not isinstance(cell, str | os.PathLike):
        return cell
    text = str(cell)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text[:1] in ("\t", "\r") else text


def original_text(cell: str) -> str:
    """A cell without the apostrophe that `write_csv` may have put before it."""
    return cell[1:] if _inert(cell[1:]) == cell else cell
