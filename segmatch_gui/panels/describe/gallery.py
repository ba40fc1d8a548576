"""A row of small pictures to click."""

import html
from collections.abc import Callable, Iterable

import numpy as np
from qtpy.QtCore import QSize, Qt
from qtpy.QtGui import QIcon, QKeyEvent
from qtpy.QtWidgets import QListView, QListWidget, QListWidgetItem

from ..plots import pixmap
from ..widgets import attempt, set_tip
from .marks import THUMBNAIL


class Gallery(QListWidget):
    """Calls `choose` with the index of the picture that is clicked or entered. It hides while empty."""

    def __init__(self, tip: str, choose: Callable[[int], object]) -> None:
        super().__init__()
        self._choose = lambda: attempt(self, lambda: choose(self.currentRow()))
        self.setViewMode(QListView.ViewMode.IconMode)
        self.setMovement(QListView.Movement.Static)
        self.setWrapping(False)
        self.setIconSize(QSize(THUMBNAIL, THUMBNAIL))
        self.setGridSize(QSize(THUMBNAIL + 8, THUMBNAIL + 22))
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedHeight(THUMBNAIL + 36)
        self.itemClicked.connect(lambda _: self._choose())
        set_tip(self, tip)
        self.hide()

    def fill(self, entries: Iterable[tuple[np.ndarray, str, str]]) -> None:
        """Show these pictures, each with its caption and tooltip."""
        self.clear()
        for picture, caption, tip in entries:
            item = QListWidgetItem(QIcon(pixmap(picture)), caption, self)
            item.setSizeHint(self.gridSize())
            item.setToolTip(tip and f"<qt>{html.escape(tip)}</qt>")
        self.setVisible(self.count() > 0)

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        if event and self.currentItem() and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._choose()
        else:
            super().keyPressEvent(event)
