"""Read a text table as people and spreadsheets save it."""

import csv
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, takewhile
from pathlib import Path

import numpy as np

from .files import read_lines

_DELIMITERS = ("\t", ";", ",", "|", " ")  # In a tie the earlier wins: a comma may be a decimal mark.
_SAMPLED_LINES = 200
_MAX_COLUMNS = 256
_NUMBER = re.compile(r"[+-]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][+-]?[0-9]+)?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
# Thousands marks that cannot be decimal marks: fixed spaces, and either mark before the other.
_GROUPED = {
    mark: re.compile(rf"[+-]?[0-9]{{1,3}}([{mark}][0-9]{{3}})+{fraction}")
    for mark, fraction in {
        ",": r"\.[0-9]+",
        ".": ",[0-9]+",
        "\u00a0": "([.,][0-9]+)?",
        "\u202f": "([.,][0-9]+)?",
    }.items()
}
_SUMMARIES = {"total", "totals", "grand total", "sum", "mean", "average"}


@dataclass(frozen=True)
class Sheet:
    """A table's data rows, by their line numbers, under its header."""

    titles: list[str]  # empty if the table has no header
    rows: dict[int, list[str]]
    delimiter: str

    @cached_property
    def header(self) -> list[str]:
        """The titles as `plain_name` gives them."""
        return list(map(plain_name, self.titles))

    @property
    def width(self) -> int:
        return len(self.titles or next(iter(self.rows.values())))

    def find(self, names: Collection[str]) -> int | None:
        """The column that has one of these names, if there is one."""
        columns = [column for column, name in enumerate(self.header) if name in names]
        if len(columns) > 1:
            one, other = (f"{column + 1} ({self.header[column]})" for column in columns[:2])
            raise ValueError(f"Columns {one} and {other} mean the same. Remove or rename one.")
        return columns[0] if columns else None

    def texts(self, column: int) -> list[str]:
        """A column's cells, with an empty one where a row ends early."""
        return [row[column] if column < len(row) else "" for row in self.rows.values()]

    def holds_numbers(self, column: int) -> bool:
        """Whether any cell of a column is a number."""
        return _has_number(self.texts(column))

    def numbers(self, columns: Sequence[int]) -> np.ndarray:
        """The columns as finite floats, (rows, columns). The decimal mark is a point or a comma."""
        cells = [_plain_number(cell) for column in columns for cell in self.texts(column)]

        def problem(index: int, cause: str) -> ValueError:
            column, row = divmod(index, len(self.rows))
            return ValueError(
                f"Line {list(self.rows)[row]}, column {columns[column] + 1}: {cells[index]!r} {cause}"
            )

        for index, cell in enumerate(cells):
            if not _NUMBER.fullmatch(cell):
                raise problem(index, "is not a plain number.")
        commas, points = ([index for index, cell in enumerate(cells) if mark in cell] for mark in ",.")
        all_may_group = all(_MAYBE_THOUSANDS.fullmatch(cells[index]) for index in commas or points)
        if commas and (points or all_may_group):
            raise problem(commas[0], "may have a decimal comma or a thousands mark. Use decimal points only.")
        # Spreadsheets that write semicolons group thousands with points; fixed decimals stand in every cell.
        if self.delimiter == ";" and all_may_group and 0 < len(points) < len(cells):
            raise problem(
                points[0],
                "may have a decimal point or a thousands mark. Remove the mark, or separate cells by commas.",
            )
        values = np.array([cell.replace(",", ".") for cell in cells], float)
        if np.isinf(values).any():
            raise problem(int(np.isinf(values).argmax()), "is too large.")
        return np.ascontiguousarray(values.reshape(len(columns), -1).T)


def _plain_number(cell: str) -> str:
    if _NUMBER.fullmatch(cell):
        return cell
    cell = cell.replace("−", "-")
    return next((cell.replace(mark, "") for mark, form in _GROUPED.items() if form.fullmatch(cell)), cell)


def plain_name(cell: str) -> str:
    """A column's name without case, spacing or unit.

    >>> plain_name(" X min (px)")
    'xmin'
    """
    return re.sub(r"[(\[].*|[\W_]", "", cell.casefold())


def read_sheet(path: Path, known_names: Collection[str]) -> Sheet:
    """Read a table, passing over empty rows, `#` comments and any title above the header."""
    lines = read_lines(path)
    delimiter = max(_DELIMITERS, key=lambda mark: _row_count(lines[:_SAMPLED_LINES], mark))
    rows = _split(lines, delimiter)
    header_line, header = _find_header(rows, known_names)
    data = {
        line: row
        for line, row in rows.items()
        if line > header_line and row != header and not _is_comment(row)
    }
    if not any(map(_has_number, data.values())):
        raise ValueError("The table has no rows of numbers.")
    return _checked(Sheet(header, data, delimiter))


def _find_header(rows: dict[int, list[str]], known_names: Collection[str]) -> tuple[int, list[str]]:
    """The line after which the data starts, and the header, which may be empty.

    It is the first row with two of the `known_names`, else the last row above the first number.
    """
    top = list(islice(rows.items(), _SAMPLED_LINES))
    for line, row in top:
        if sum(plain_name(cell) in known_names for cell in row) > 1:
            return line, row
    above = takewhile(
        lambda item: not _has_number(item[1]), (item for item in top if not _is_comment(item[1]))
    )
    line, row = max(above, default=(0, []))
    return line, row if len(row) > 1 else []


def _row_count(lines: list[str], delimiter: str) -> int:
    """How many lines this delimiter splits into cells, with a number among them."""
    count = sum(len(row) > 1 and _has_number(row) for row in _split(lines, delimiter).values())
    return min(count, 1) if delimiter == " " else count  # Spaces also stand in titles and after commas.


def _has_number(row: list[str]) -> bool:
    return any(_NUMBER.fullmatch(_plain_number(cell)) for cell in row)


def _is_comment(row: list[str]) -> bool:
    """Whether a row is a remark or a disabled row, and not the data of a name such as `#1.png`."""
    mark, rest = row[0][:1], row[0][1:]
    return mark == "#" and (rest[:1] in ("", " ", "#") or not _has_number(row) or _has_number([rest]))


def _split(lines: list[str], delimiter: str) -> dict[int, list[str]]:
    """The rows that are not empty, by line number, without the empty cells at their ends."""
    rows = {}
    reader = csv.reader(
        map(str.strip, lines) if delimiter == " " else lines, delimiter=delimiter, skipinitialspace=True
    )
    for row in reader:
        cells = [cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows[reader.line_num] = cells
    return rows


def _checked(sheet: Sheet) -> Sheet:
    if sheet.width > _MAX_COLUMNS:
        raise ValueError(f"The table has {sheet.width:,} columns; the limit is {_MAX_COLUMNS}.")
    for line, row in sheet.rows.items():
        if len(row) > sheet.width:
            raise ValueError(f"Line {line} has {len(row)} cells, and the table has {sheet.width} columns.")
    line, last = next(reversed(sheet.rows.items()))
    if any(cell.casefold().rstrip(":") in _SUMMARIES for cell in last):
        raise ValueError(f"Line {line} looks like a summary of the rows above it. Remove it.")
    return sheet
