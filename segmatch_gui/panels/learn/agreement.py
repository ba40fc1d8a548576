"""Several labelings of one picture, compared in pairs."""

from functools import cache, partial
from typing import NamedTuple

import numpy as np

from ... import affinity, measures
from ...common.progress import Progress
from ..drawing import mean_colours
from ..jobs import Work
from ..plots import PINK
from .figure import heat
from .lesson import Lesson

BAND = 12  # pixels between the two labelings on show


class Labelings(NamedTuple):
    picture: np.ndarray
    names: list[str]
    labels: list[np.ndarray]
    scores: np.ndarray  # the SMI of each pair


class Pair(NamedTuple):
    among: Labelings
    chosen: tuple[int, int]
    stacked: np.ndarray  # A above B, with a band of 0 between them
    colours: np.ndarray
    agreement: np.ndarray
    local: "measures.Comparison"


@cache
def labelings() -> Labelings:
    from ...io.scene import synthetic_scene

    picture, named = synthetic_scene()
    named["stripes (synthetic)"] = 1 + np.indices(picture.shape[:2]).sum(axis=0) // 30 % 6
    labels = list(named.values())
    scores = np.array([[measures.smi(a, b).score for b in labels] for a in labels])
    return Labelings(picture, list(named), labels, scores)


def pair(chosen: tuple[int, int], progress: Progress) -> Pair:
    a, b = (labelings().labels[index] for index in chosen)
    f, g = affinity.label_affinity(a), affinity.label_affinity(b)
    local = measures.compare_affinities(f, g, progress=progress)
    stacked = np.vstack([a, np.zeros_like(a[:BAND]), b])
    above, below = (mean_colours(labels, labelings().picture) for labels in (a, b))
    colours = np.vstack([above, np.zeros_like(above[:BAND]), below])
    return Pair(labelings(), chosen, stacked, colours, measures.label_agreement(a, b), local)


class AgreementLesson(Lesson):
    title = "How far labelings agree"
    question = "Is there one right answer?"
    formula = (
        r"$S = \dfrac{I(A;B)}{H(A,B)} \qquad\qquad "
        r"B \mathrm{\ only\ splits\ } A \;\Rightarrow\; S = \dfrac{H(A)}{H(B)}$"
    )
    task = "click cells of the table. Which costs more: extra detail, or shaky outlines?"
    source = "Labelings of the drawing in lesson 4. All are synthetic or computed."

    def build(self) -> None:
        self.chosen = (0, 1)
        table = self.figure("The SMI of each pair of labelings. Click one to see it.", 4)
        table.pressed.connect(self._choose)
        self.figure("The labelings of the chosen row (A) and column (B), in their segments’ mean colours.", 3)
        self.figure("For each pixel, the overlap of its two segments over their union.", 4)

    def work(self) -> Work:
        return partial(pair, self.chosen)

    def draw(self, answer: Pair) -> str:
        table, sides, overlap = self.figures
        names, scores = answer.among.names, answer.among.scores
        table.table("", scores)
        table.frame("S for each pair of labelings", (-2.5, len(names)), (-0.6, len(names)))
        for place, name in enumerate(names):
            table.text(-0.05, place + 0.5, f"{name.split()[0]}  {place + 1}", size=16, align=1)
            table.text(place + 0.5, -0.3, str(place + 1))
        table.box(answer.chosen[1], answer.chosen[0], 1, 1, None, PINK)
        a, b = answer.chosen
        sides.picture(f"A: {names[a]}\nB: {names[b]}", answer.colours)
        sides.borders(answer.stacked)
        for letter, y in (("A", 0.24), ("B", 0.76)):
            sides.text(-5, y * len(answer.stacked), letter, size=24, align=1)
        overlap.picture("Overlap of each pixel’s two segments\nyellow 1, violet 0", heat(answer.agreement))
        return (
            f"S = {scores[answer.chosen]:.2f} over whole segments\n"
            f"Within D = 5 only: Bayesian S = {answer.local.similarity.score:.2f}, "
            f"Rand index = {answer.local.rand:.2f}"
        )

    def _choose(self, row: int, column: int) -> None:
        if self.answer is not None and 0 <= min(row, column) <= max(row, column) < len(
            self.answer.among.names
        ):
            self.chosen = row, column
            self.refresh()
