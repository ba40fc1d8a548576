"""Read tables of points and of boxes."""

import numpy as np

from .files import PathLike, reading
from .sheets import Sheet, read_sheet
from .tables import original_text

TABLE_SUFFIXES = (".csv", ".tsv", ".txt")

_DEPTH, _ROW, _COLUMN = {"z", "plane", "slice"}, {"y", "row"}, {"x", "column", "col"}
_NAPARI_AXES = [f"axis{number}" for number in range(8)]
_CENTROID_AXES = [f"centroid{number}" for number in range(3)]  # scikit-image's regionprops_table
_NOT_COORDINATES = {"", "index", "id", "no", "number", "name", "label", "class", "cluster", "group"}

_IMAGE = {"image", "imagename", "imageid", "file", "filename", "path"}
_BOX_COLUMNS = {
    "top": {"top", "ymin", "y1", *_ROW},
    "left": {"left", "xmin", "x1", *_COLUMN},
    "height": {"height", "h"},
    "width": {"width", "w"},
    "bottom": {"bottom", "ymax", "y2"},
    "right": {"right", "xmax", "x2"},
}


def read_points(path: PathLike) -> np.ndarray:
    """The points of a table, as (n, d) floats in the order of an image's axes.

    Columns named z, y and x (or row and column) come out in that order, and `axis-0`, `axis-1`, ... or
    `centroid-0`, ... in theirs. Otherwise every column of numbers is a coordinate, but an index, id or label.
    """
    return read_point_table(path)[0]


def read_point_table(path: PathLike) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """`read_points`, and the table's other named columns as numbers or text."""
    with reading(path) as file:
        sheet = read_sheet(file, {*_DEPTH, *_ROW, *_COLUMN, *_NAPARI_AXES, *_CENTROID_AXES})
        if "shapetype" in sheet.header:
            raise ValueError("It holds shapes, not points. Open it with napari's own reader.")
        columns = _coordinate_columns(sheet)
        if len(columns) < 2:
            raise ValueError(f"Points need at least two columns of numbers; the table has {len(columns)}.")
        features: dict[str, np.ndarray] = {}
        for column, title in enumerate(sheet.titles):
            if title and column not in columns:
                features[f"{title} ({column + 1})" if title in features else title] = _feature(sheet, column)
        return sheet.numbers(columns), features


def _feature(sheet: Sheet, column: int) -> np.ndarray:
    try:
        return sheet.numbers([column])[:, 0]
    except ValueError:
        return np.array(sheet.texts(column), object)


def _coordinate_columns(sheet: Sheet) -> list[int]:
    napari_axes, centroid_axes = ([{name} for name in names] for names in (_NAPARI_AXES, _CENTROID_AXES))
    for axes in (napari_axes, [_DEPTH, _ROW, _COLUMN], centroid_axes):
        columns = [column for column in map(sheet.find, axes) if column is not None]
        if len(columns) > 1:
            return columns
    return [
        column
        for column in range(sheet.width)
        if sheet.holds_numbers(column) and not (sheet.header and sheet.header[column] in _NOT_COORDINATES)
    ]


def read_boxes(path: PathLike) -> dict[str, np.ndarray]:
    """The boxes of a table by image name, each as (n, 4) floats: top, left, height, width.

    The header names `top` and `left`, with `bottom` and `right` or `height` and `width`; `y`, `x`, `ymin`,
    `xmax` and the like do too. With no `image` column, all the boxes stand under "".
    """
    with reading(path) as file:
        sheet = read_sheet(file, _IMAGE.union(*_BOX_COLUMNS.values()))
        found = {
            side: column for side, names in _BOX_COLUMNS.items() if (column := sheet.find(names)) is not None
        }
        # Beside both corners, a width and a height are often those of the whole image.
        by_corners = {"bottom", "right"} <= found.keys()
        sides = ["top", "left", *(["bottom", "right"] if by_corners else ["height", "width"])]
        if missing := [side for side in sides if side not in found]:
            raise ValueError(
                f"No column is named {' or '.join(missing)}. Boxes need a header with top and left, "
                "and either bottom and right or height and width."
            )
        boxes = sheet.numbers([found[side] for side in sides])
        if by_corners:
            boxes[:, 2:] -= boxes[:, :2]
        name_column = sheet.find(_IMAGE)
        names = [""] * len(boxes) if name_column is None else sheet.texts(name_column)
        by_image: dict[str, list[np.ndarray]] = {}
        for line, name, box in zip(sheet.rows, names, boxes, strict=True):
            if min(box[2:]) <= 0:
                raise ValueError(f"Line {line}: the box is {box[2]:g} high and {box[3]:g} wide.")
            if name_column is not None and not name:
                raise ValueError(f"Line {line} names no image.")
            by_image.setdefault(original_text(name), []).append(box)
        return {name: np.array(rows) for name, rows in by_image.items()}
