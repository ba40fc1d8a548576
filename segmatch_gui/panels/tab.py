"""The base of every tab."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from napari.layers import Layer
from qtpy.QtWidgets import QVBoxLayout, QWidget

from .jobs import Request, Work

if TYPE_CHECKING:
    from .dock import Dock

NO_IMAGE = "Open an image first: drop one on the window, or use File > Open Sample."


class Tab(QWidget):
    """A column of controls in the dock.

    The dock calls the hooks below, only while the tab is showing. A `ValueError` from a hook, a button
    or a job becomes a message in the status line.
    """

    shows_segments = False
    """Whether the overlay of segments, which can cover the picture, stays visible under this tab."""
    always_listens = False
    """Whether `layer_edited` is called while another tab is showing, too."""

    def __init__(self, dock: "Dock") -> None:
        super().__init__()
        self.dock, self.viewer, self.results = dock, dock.viewer, dock.results
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(4, 6, 4, 2)
        self.column.setSpacing(4)
        self.column.addStretch()

    def add(self, *widgets: QWidget, stretch: int = 0) -> None:
        """Put widgets at the foot of the column. One with a `stretch` takes the spare height."""
        for widget in widgets:
            self.column.insertWidget(self.column.count() - 1, widget, stretch)

    def run(self, name: str, work: Work, show: Callable[[Any], object], **options: Any) -> None:
        """Compute `work(progress)` in the background, and pass each answer to `show`.

        It replaces this tab's earlier job of the same `name`. The options are those of `Request`.
        """
        if options.get("title") and self.dock.status.is_error:
            self.say("")
        self.dock.jobs.submit((id(self), name), Request(work, show, **options))

    def cancel(self, name: str) -> None:
        """Stop this tab's job of that name."""
        self.dock.jobs.cancel((id(self), name))

    def pause(self, name: str, paused: bool) -> None:
        """Hold this tab's job of that name, or let it go on."""
        self.dock.jobs.pause((id(self), name), paused)

    def busy(self, name: str) -> bool:
        """Whether this tab's job of that name may still answer."""
        return self.dock.jobs.busy((id(self), name))

    def say(self, message: str) -> None:
        """Put a message in the status line."""
        self.dock.status.say(message)

    def complain(self, message: str) -> None:
        """Put an error in the status line."""
        self.dock.status.complain(message)

    def saved_state(self) -> dict[str, Any]:
        """What saved work keeps of this tab: plain values, arrays, layers, `Pixels` and `Picture`s."""
        return {}

    def restore(self, state: dict[str, Any]) -> None:
        """Take up what `saved_state` gave."""

    def makes(self, layer: Layer) -> bool:
        """Whether this tab would rewrite `layer` when σ, D or the cue changes."""
        return False

    def inputs_changed(self) -> None:
        """The image, its slice or a setting on top is new to this tab, as all are when it first shows."""

    def layers_changed(self) -> None:
        """Layers were added, removed, renamed or selected, or the tab has come into view."""

    def layer_edited(self, layer: Layer) -> None:
        """A layer's data or transform may have changed, by brush, undo, rerun or otherwise."""

    def layer_removed(self, layer: Layer) -> None:
        """A layer has gone: let go of it. This hook is called even while the tab is hidden."""

    def clicked(self, position: Sequence[float]) -> None:
        """The canvas was clicked, without dragging or painting, at this world position."""

    def camera_moved(self) -> None:
        """The user panned or zoomed."""

    def hovered(self, position: Sequence[float]) -> None:
        """The mouse moved over the canvas to this world position."""

    def entered(self) -> None:
        """The tab has come into view."""

    def left(self) -> None:
        """Another tab was chosen or the dock was closed: stop timers, and remove passing overlays."""
