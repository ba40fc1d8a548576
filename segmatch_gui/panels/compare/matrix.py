"""Many layers, each against each, as a heat map."""

import itertools
import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, cast, get_args

import numpy as np
from napari.layers import Layer

from ... import io
from ...common.progress import Progress, portion
from ..export import CSV_FILTER, export
from ..picture import Picture
from ..widgets import Button, Choice, CopyButton, Text, row
from .scores import Inputs, Measure
from .table import HeatMap
from .view import View

if TYPE_CHECKING:
    from .tab import CompareTab

Known = dict[tuple[Picture, Picture], float]

UPDATE_SECONDS = 0.3
NAME_LENGTH = 14


def fill_matrix(inputs: Inputs, measure: Measure, known: Known, progress: Progress) -> Iterator[np.ndarray]:
    """The scores so far, now and then, and all at the end. Pairs in `known` are not computed again."""
    pictures, shown = inputs.pictures, time.monotonic()
    scores = np.full((len(pictures),) * 2, np.nan)
    cells = list(itertools.combinations_with_replacement(range(len(pictures)), 2))
    for done, (down, across) in enumerate(cells):
        progress(done / len(cells))
        pair = pictures[down], pictures[across]
        if pair not in known:
            share = portion(progress, done / len(cells), (done + 1) / len(cells))
            known[pair] = inputs.only(*pair).score(measure, share)
        scores[down, across] = scores[across, down] = known[pair]
        if time.monotonic() - shown > UPDATE_SECONDS:
            yield scores.copy()
            shown = time.monotonic()
    yield scores


def _shortened(names: list[str]) -> list[str]:
    """The names without a first word that they all have, and cut to their last letters."""
    if len({name.split(" ")[0] for name in names}) == 1:
        names = [name.partition(" ")[2] or name for name in names]
    return [name if len(name) <= NAME_LENGTH else f"…{name[1 - NAME_LENGTH :]}" for name in names]


class MatrixView(View):
    def __init__(self, tab: "CompareTab") -> None:
        super().__init__(tab)
        self._known: Known = {}
        self._known_for: object = None
        self._layers: list[Layer] = []
        self.measures = Choice(
            list(get_args(Measure)), "SMI takes only the labelings; the others take images too.", tab.refresh
        )
        self.map, self.note = HeatMap(tab.viewer, height=230), Text()
        self.map.chosen.connect(lambda down, across: tab.show_pair(self._layers[down], self._layers[across]))
        self.export_button = Button("Export", "Write the matrix as a CSV table.", self._export)
        self.copy_button = CopyButton(lambda: tab.inputs().python(), lambda: tab.inputs().command())
        self.lay_out(row(self.measures, self.export_button, self.copy_button), self.map, self.note)

    def offer(self, layers: Sequence[Layer]) -> None:
        held = {*self._layers, *(picture.pixels.layer for pair in self._known.copy() for picture in pair)}
        if not held.issubset(layers):
            self.clear()

    def refresh(self, inputs: Inputs) -> None:
        labelings = [picture for picture in inputs.pictures if picture.pixels.is_labels]
        if self.measures.currentText() == "SMI":
            if len(labelings) < 2:
                self.measures.setCurrentText("Bayesian similarity")  # this refreshes
                return
            inputs = inputs.only(*labelings)
        measure = cast(Measure, self.measures.currentText())
        subject = measure, inputs.options, None if measure == "SMI" else inputs.settings
        present = set(inputs.pictures) if subject == self._known_for else set()
        known = {pair: score for pair, score in self._known.copy().items() if present.issuperset(pair)}
        self._known, self._known_for = known, subject
        self.export_button.require("The matrix is not complete yet.")
        self.compute(
            inputs,
            lambda progress: fill_matrix(inputs, measure, known, progress),
            lambda s: self._show(s, inputs.layers),
        )

    def clear(self) -> None:
        super().clear()
        self._known = {}
        self._show(np.empty((0, 0)), [])

    def _show(self, scores: np.ndarray, layers: list[Layer]) -> None:
        self._layers = layers
        names = _shortened([layer.name for layer in layers])
        numbers = [str(number + 1) for number in range(len(layers))]
        # Each layer's match with itself would use up the range of colours.
        others = scores[~np.eye(len(scores), dtype=bool) & np.isfinite(scores)]
        rows = [f"{number}: {name}" for number, name in zip(numbers, names, strict=True)]
        self.map.show_scores(scores, rows, numbers, (others.min(), others.max()) if others.size else ())
        is_whole = scores.size > 0 and not np.isnan(scores).any()
        self.export_button.require("" if is_whole else "The matrix is not complete yet.")
        self.note.setText(
            f"From {others.min():.3f} to {others.max():.3f}. Click a cell for that pair." if is_whole else ""
        )

    def _export(self) -> None:
        names = [layer.name for layer in self._layers]
        header = [self.measures.currentText(), *names]
        rows = [[name, *scores] for name, scores in zip(names, self.map.scores.tolist(), strict=True)]
        export(
            self.tab,
            "matrix.csv",
            CSV_FILTER,
            lambda path, _: io.write_csv(path, header, rows, overwrite=True),
        )
