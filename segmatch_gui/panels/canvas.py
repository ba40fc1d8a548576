"""Keep the removal of a layer from crashing napari."""

from napari.components import ViewerModel
from qtpy.QtCore import QObject
from qtpy.QtWidgets import QMainWindow, QOpenGLWidget, QWidget


class _ContextGuard(QObject):
    """Lives as long as the canvas, which is its parent."""

    def __init__(self, canvas: QOpenGLWidget) -> None:
        super().__init__(canvas)
        self._canvas = canvas

    def make_current(self) -> None:
        self._canvas.makeCurrent()


def guard_canvas(viewer: ViewerModel, docked: QWidget) -> None:
    """Make the canvas's OpenGL context current whenever a layer is about to be removed.

    napari then sends its pending GL commands to whichever context is current. After the dock has been
    repainted that is Qt's own, and the canvas's next frame ends in a segmentation fault.
    """
    window: QWidget | None = docked
    while window is not None and not isinstance(window, QMainWindow):
        window = window.parentWidget()
    centre = window.centralWidget() if window is not None else None
    canvas = centre.findChild(QOpenGLWidget) if centre is not None else None
    if canvas is not None and canvas.findChild(_ContextGuard) is None:
        viewer.layers.events.removing.connect(_ContextGuard(canvas).make_current)
