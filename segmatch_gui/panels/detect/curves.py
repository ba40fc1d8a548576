"""Score the detector, or rank the segmenters, on a folder of images with true boxes."""

import dataclasses
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyqtgraph as pg

from ...common.progress import Progress, portion
from ...detect import Curve, Detector, recall_precision
from ...io import list_images, read_image, read_truth
from ...oversegment.parameters import METHODS
from .. import dialogs
from ..jobs import Work
from ..plots import BLUE, GREEN, ORANGE, PINK, Plot
from ..widgets import Button, Fold, Text, row
from .examples import Recipe

if TYPE_CHECKING:
    from .tab import DetectTab

_COLOURS = BLUE, ORANGE, GREEN, PINK, "#9b7ede", "#b8a400", "#888888"


class Curves(Fold):
    """Recall against 1 - precision, with a dot at equal error."""

    def __init__(self, tab: "DetectTab") -> None:
        score = Button("Score…", "Choose true boxes, then the folder of their images.", lambda: self._score())
        rank = Button("Rank segmenters…", "Train and score SMI over each segmenter.", lambda: self._rank())
        plot, text = Plot(tab.viewer, "1 − precision", "recall", 160), Text()
        super().__init__("Against true boxes", row(score, rank), plot, text)
        self._tab, self.score, self.rank, self.plot, self.text = tab, score, rank, plot, text
        self.curves: dict[str, Curve] = {}
        plot.setRange(xRange=(0, 1), yRange=(0, 1))

    def _score(self) -> None:
        if self._tab.detector:
            self._start({"This detector": self._tab.detector})

    def _rank(self) -> None:
        recipe = self._tab.recipe
        classifier = "auto" if recipe.parameters.classifier == "svm" else recipe.parameters.classifier
        smi = recipe.parameters.replace(measure="smi", classifier=classifier)
        self._start(
            {t: dataclasses.replace(recipe, parameters=smi.replace(segmenter=m)) for m, t in METHODS.items()}
        )

    def _start(self, rivals: dict[str, Detector | Recipe]) -> None:
        table = dialogs.ask_to_open(self, "The true boxes", "Boxes (*.csv *.tsv *.txt);;Any file (*)")
        folder = table and dialogs.ask_for_folder(self, "The folder of images that the boxes are in")
        if table and folder:
            self.curves = {}
            self._tab.run("score", self._work(rivals, table, folder), self._show, title="Scoring")

    def _work(self, rivals: dict[str, Detector | Recipe], table: Path, folder: Path) -> Work:
        settings = self._tab.search_settings
        reading: dict[str, Any] = {"value_range": self._tab.dock.value_range, "channels": True}

        def work(progress: Progress) -> Iterator[tuple[str, Curve]]:
            truth = read_truth(table)
            truths = truth.of_all(list_images(folder))
            for done, (name, rival) in enumerate(rivals.items()):
                share = portion(progress, done / len(rivals), (done + 1) / len(rivals))
                detector = rival.train(portion(share, 0, 0)) if isinstance(rival, Recipe) else rival
                found = []
                for n, path in enumerate(truths):
                    step = portion(share, n / len(truths), (n + 1) / len(truths))
                    image = read_image(path, channels=True)
                    found.append(detector.search(image, settings, **reading, progress=step).boxes)
                yield name, recall_precision(found, list(truths.values()), truth.rule)

        return work

    def _show(self, answer: tuple[str, Curve]) -> None:
        self.curves[answer[0]] = answer[1]
        self.plot.clear()
        legend = self.plot.addLegend(offset=(-2, -2), verSpacing=-9, labelTextColor=self.plot.ink)
        legend.setVisible(len(self.curves) > 1)
        for (name, curve), colour in zip(self.curves.items(), _COLOURS, strict=False):
            self.plot.plot(1 - curve.precision, curve.recall, pen=pg.mkPen(colour, width=2), name=name)
            point = curve.equal_error_recall
            self.plot.plot([1 - point], [point], symbol="o", symbolSize=7, symbolBrush=colour)
        ranked = sorted(self.curves.items(), key=lambda item: -item[1].equal_error_recall)
        self.text.setText(
            "\n".join(
                f"{name}: {c.equal_error_recall:.1%} at equal error (threshold {c.equal_error_threshold:.3g})"
                for name, c in ranked
            )
        )
