"""The SegMatch dock: shared controls on top, the tabs, and a status line."""

import pkgutil
from typing import cast

import napari
from napari.layers import Layer
from qtpy.QtCore import QSize, Qt, QTimer, Signal
from qtpy.QtGui import QHideEvent, QShowEvent
from qtpy.QtWidgets import QDockWidget, QFrame, QScrollArea, QTabWidget, QVBoxLayout, QWidget

from ..affinity.parameters import AffinityParameters
from ..common.images import ValueRange
from . import work
from .canvas import guard_canvas
from .dialogs import ask_to_save
from .focus import tab_stops
from .header import Header
from .jobs import Jobs
from .notifier import Notifier
from .overlay import Overlay
from .pixels import Pixels, Scope, pixels_of
from .results import Results
from .status import StatusLine
from .tab import NO_IMAGE, Tab
from .warm import warming
from .widgets import Text

WARMING_DELAY_MS = 200  # the window is painted first

TABS = {
    "Segment": f"{__package__}.segment.tab:SegmentTab",
    "Merge": f"{__package__}.merge.tab:MergeTab",
    "Compare": f"{__package__}.compare.tab:CompareTab",
    "Detect": f"{__package__}.detect.tab:DetectTab",
    "Describe": f"{__package__}.describe.tab:DescribeTab",
    "Learn": f"{__package__}.learn.tab:LearnTab",
}
"""Each tab's class, by name, so that its module loads only when the tab is first shown."""


class Dock(QWidget):
    """The whole workbench, as one napari dock widget.

    Parameters
    ----------
    napari_viewer
    warm
        Whether to load the engine's kernels in the background as soon as the dock shows.

    Attributes
    ----------
    viewer, header, jobs, results, overlay, status
        The parts that tabs share.
    """

    warmed = Signal()

    def __init__(self, napari_viewer: "napari.Viewer", warm: bool = True) -> None:
        super().__init__()
        # napari hands plugins a proxy that wraps each layer anew, which would defeat `is`.
        self.viewer = getattr(napari_viewer, "__wrapped__", napari_viewer)
        self.jobs = Jobs()
        self.results = Results(self.viewer)
        self.overlay = Overlay(self.viewer, self.results, self.jobs)
        self.status = StatusLine(self.jobs)
        self.header = Header(self)
        self.pages = QTabWidget()
        self.scoreboard = Text(
            tip="The comparison set up in Compare, which follows what you do in other tabs."
        )
        self.built_tabs: dict[str, Tab] = {}
        self._wants_warming = warm
        layout = QVBoxLayout(self)
        layout.setContentsMargins(2, 4, 2, 2)
        layout.setSpacing(4)
        layout.addWidget(self.header)
        layout.addWidget(self.pages, 1)
        layout.addWidget(self.scoreboard)
        layout.addWidget(self.status)
        self.scoreboard.hide()
        for title in TABS:
            page = QScrollArea()
            page.setWidgetResizable(True)
            page.setFrameShape(QFrame.Shape.NoFrame)
            page.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            self.pages.addTab(page, title)
        self.pages.currentChanged.connect(lambda _: self.status.say(""))
        self.destroyed.connect(self.jobs.abandon)
        self._notifier = Notifier(self)

    @property
    def titles(self) -> list[str]:
        return list(TABS)

    @property
    def current_tab(self) -> Tab:
        return self.tab(self.titles[self.pages.currentIndex()])

    def tab(self, title: str) -> Tab:
        """The tab of that title, built if need be."""
        if title not in self.built_tabs:
            tab = self.built_tabs[title] = pkgutil.resolve_name(TABS[title])(self)
            cast(QScrollArea, self.pages.widget(self.titles.index(title))).setWidget(tab)
        return self.built_tabs[title]

    def open_tab(self, title: str) -> Tab:
        """Bring a tab to the front."""
        self.pages.setCurrentIndex(self.titles.index(title))
        self._notifier.notify()
        return self.tab(title)

    @property
    def image(self) -> Layer | None:
        """The chosen Image layer."""
        return self.header.picker.layer

    @image.setter
    def image(self, layer: Layer) -> None:
        self.header.picker.layer = layer

    @property
    def settings(self) -> AffinityParameters:
        """σ, D and the cue."""
        return self.header.form.value

    @property
    def value_range(self) -> ValueRange | None:
        """The values that count as 0 and 255, or None for the image's own range."""
        return self.header.value_range

    def pixels(self, layer: Layer | None = None, scope: Scope = "This slice") -> Pixels:
        """The plane on screen of `layer`, by default of the chosen image."""
        return pixels_of(self.checked(layer), self.viewer.dims, scope)

    def checked(self, layer: Layer | None) -> Layer:
        """`layer` or else the chosen image, provided that it is in the viewer."""
        layer = self.image if layer is None else layer
        if layer is None:
            raise ValueError(NO_IMAGE)
        if layer not in self.viewer.layers:
            raise ValueError(f"The layer “{layer.name}” has been deleted.")
        return layer

    def save_work(self) -> None:
        """Ask for a file, and save everything in it."""
        name = self.image.name if self.image else "work"
        if path := ask_to_save(self, "Save work", f"{name}.segmatch", "SegMatch work (*.segmatch)"):
            work.save(self, path)

    def revision(self, layer: Layer) -> int:
        """A number that grows whenever the layer is changed, for use in the key of a cache."""
        return self._notifier.revision(layer)

    def complain(self, message: str) -> None:
        """Put an error in the status line."""
        self.status.complain(message)

    def is_idle(self) -> bool:
        """Whether every change has been dealt with."""
        return not (self.jobs.busy() or self.results.arrivals or self._notifier.is_scheduled())

    def sizeHint(self) -> QSize:
        return QSize(410, 680)

    def focusNextPrevChild(self, forward: bool) -> bool:
        stops, current = list(tab_stops(self))[:: 1 if forward else -1], self.focusWidget()
        if current not in stops[:-1]:
            return super().focusNextPrevChild(forward)
        stops[stops.index(current) + 1].setFocus(Qt.FocusReason.TabFocusReason)
        return True

    def showEvent(self, event: QShowEvent | None) -> None:
        self.jobs.is_open = True
        guard_canvas(self.viewer, self)
        if isinstance(holder := self.parent(), QDockWidget):  # napari would let it shrink to a sliver
            holder.setMinimumWidth(self.sizeHint().width())
        self._notifier.watcher.start()
        self.overlay.follow_camera()
        if self._wants_warming:
            self._wants_warming = False
            QTimer.singleShot(WARMING_DELAY_MS, self._warm_up)
        self._notifier.schedule()

    def hideEvent(self, event: QHideEvent | None) -> None:
        # Closing sends no close event. Floating the dock hides it too, but only for a moment.
        self._notifier.schedule()

    def _warm_up(self) -> None:
        if self.isVisible():
            self.jobs.submit("warm up", warming(TABS.values(), self.warmed.emit))
