"""The SegMatch dock: shared controls on top, the tabs, and a status line."""

import itertools
import pkgutil
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import cast
from weakref import WeakKeyDictionary

import napari
from napari.layers import Layer
from qtpy.QtCore import QSize, Qt, QTimer
from qtpy.QtGui import QHideEvent, QShowEvent
from qtpy.QtWidgets import QDockWidget, QFrame, QScrollArea, QTabWidget, QVBoxLayout, QWidget

from ..affinity.parameters import AffinityParameters
from ..common.images import ValueRange
from ..io import WORK_STATE_KEY
from . import work
from .canvas import guard_canvas
from .dialogs import ask_to_save
from .focus import tab_stops
from .header import Header
from .jobs import Jobs
from .picker import is_picture
from .pixels import Pixels, Scope, pixels_of
from .results import OVERLAY, Results
from .status import StatusLine
from .tab import NO_IMAGE, Tab
from .warm import WARMING
from .watcher import Watcher
from .widgets import Text, attempt

TabFactory = Callable[["Dock"], Tab]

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
    viewer, header, jobs, results, status
        The parts that tabs share.
    """

    def __init__(self, napari_viewer: "napari.Viewer", warm: bool = True) -> None:
        super().__init__()
        # napari hands plugins a proxy that wraps each layer anew, which would defeat `is`.
        self.viewer = getattr(napari_viewer, "__wrapped__", napari_viewer)
        self.jobs = Jobs()
        self.results = Results(self.viewer)
        self.status = StatusLine(self.jobs)
        self.header = Header(self)
        self.pages = QTabWidget()
        self.scoreboard = Text(
            tip="The comparison set up in Compare, which follows what you do in other tabs."
        )
        self._factories: dict[str, TabFactory | str] = {}
        self.built_tabs: dict[str, Tab] = {}
        self._wants_warming = warm
        self._showing: Tab | None = None
        self._inputs_seen: dict[Tab, object] = {}
        self._revisions: WeakKeyDictionary[Layer, int] = WeakKeyDictionary()
        self._edited: list[Layer] = []
        self._relisted = False
        # Tabs hear of changes once the event that caused them is over, and then only once.
        self._notifier = QTimer(self)
        self._notifier.setSingleShot(True)
        self._notifier.timeout.connect(self._notify)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(2, 4, 2, 2)
        layout.setSpacing(4)
        layout.addWidget(self.header)
        layout.addWidget(self.pages, 1)
        layout.addWidget(self.scoreboard)
        layout.addWidget(self.status)
        self.scoreboard.hide()
        for title, factory in TABS.items():
            self.add_tab(title, factory)
        self._listen()

    def add_tab(self, title: str, factory: TabFactory | str) -> None:
        """Add a tab, which is built when first shown. `factory` is a `Tab` class, or "module:Class"."""
        page = QScrollArea()
        page.setWidgetResizable(True)
        page.setFrameShape(QFrame.Shape.NoFrame)
        page.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._factories[title] = factory
        self.pages.addTab(page, title)

    @property
    def titles(self) -> list[str]:
        return list(self._factories)

    @property
    def current_tab(self) -> Tab:
        return self.tab(self.titles[self.pages.currentIndex()])

    def tab(self, title: str) -> Tab:
        """The tab of that title, built if need be."""
        if title not in self.built_tabs:
            factory = self._factories[title]
            tab = (pkgutil.resolve_name(factory) if isinstance(factory, str) else factory)(self)
            self.built_tabs[title] = tab
            cast(QScrollArea, self.pages.widget(self.titles.index(title))).setWidget(tab)
        return self.built_tabs[title]

    def open_tab(self, title: str) -> Tab:
        """Bring a tab to the front."""
        self.pages.setCurrentIndex(self.titles.index(title))
        self._notify()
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
        return self._revisions.get(layer, 0)

    def complain(self, message: str) -> None:
        """Put an error in the status line."""
        self.status.complain(message)

    def is_idle(self) -> bool:
        """Whether every change has been dealt with."""
        return not self.jobs.busy() and not self._notifier.isActive()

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
        self._watcher.start()
        if self._wants_warming:
            self._wants_warming = False
            QTimer.singleShot(WARMING_DELAY_MS, self._warm_up)
        self._schedule()

    def hideEvent(self, event: QHideEvent | None) -> None:
        # Closing sends no close event. Floating the dock hides it too, but only for a moment.
        self._schedule()

    def _warm_up(self) -> None:
        if self.isVisible():
            self.jobs.submit("warm up", WARMING)

    def _listen(self) -> None:
        watcher = self._watcher = Watcher(self.viewer)
        watcher.added.connect(self._on_added)
        watcher.removed.connect(self._on_removed)
        watcher.edited.connect(self._on_edited)
        watcher.redrawn.connect(self._on_redrawn)
        watcher.listed.connect(self._on_listed)
        watcher.clicked.connect(lambda position: self._tell("clicked", position))
        watcher.hovered.connect(self._on_hovered)
        self.pages.currentChanged.connect(lambda _: self.status.say(""))
        self.destroyed.connect(self.jobs.abandon)
        self.destroyed.connect(watcher.stop)
        self.results.changed.connect(self._on_edited)
        for signal in (watcher.viewed, self.header.changed, self.pages.currentChanged):
            signal.connect(self._schedule)

    def _on_added(self, layer: Layer) -> None:
        if is_picture(layer) and not self.results.is_adding:
            self.image = layer

    def _on_removed(self, layer: Layer) -> None:
        self.jobs.cancel_where(lambda request: any(layer is used for used in request.layers))
        self.results.forget(layer)
        self.header.forget(layer)
        for tab in self.built_tabs.values():
            tab.layer_removed(layer)

    def _on_hovered(self, position: tuple[float, ...]) -> None:
        if self._showing is not None:
            with suppress(ValueError):  # moving the mouse is no reason to repeat a complaint
                self.header.hover(position)
            self._tell("hovered", position)

    def _on_edited(self, layer: Layer) -> None:
        self._revisions[layer] = self.revision(layer) + 1
        self._on_redrawn(layer)

    def _on_redrawn(self, layer: Layer) -> None:
        if layer not in self._edited:
            self._edited.append(layer)
        self._schedule()

    def _on_listed(self) -> None:
        self._relisted = True
        self._schedule()

    def _schedule(self) -> None:
        self._notifier.start(0)

    def _tell(self, hook: str, *arguments: object) -> None:
        if (tab := self._showing) is not None:
            attempt(self, lambda: getattr(tab, hook)(*arguments))

    def _notify(self) -> None:
        attempt(self, self._restore_dropped_work)
        tab = self.current_tab if self.isVisible() else None
        is_entering = tab is not self._showing
        if is_entering:
            self._tell("left")
            self._showing, self._relisted = tab, True
            if tab is not None and not tab.shows_segments:
                self.scoreboard.hide()
                for overlay in self.results.layers(OVERLAY):
                    overlay.visible = False
        if not self.isVisible():
            self._shut_down()
        elif tab is not None:
            attempt(self, lambda: self._update(tab))
            if is_entering:
                self._tell("entered")

    def _update(self, tab: Tab) -> None:
        edited, relisted, self._edited, self._relisted = self._edited, self._relisted, [], False
        inputs = self.header.refresh()
        if tab not in self._inputs_seen or self._inputs_seen[tab] != inputs:
            self._inputs_seen[tab] = inputs
            self._tell("inputs_changed")
        if relisted:
            self._tell("layers_changed")
        listeners = [other for other in self.built_tabs.values() if other is tab or other.always_listens]
        for layer, listener in itertools.product(edited, listeners):
            if layer in self.viewer.layers:
                attempt(self, partial(listener.layer_edited, layer))

    def _restore_dropped_work(self) -> None:
        for layer in list(self.viewer.layers) if self.isVisible() else ():
            if WORK_STATE_KEY in layer.metadata:
                work.restore(self, layer.metadata.pop(WORK_STATE_KEY))

    def _shut_down(self) -> None:
        self.jobs.close()
        self._edited.clear()
        if self.parent() is None:
            self._watcher.stop()
