"""Small widgets that every tab uses. All of them show text as text, never as markup."""

import html
from collections.abc import Callable, Mapping
from typing import Any

from qtpy.QtCore import Qt, QTimer, Signal
from qtpy.QtGui import QAction
from qtpy.QtWidgets import (
    QApplication,
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from .jobs import EXPECTED_ERRORS, describe

Action = Callable[[], object]


def set_tip(widget: QWidget, tip: str) -> None:
    """Give `widget` a tooltip that wraps, and that screen readers get too."""
    widget.setToolTip(f"<qt>{html.escape(tip, quote=False)}</qt>" if tip else "")
    widget.setAccessibleDescription(tip)


def attempt(widget: QWidget, action: Action) -> None:
    """Call `action`. Bad input or a failed file operation goes to the nearest `complain` above `widget`."""
    try:
        action()
    except EXPECTED_ERRORS as error:
        owner: QWidget | None = widget
        while owner is not None and not hasattr(owner, "complain"):
            owner = owner.parentWidget()
        if owner is None:
            raise
        owner.complain(describe(error))


def scroll_to(widget: QWidget) -> None:
    """Bring `widget` into view in its tab, once the layout has made room for it."""
    page = widget.parentWidget()
    while page is not None and not isinstance(page, QScrollArea):
        page = page.parentWidget()
    if page is not None:
        timer = QTimer(widget)  # it dies with the widget, as a static single shot would not
        timer.timeout.connect(lambda: page.ensureWidgetVisible(widget, 0, 4))
        timer.timeout.connect(timer.deleteLater)
        timer.setSingleShot(True)
        timer.start(30)


class Text(QLabel):
    """Plain text that wraps, can be selected, and never widens the dock."""

    def __init__(self, text: str = "", tip: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setWordWrap(True)
        self.setText(text)
        set_tip(self, tip)

    def enterEvent(self, event: Any) -> None:
        # Only while it is wanted: selectable text is painted again at each level of a layout, a frame each.
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def leaveEvent(self, event: Any) -> None:
        if not (self.hasSelectedText() or QApplication.activePopupWidget()):
            self.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)


class Button(QPushButton):
    """A button whose action may raise `ValueError`, and that says what is missing while disabled."""

    def __init__(self, text: str, tip: str, action: Action | None = None) -> None:
        super().__init__(text)
        self._tip, self._action = tip, action
        self.require("")
        self.clicked.connect(self._act)

    def require(self, missing: str) -> None:
        """Disable the button with the reason `missing`, or enable it if that is empty."""
        self.setEnabled(not missing)
        set_tip(self, missing or self._tip)

    def _act(self) -> None:
        if self._action:
            attempt(self, self._action)


class MenuButton(Button):
    """A button that drops a menu. `entries` holds its actions by their text."""

    def __init__(self, text: str, tip: str, actions: Mapping[str, Action]) -> None:
        super().__init__(text, tip)
        menu = QMenu(self)
        self.entries = {name: QAction(name, menu) for name in actions}
        menu.addActions(self.entries.values())
        for name, action in actions.items():
            self.entries[name].triggered.connect(lambda _=False, action=action: attempt(self, action))
        self.setMenu(menu)


class CopyButton(MenuButton):
    """Copies the Python call, or the command, that reproduces a result."""

    def __init__(self, python: Callable[[], str], command: Callable[[], str] | None = None) -> None:
        actions = {"As Python": lambda: self._copy(python())}
        if command:
            actions["As a command"] = lambda: self._copy(command())
        super().__init__("Copy", "Copy the code that reproduces this result.", actions)

    def _copy(self, text: str) -> None:
        QApplication.clipboard().setText(text)  # type: ignore[union-attr]


class Check(QCheckBox):
    """A check box that calls `action` when it changes."""

    def __init__(self, text: str, tip: str, action: Action | None = None, checked: bool = False) -> None:
        super().__init__(text)
        set_tip(self, tip)
        self.setChecked(checked)
        if action:
            self.toggled.connect(lambda _: attempt(self, action))


class Choice(QComboBox):
    """A drop-down list that calls `action` when it changes, and that long entries do not widen."""

    def __init__(self, entries: list[str], tip: str, action: Action | None = None) -> None:
        super().__init__()
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.addItems(entries)
        set_tip(self, tip)
        if action:
            self.currentIndexChanged.connect(lambda _: attempt(self, action))


def _filled(layout: QBoxLayout, parts: tuple[QWidget | str, ...]) -> QWidget:
    holder = QWidget()
    holder.setLayout(layout)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(4)
    for part in parts:
        if isinstance(part, str):
            part = QLabel(part)
            part.setTextFormat(Qt.TextFormat.PlainText)
            part.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        layout.addWidget(part, int(isinstance(part, Text) and isinstance(layout, QHBoxLayout)))
    return holder


def row(*parts: QWidget | str) -> QWidget:
    """Widgets side by side; a string is a caption."""
    return _filled(QHBoxLayout(), parts)


def column(*parts: QWidget | str) -> QWidget:
    """Widgets one above the other; a string is a caption."""
    return _filled(QVBoxLayout(), parts)


class Fold(QWidget):
    """A heading that shows or hides the widgets under it. It starts closed."""

    toggled = Signal(bool)

    def __init__(self, title: str, *parts: QWidget | str, beside: QWidget | None = None) -> None:
        super().__init__()
        self._title = title
        self.body = column(*parts)
        self.heading = Button("", "Show or hide these controls.", lambda: self.set_open(not self.is_open()))
        self.heading.setStyleSheet(
            "QPushButton {text-align: left; background: transparent; padding: 2px 0; font-weight: bold}"
            "QPushButton:focus {text-decoration: underline}"
        )
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addWidget(self.heading if beside is None else row(beside, self.heading))
        layout.addWidget(self.body)
        self.set_open(False)

    def is_open(self) -> bool:
        return not self.body.isHidden()

    def set_open(self, is_open: bool = True) -> None:
        self.body.setVisible(is_open)
        self.heading.setText(f"{'▾' if is_open else '▸'} {self._title}")
        if is_open:
            scroll_to(self)
        self.toggled.emit(is_open)
