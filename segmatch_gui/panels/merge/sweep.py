"""A grid of results over σ and D, from which one click adopts a setting."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from qtpy.QtCore import QSize, Qt
from qtpy.QtGui import QIcon
from qtpy.QtWidgets import QGridLayout, QLabel, QToolButton, QWidget

from ...common.progress import Progress, portion
from ..depiction import Style
from ..plots import pixmap
from ..widgets import Button, Text, row, scroll_to, set_tip
from .frames import Frame
from .plot import short
from .run import Recipe, Run

if TYPE_CHECKING:
    from .tab import MergeTab

SIGMA_FACTORS = (0.5, 1, 2, 4)
RADIUS_FACTORS = (0.5, 1, 1.6)
SWEEP_PIXELS = 300_000  # a larger picture is thinned, or twelve runs would take minutes
THUMBNAIL = QSize(76, 56)


class Cell(NamedTuple):
    place: tuple[int, int]
    settings: Any
    score: float
    segments: int
    picture: np.ndarray


def sweep(recipe: Recipe, style: Style, hues: np.ndarray, progress: Progress) -> Iterator[Cell]:
    """The end of a run for each σ and D around the recipe's own."""
    picture = recipe.subject.picture
    step, places = picture.step_for(SWEEP_PIXELS) if picture else 1, len(RADIUS_FACTORS) * len(SIGMA_FACTORS)
    for index, (down, across) in enumerate(np.ndindex(len(RADIUS_FACTORS), len(SIGMA_FACTORS))):
        sigma = float(f"{recipe.settings.sigma * SIGMA_FACTORS[across]:.3g}")
        radius = float(f"{max(recipe.settings.radius * RADIUS_FACTORS[down], 1 if picture else 0):.3g}")
        settings = recipe.settings.replace(sigma=sigma, radius=radius)
        varied = replace(recipe, settings=settings).thinned(step)
        history = varied.history(portion(progress, index / places, (index + 1) / places))
        plane = picture.pixels.plane_at([0, 0]) if picture else ()
        rgb = Frame.of(Run.of(varied, history, (), True), len(history)).flattened(style, hues, plane)
        yield Cell((down, across), settings, history.score, history.segment_count(), rgb)


class Sweep(QWidget):
    """Shows the cells as they come."""

    def __init__(self, tab: "MergeTab") -> None:
        super().__init__()
        self._tab = tab
        self.cells: dict[tuple[int, int], QToolButton] = {}
        self._parts: list[QWidget] = []
        self.button = Button("Sweep", "Merge at twelve settings around the current σ and D.", self.start)
        self.note = Text()
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(2)
        self._grid.addWidget(row(self.button, self.note), 0, 0, 1, len(SIGMA_FACTORS) + 1)

    def start(self) -> None:
        tab = self._tab
        recipe, hues = tab.options.recipe(), tab.view.hues
        picture = recipe.subject.picture
        self.clear()
        is_thinned = picture is not None and picture.step_for(SWEEP_PIXELS) > 1
        self.note.setText("S and segments" + (", on a thinned copy." if is_thinned else ". Click to adopt."))
        # Mean colours are the only style that can be read at this size.
        style: Style = "Mean colours" if picture is not None and not picture.pixels.is_labels else "Filled"
        work = lambda progress: sweep(recipe, style, hues, progress)  # noqa: E731
        tab.run("sweep", work, self._add, title="Sweeping σ and D", layers=recipe.layers)

    def clear(self) -> None:
        self._tab.cancel("sweep")
        for part in self._parts:
            part.hide()
            part.deleteLater()
        self.cells, self._parts = {}, []
        self.note.clear()

    def _add(self, cell: Cell) -> None:
        (down, across), settings = cell.place, cell.settings
        button = self.cells[cell.place] = QToolButton()
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        button.setIcon(QIcon(pixmap(cell.picture, 2 * THUMBNAIL.width())))
        button.setIconSize(THUMBNAIL)
        button.setText(f"{cell.score:.3f} · {short(cell.segments)}")
        button.setStyleSheet("QToolButton {font-size: 8pt; padding: 0; border: 0}")
        set_tip(button, f"Adopt σ = {settings.sigma:g} and D = {settings.radius:g}.")
        button.clicked.connect(lambda: self._tab.options.adopt(settings))
        self._place(button, down + 2, across + 1)
        if down == 0:
            self._place(QLabel(f"σ {settings.sigma:g}"), 1, across + 1)
        if across == 0:
            self._place(QLabel(f"D\n{settings.radius:g}"), down + 2, 0)
        scroll_to(button)

    def _place(self, widget: QWidget, down: int, across: int) -> None:
        self._parts.append(widget)
        self._grid.addWidget(widget, down, across, Qt.AlignmentFlag.AlignCenter)
