"""The order in which the Tab key visits controls."""

from collections.abc import Iterator

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QLayout, QWidget

TAKES_TAB = Qt.FocusPolicy.TabFocus, Qt.FocusPolicy.StrongFocus, Qt.FocusPolicy.WheelFocus


def tab_stops(widget: QWidget) -> Iterator[QWidget]:
    """The usable controls under `widget`, in reading order.

    Qt's own order is that of creation, which puts a tab that is built late after all of napari's controls.
    """
    layout = widget.layout()
    children = [child for child in widget.children() if isinstance(child, QWidget) and not child.isWindow()]
    for child in _laid_out(layout) if layout else sorted(children, key=QWidget.y):
        if child.isVisible() and child.isEnabled():
            is_stop = child.focusPolicy() in TAKES_TAB and child.focusProxy() is None
            yield from [child] if is_stop else tab_stops(child)


def _laid_out(layout: QLayout) -> Iterator[QWidget]:
    for item in filter(None, map(layout.itemAt, range(layout.count()))):
        if (widget := item.widget()) is not None:
            yield widget
        elif (inner := item.layout()) is not None:
            yield from _laid_out(inner)
