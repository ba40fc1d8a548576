"""The window that shows one lesson at a time, at any size."""

from collections.abc import Sequence

from qtpy.QtCore import Qt
from qtpy.QtGui import QCloseEvent, QKeySequence, QResizeEvent
from qtpy.QtWidgets import QShortcut, QStackedLayout, QVBoxLayout, QWidget

from ..tab import Tab
from ..widgets import Action, Button, Text, row
from .lesson import Lesson

WIDTH, HEIGHT = 1280, 700  # the size at which the font sizes hold; text grows with the window
FONT_PIXELS = {"QWidget": 17, "#title": 30, "#reading": 21, "#source": 14}


class LessonWindow(QWidget):
    """Builds each lesson when it is first shown, and keeps its state. `lesson` is the one on show."""

    def __init__(self, tab: Tab, kinds: Sequence[type[Lesson]]) -> None:
        super().__init__(tab, Qt.WindowType.Window)
        self._tab, self._kinds = tab, kinds
        self._built: dict[int, Lesson] = {}
        self._zoom = 0.0
        self.index = 0
        self.source = Text()
        self.source.setObjectName("source")
        self.previous = self._button("Previous", "PgUp", "The lesson before", lambda: self._turn(-1))
        self.next = self._button("Next", "PgDown", "The lesson after", lambda: self._turn(1))
        full = self._button("Full screen", "F11", "Fill the screen, or stop", self._toggle_full_screen)
        close = self._button("Close", "Esc", "Back to the workbench", self.close)
        self._pages = QStackedLayout()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(20, 10, 20, 10)
        layout.addLayout(self._pages, 1)
        layout.addWidget(row(self.source, self.previous, self.next, full, close))
        self.setWindowTitle("SegMatch lessons")
        self.setMinimumSize(800, 500)  # else large text would stop the window from shrinking again
        self.resize(tab.screen().availableSize() * 0.94)  # type: ignore[union-attr]
        tab.viewer.events.theme.connect(self._restyle)

    @property
    def lesson(self) -> Lesson:
        return self._built[self.index]

    def open(self, index: int) -> None:
        """Show the lesson with this index, from 0."""
        if index not in self._built:
            self._built[index] = self._kinds[index](self._tab, f"{index + 1} of {len(self._kinds)}")
            self._pages.addWidget(self._built[index])
        self.index = index
        self._pages.setCurrentWidget(self.lesson)
        self.source.setText(self.lesson.source)
        self.previous.require("" if index else "This is the first lesson.")
        self.next.require("" if index + 1 < len(self._kinds) else "This is the last lesson.")
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.raise_()
        self.activateWindow()
        self._restyle()
        self.lesson.start()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self._restyle()

    def closeEvent(self, event: QCloseEvent | None) -> None:
        self._tab.cancel("lesson")

    def _button(self, text: str, key: str, tip: str, action: Action) -> Button:
        button = Button(text, f"{tip} ({key}).", action)
        QShortcut(QKeySequence(key), self).activated.connect(button.click)
        return button

    def _turn(self, by: int) -> None:
        self.open(self.index + by)

    def _toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def _restyle(self) -> None:
        zoom = round(min(self.width() / WIDTH, self.height() / HEIGHT), 1)
        if zoom != self._zoom:
            self._zoom = zoom
            rules = [f"{part} {{font-size: {round(size * zoom)}px}}" for part, size in FONT_PIXELS.items()]
            rules += [
                "#title, #reading, #caption {font-weight: bold}",
                "QPushButton {padding: 5px 12px}",
                "QAbstractSpinBox, QAbstractSpinBox * {font-size: 14px}",
            ]
            self.setStyleSheet("\n".join(rules))
        if self.index in self._built:
            self.lesson.restyle(zoom)
