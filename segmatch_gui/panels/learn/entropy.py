"""Paint two labelings, and watch their joint structure and contingency table."""

from functools import partial
from typing import NamedTuple

import numpy as np
from qtpy.QtCore import Qt
from skimage.draw import line

from ... import measures
from ..jobs import Work
from ..widgets import Button, Text, row
from .figure import COLOURS, DARK, painted
from .lesson import Lesson

SIDE = 8
ROWS, COLUMNS = np.indices((SIDE, SIDE))
STARTS = {
    "Nearly alike": (ROWS // 4, (ROWS + COLUMNS // 5) // 4),
    "Other colours": (ROWS // 4, 3 - ROWS // 4),
    "Crossed": (ROWS // 2, COLUMNS // 2),
}


class Overlap(NamedTuple):
    labelings: np.ndarray
    joint: np.ndarray
    table: "measures.Contingency"
    similarity: "measures.Similarity"


def overlap(labelings: np.ndarray) -> Overlap:
    a, b = labelings
    return Overlap(labelings, measures.joint_structure(a, b), measures.contingency(a, b), measures.smi(a, b))


class EntropyLesson(Lesson):
    title = "Entropy and joint structure"
    question = "How much do two labelings share?"
    formula = r"$H = -\sum_i p_i \log p_i \qquad\qquad S = \dfrac{H(A) + H(B) - H(A,B)}{H(A,B)}$"
    task = "pick a colour and paint on A or B until S = 1. What does the table look like then?"
    source = "Synthetic labelings. p is a colour’s share of the pixels; entropies are in nats."

    def build(self) -> None:
        self.labelings = np.array(STARTS["Nearly alike"])
        self._last = (0, 0)
        for side in range(2):
            figure = self.figure("Drag to paint with the chosen colour.")
            figure.setCursor(Qt.CursorShape.CrossCursor)
            figure.pressed.connect(partial(self._paint, side, False))
            figure.dragged.connect(partial(self._paint, side, True))
        self.figure("Each pixel’s pair of labels: the square is its colour in A, the dot its colour in B.")
        self.figure("The contingency table: how many pixels have each pair of labels.")
        self.brushes = [
            Button(name, "Paint with this colour.") for name in ("Blue", "Orange", "Green", "Pink")
        ]
        self.controls(row("Brush", *self.brushes))
        for button, colour in zip(self.brushes, COLOURS, strict=True):
            button.setCheckable(True)
            button.setAutoExclusive(True)
            button.setStyleSheet(
                f"QPushButton {{background: transparent; border: 3px solid {colour}}}"
                f"QPushButton:checked {{background: {colour}; color: {DARK}}}"
            )
        self.brushes[0].setChecked(True)
        self.controls(Text(), stretch=1)
        starts = (Button(name, "Start again from this pair.", partial(self._reset, name)) for name in STARTS)
        self.controls(row("Start from", *starts))

    def work(self) -> Work:
        labelings = self.labelings.copy()
        return lambda _: overlap(labelings)

    def draw(self, answer: Overlap) -> str:
        (a, b), similarity = answer.labelings, answer.similarity
        first, second, joint, table = self.figures
        first.picture(f"A\nH(A) = {similarity.entropy_a:.2f}", painted(a))
        second.picture(f"B\nH(B) = {similarity.entropy_b:.2f}", painted(b))
        joint.picture(f"Joint: B’s dots over A\nH(A,B) = {similarity.joint_entropy:.2f}", painted(a))
        for figure, labels in ((first, a), (second, b), (joint, answer.joint)):
            figure.grid(0, 0, SIDE)
            figure.borders(labels + 1, width=3)
        table.frame("Contingency table\nA down, B across", (-0.7, 4), (-0.7, 4))
        for label, colour in enumerate(COLOURS):
            joint.dots(COLUMNS[b == label] + 0.5, ROWS[b == label] + 0.5, colour, 0.55, pxMode=False)
            table.box(-0.65, label + 0.25, 0.5, 0.5, colour)
            table.dots(label + 0.5, -0.4, colour, 0.5, pxMode=False)
        cells, counts = answer.table, np.zeros((4, 4), int)
        counts[cells.values_a[cells.rows], cells.values_b[cells.columns]] = cells.counts
        for (y, x), count in np.ndenumerate(counts):
            table.box(x + 0.03, y + 0.03, 0.94, 0.94, "#f7d94c" if count else "#88888830")
            if count:
                table.text(x + 0.5, y + 0.5, str(count), DARK, size=24)
        verdict = "Each labeling tells part of the other."
        if np.isclose(similarity.score, 1):
            verdict = "One cell to a row and a column: the same segments, whatever their colours."
        elif np.isclose(similarity.score, 0):
            verdict = "Knowing a pixel’s colour in A tells nothing of its colour in B."
        return f"S = {similarity.score:.2f}\n{verdict}"

    def _paint(self, side: int, joined: bool, *cell: int) -> None:
        stroke = np.transpose(line(*(self._last if joined else cell), *cell))
        self._last = cell[0], cell[1]
        rows, columns = stroke[((stroke >= 0) & (stroke < SIDE)).all(axis=1)].T
        self.labelings[side, rows, columns] = [brush.isChecked() for brush in self.brushes].index(True)
        self.refresh()

    def _reset(self, name: str) -> None:
        self.labelings = np.array(STARTS[name])
        self.refresh()
