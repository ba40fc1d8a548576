"""The merge tree of one segment."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from napari.components import ViewerModel
from qtpy.QtCore import Signal
from qtpy.QtWidgets import QVBoxLayout, QWidget

from ..plots import BLUE, PINK, Plot
from ..widgets import Button, Text, row, set_tip
from .plot import AXIS_WIDTH, short
from .run import Run

BRANCHES = 7


@dataclass(frozen=True, eq=False)
class Tree:
    """Every merge that made a segment, and the few that brought in the largest parts."""

    run: Run
    segment: int
    size: int
    steps: np.ndarray
    branches: list[int]
    """The steps of the largest parts, in the order of their rows under the segment's own."""

    @classmethod
    def of(cls, run: Run, ids: np.ndarray, step: int, segment: int) -> "Tree":
        pairs, sizes = run.history.pairs[:step], run.history.sizes
        merges = np.flatnonzero(ids.reshape(-1)[pairs[:, 0] - 1] == segment)
        # A part is larger than any part of its own, so these hang together.
        largest = np.sort(merges[np.argsort(-sizes[merges, 1], kind="stable")[:BRANCHES]])

        def under(parent: int) -> list[int]:
            children = (merge for merge in largest if pairs[merge, 0] == parent)
            return [later for merge in children for later in (int(merge) + 1, *under(pairs[merge, 1]))]

        return cls(run, segment, int(np.count_nonzero(ids == segment)), merges + 1, under(segment))


class TreeView(QWidget):
    """Draws a `Tree` under the timeline, on the same scale."""

    chosen = Signal(int)

    def __init__(self, viewer: ViewerModel) -> None:
        super().__init__()
        self.tree: Tree | None = None
        self._step = 0
        self.plot = Plot(viewer, height=112)
        for side in ("left", "right"):
            self.plot.showAxis(side)
            self.plot.getAxis(side).setWidth(AXIS_WIDTH)
            self.plot.getAxis(side).setTicks([[]])
        self.plot.hideAxis("bottom")
        self.plot.invertY()
        self._lines = self.plot.plot(pen=pg.mkPen(BLUE, width=1.5), connect="finite")
        self.nodes = pg.ScatterPlotItem(size=9, pen=None, hoverable=True, hoverSize=13, tip=None)
        self.nodes.sigClicked.connect(self._on_node)
        self.plot.addItem(self.nodes)
        set_tip(self.plot, "The segment's largest parts, with their sizes. Click a dot to go to that merge.")
        self.caption = Text()
        self.earlier_button = Button("Earlier", "Go to this segment's merge before.", lambda: self._go(-1))
        self.later_button = Button("Later", "Go to this segment's next merge.", lambda: self._go(1))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addWidget(self.plot)
        layout.addWidget(row(self.caption, self.earlier_button, self.later_button))
        self.show_tree(None)

    def show_tree(self, tree: Tree | None) -> None:
        self.tree = tree
        self.setVisible(tree is not None)
        if tree is None:
            return
        history, place = tree.run.history, tree.run.curve.scale.place
        rows = {int(history.pairs[step - 1, 1]): row for row, step in enumerate(tree.branches, 1)}
        rows[tree.segment] = 0
        lines, ticks = [(0.0, 0.0), (1.0, 0.0)], [(0, short(tree.size))]
        for step in tree.branches:
            kept, absorbed = (rows[segment] for segment in history.pairs[step - 1].tolist())
            lines += [(np.nan, np.nan), (0, absorbed), (place(step), absorbed), (place(step), kept)]
            ticks.append((absorbed, short(history.sizes[step - 1, 1])))
        corners = np.array(lines, float)
        self._lines.setData(corners)
        self.nodes.setData(pos=corners[5::4], data=tree.branches)
        self.plot.getAxis("left").setTicks([ticks])
        self.plot.setRange(xRange=(0, 1), yRange=(-0.6, max(len(rows), 4) - 0.4), padding=0.025)
        self.caption.setText(
            f"{tree.size:,} {tree.run.recipe.subject.unit}s, from {len(tree.steps):,} merges"
        )
        self.follow(self._step)

    def follow(self, step: int) -> None:
        """Mark the current step."""
        self._step = step
        if self.tree is not None:
            if self.tree.branches:
                self.nodes.setBrush([pg.mkBrush(PINK if s == step else BLUE) for s in self.tree.branches])
            self.earlier_button.require("" if self._next(-1) else "The segment has no earlier merge.")
            self.later_button.require("" if self._next(1) else "The segment has no later merge.")

    def _next(self, direction: int) -> int | None:
        steps = self.tree.steps if self.tree else np.empty(0)
        index = np.searchsorted(steps, self._step + (direction > 0)) - (direction < 0)
        return int(steps[index]) if 0 <= index < len(steps) else None

    def _go(self, direction: int) -> None:
        self.chosen.emit(self._next(direction))

    def _on_node(self, _item: Any, points: Any) -> None:
        self.chosen.emit(int(points[0].data()))
