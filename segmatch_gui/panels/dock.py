"""The SegMatch dock: shared controls on top, the tabs, and a status line."""

import pkgutil
from collections.abc import Callable
from weakref import WeakKeyDictionary

import napari
from napari.layers import Layer
from qtpy.QtCore import QSize, Qt, QTimer
from qtpy.QtGui import QHideEvent, QShowEvent
from qtpy.QtWidgets import QFrame, QScrollArea, QTabWidget, QVBoxLayout, QWidget

from ..affinity.parameters import AffinityParameters
from ..common.images import ValueRange
from .header import Header
from .jobs import Jobs
from .picker import is_picture
from .pixels import Pixels, Scope, pixels_of
from .results import Results
from .status import StatusLine
from .tab import Tab
from .watcher import Watcher
from .widgets import attempt

TabFactory = Callable[["Dock"], Tab]

TABS: dict[str, str] = {}
"""Each tab's class, by name, so that its module loads only when the tab is first shown."""


class Dock(QWidget):
    """The whole workbench, as one napari dock widget.

    Attributes
    ----------
    viewer, header, jobs, results, status
        The parts that tabs share.
    """

    def __init__(self, napari_viewer: "napari.Viewer") -> None:
        super().__init__()
        # napari hands plugins a proxy that wraps each layer anew, which would defeat `is`.
        self.viewer = getattr(napari_viewer, "__wrapped__", napari_viewer)
        self.jobs = Jobs()
        self.results = Results(self.viewer)
        self.status = StatusLine(self.jobs)
        self.header = Header(self)
        self.pages = QTabWidget()
        self._factories: dict[str, TabFactory | str] = {}
        self._tabs: dict[str, Tab] = {}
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
        layout.addWidget(self.status)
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

    def tab(self, title: str) -> Tab:
        """The tab of that title, built if need be."""
        if title not in self._tabs:
            factory = self._factories[title]
            self._tabs[title] = (pkgutil.resolve_name(factory) if isinstance(factory, str) else factory)(self)
            self.pages.widget(list(self._factories).index(title)).setWidget(self._tabs[title])  # type: ignore[union-attr]
        return self._tabs[title]

    def open_tab(self, title: str) -> Tab:
        """Bring a tab to the front."""
        self.pages.setCurrentIndex(list(self._factories).index(title))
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
        layer = self.image if layer is None else layer
        if layer is None:
            raise ValueError("Open an image first: drop one on the window, or use File > Open Sample.")
        if layer not in self.viewer.layers:
            raise ValueError(f"The layer “{layer.name}” has been deleted.")
        return pixels_of(layer, self.viewer.dims, scope)

    def revision(self, layer: Layer) -> int:
        """A number that grows whenever the layer may have changed, for use in the key of a cache."""
        return self._revisions.get(layer, 0)

    def complain(self, message: str) -> None:
        """Put an error in the status line."""
        self.status.complain(message)

    def is_idle(self) -> bool:
        """Whether every change has been dealt with."""
        return not self.jobs.busy() and not self._notifier.isActive()

    def sizeHint(self) -> QSize:
        return QSize(410, 680)

    def showEvent(self, event: QShowEvent | None) -> None:
        self._watcher.start()
        self._schedule()

    def hideEvent(self, event: QHideEvent | None) -> None:
        # Closing sends no close event. Floating the dock hides it too, but only for a moment.
        self._schedule()

    def _listen(self) -> None:
        watcher = self._watcher = Watcher(self.viewer)
        watcher.added.connect(self._on_added)
        watcher.removed.connect(self._on_removed)
        watcher.edited.connect(self._on_edited)
        watcher.listed.connect(self._on_listed)
        watcher.clicked.connect(lambda position: self._tell("clicked", position))
        watcher.hovered.connect(lambda position: self._tell("hovered", position))
        self.results.changed.connect(self._on_edited)
        for signal in (watcher.viewed, self.header.changed, self.pages.currentChanged):
            signal.connect(self._schedule)

    def _on_added(self, layer: Layer) -> None:
        if is_picture(layer) and not self.results.is_adding:
            self.image = layer

    def _on_removed(self, layer: Layer) -> None:
        self.jobs.cancel_where(lambda request: any(layer is used for used in request.layers))
        self.results.forget(layer)

    def _on_edited(self, layer: Layer) -> None:
        self._revisions[layer] = self.revision(layer) + 1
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
        title = self.pages.tabText(self.pages.currentIndex())
        tab = self.tab(title) if title and self.isVisible() else None
        if tab is not self._showing:
            self._tell("left")
            self._showing, self._relisted = tab, True
            self.status.say("")
        if not self.isVisible():
            self._shut_down()
        elif tab is not None:
            attempt(self, lambda: self._update(tab))

    def _update(self, tab: Tab) -> None:
        edited, relisted, self._edited, self._relisted = self._edited, self._relisted, [], False
        pixels = None if self.image is None else self.pixels(scope=self.header.scope)
        revision = self.revision(pixels.layer) if pixels else 0
        self.header.describe(pixels, revision)
        inputs = pixels and pixels.key, revision, self.header.scope, self.settings, self.value_range
        if self._inputs_seen.get(tab) != inputs:
            self._inputs_seen[tab] = inputs
            self._tell("inputs_changed")
        if relisted:
            self._tell("layers_changed")
        for layer in edited:
            if layer in self.viewer.layers:
                self._tell("layer_edited", layer)

    def _shut_down(self) -> None:
        self.jobs.cancel_where(lambda _: True)
        self._edited.clear()
        if self.parent() is None:
            self._watcher.stop()
