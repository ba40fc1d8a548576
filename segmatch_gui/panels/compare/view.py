"""The base of Compare's views."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from napari.layers import Layer
from qtpy.QtCore import QSignalBlocker
from qtpy.QtWidgets import QVBoxLayout, QWidget

from ...common.progress import Progress
from ..jobs import Work
from ..pixels import Pixels
from ..widgets import Choice
from .scores import Inputs

if TYPE_CHECKING:
    from .tab import CompareTab


class LayerChoice(Choice):
    """One of the compared layers."""

    def __init__(self, tip: str, action: Callable[[], object]) -> None:
        super().__init__([], tip, action)
        self._layers: list[Layer] = []

    @property
    def layer(self) -> Layer | None:
        return self._layers[self.currentIndex()] if self._layers else None

    def offer(self, layers: Sequence[Layer], default: int) -> None:
        """List these layers. The choice stays while the list does."""
        index = self.currentIndex() if list(layers) == self._layers else default
        self._layers = list(layers)
        with QSignalBlocker(self):
            self.clear()
            self.addItems([layer.name for layer in layers])
            self.setCurrentIndex(min(index, len(layers) - 1))


class View(QWidget):
    """One way to look at the compared layers. Only the view in front computes."""

    def __init__(self, tab: "CompareTab") -> None:
        super().__init__()
        self.tab = tab
        self._awaited: Inputs | None = None

    def lay_out(self, *widgets: QWidget) -> None:
        layout = QVBoxLayout(self)
        layout.setContentsMargins(2, 4, 2, 2)
        layout.setSpacing(4)
        for widget in widgets:
            layout.addWidget(widget)
        layout.addStretch()

    def compute(self, inputs: Inputs, work: Work, show: Callable[[Any], object]) -> None:
        """Earlier scores stay up while `work` runs, but not if it is cancelled before it answers."""
        self._awaited = inputs

        def answer(outcome: Any) -> None:
            show(outcome)
            if self._awaited is inputs:
                self._awaited = None

        options = {"layers": inputs.layers, "failed": self.tab.fail, "ended": self._on_end}
        self.tab.run("scores", work, answer, title="Comparing", follow=True, **options)

    def _on_end(self) -> None:
        if self._awaited is not None:
            self.clear()

    def show_map(self, role: str, pixels: Pixels, data: Any, kind: Any, **options: Any) -> None:
        """Keep one layer of a role, over these pixels; or none, if there is no data."""
        results = self.tab.results
        if data is None or results.layer(role, pixels) is None:
            results.remove(role)
        if data is not None:
            results.show(role, pixels, data, kind, **options)

    def offer(self, layers: Sequence[Layer]) -> None:
        """The compared layers have changed, or their names."""

    def refresh(self, inputs: Inputs) -> None:
        """Compute and show. Raises `ValueError` if the view cannot use these inputs."""

    def clear(self) -> None:
        """Show no scores, and take away the maps that only illustrate them."""
        self._awaited = None

    def headline(self, inputs: Inputs) -> Callable[[Progress], str] | None:
        """A job that sums the view up in one line, for while another tab is in front."""
        return None
