"""Boxes and their ranks as the strokes of a Vectors layer, which redraws far sooner than Shapes. No Qt."""

import numpy as np

MOST_DRAWN, MOST_NUMBERED = 100, 30

# Each digit is one path through the points of a grid 3 high and 2 wide, which are numbered row by row.
_DIGITS = "01540", "04", "013245", "0132354", "02315", "102354", "104532", "015", "2015423", "320154"
_DIGIT_CELL, _GAP = (2.6, 3), 2.2  # in widths of a line
_SQUARE = np.array([(0, 0), (0, 1), (1, 1), (1, 0), (0, 0)])


def _pieces(path: np.ndarray) -> np.ndarray:
    """(..., points, 2) as (..., points - 1, 2, 2) starts and steps."""
    return np.stack([path[..., :-1, :], np.diff(path, axis=-2)], axis=-2)


def _number(value: int) -> np.ndarray:
    """Its strokes in widths of a line, standing just above the origin."""
    strokes, left = [], 0.0
    for digit in str(value):
        path = np.array([divmod(int(point), 2) for point in _DIGITS[int(digit)]]) * _DIGIT_CELL
        strokes.append(_pieces(np.add(path, (-2 * _DIGIT_CELL[0] - _GAP, left))))
        left += path[:, 1].max() + _GAP
    return np.concatenate(strokes)


_NUMBERS = [_number(rank + 1) for rank in range(MOST_NUMBERED)]
_NUMBER_STROKES = np.concatenate(_NUMBERS)
_NUMBER_RANKS = np.repeat(range(MOST_NUMBERED), list(map(len, _NUMBERS)))
BOX_RANKS = np.concatenate([np.repeat(range(MOST_DRAWN), 4), np.full(len(_NUMBER_RANKS), -1)])
"""For each stroke, the rank from 0 of the box that it is a side of, or -1 in a number."""


def outlines(boxes: np.ndarray, width: float) -> np.ndarray:
    """(strokes, 2, 2) starts and steps for lines of this width.

    Their count never changes, so that a layer can be written in place: those to spare have no length.
    """
    count, places = min(len(boxes), MOST_DRAWN), np.zeros((MOST_DRAWN, 1, 4))
    places[:count, 0] = boxes[:count, :4]
    corners = places[..., :2] - 0.5
    numbers = _NUMBER_STROKES * width
    numbers[:, 0] += corners[_NUMBER_RANKS, 0]
    numbers[count <= _NUMBER_RANKS] = 0
    strokes = np.concatenate([_pieces(corners + _SQUARE * places[..., 2:]).reshape(-1, 2, 2), numbers])
    overhang = np.sign(strokes[:, 1]) * width / 2  # fills the corners
    return strokes + np.stack([-overhang, 2 * overhang], axis=1)
