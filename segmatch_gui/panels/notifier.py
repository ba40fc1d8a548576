"""Call the tabs' hooks: once for each change, and only after the event that caused it is over."""

import itertools
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from napari.layers import Layer
from qtpy.QtCore import QObject, QTimer

from ..io import WORK_STATE_KEY
from . import work
from .picker import is_picture
from .tab import Tab
from .units import point_on_screen
from .watcher import Watcher
from .widgets import attempt

if TYPE_CHECKING:
    from .dock import Dock


class Notifier(QObject):
    """Gathers what the `Watcher`, the header and the results announce, and passes it on to the tabs."""

    def __init__(self, dock: "Dock") -> None:
        super().__init__(dock)
        self._dock = dock
        self._revisions: WeakKeyDictionary[Layer, int] = WeakKeyDictionary()
        self._clock = itertools.count(1)
        self._showing: Tab | None = None
        self._inputs_seen: dict[Tab, object] = {}
        self._edited: list[Layer] = []
        self._relisted = False
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self.notify)
        watcher = self.watcher = Watcher(dock.viewer)
        watcher.added.connect(self._on_added)
        watcher.removed.connect(self._on_removed)
        watcher.edited.connect(self._on_edited)
        watcher.redrawn.connect(self._on_redrawn)
        watcher.listed.connect(self._on_listed)
        watcher.camera_moved.connect(self._on_camera)
        watcher.clicked.connect(self._on_clicked)
        watcher.hovered.connect(self._on_hovered)
        dock.destroyed.connect(watcher.stop)
        dock.results.changed.connect(self._on_edited)
        for signal in (watcher.viewed, dock.header.changed, dock.pages.currentChanged):
            signal.connect(self.schedule)

    def revision(self, layer: Layer) -> int:
        """No two layers share a number, since a new layer can get the `id` of a deleted one."""
        return self._revisions.setdefault(layer, next(self._clock))

    def schedule(self) -> None:
        """Call `notify` as soon as the event loop is free."""
        self._timer.start(0)

    def is_scheduled(self) -> bool:
        return self._timer.isActive()

    def notify(self) -> None:
        """Tell the tabs of all that has changed since the last time."""
        dock = self._dock
        if not dock.isVisible():
            self._turn_to(None)
            self._shut_down()
            return
        attempt(dock, self._restore_dropped_work)
        tab = dock.current_tab
        is_entering = tab is not self._showing
        self._turn_to(tab)
        attempt(dock, lambda: self._update(tab))
        if is_entering:
            self._tell(lambda tab: tab.entered())

    def _turn_to(self, tab: Tab | None) -> None:
        if tab is self._showing:
            return
        self._tell(lambda tab: tab.left())
        self._showing, self._relisted = tab, True
        if tab is not None and not tab.shows_segments:
            self._dock.scoreboard.hide()
            self._dock.overlay.hide()

    def _update(self, tab: Tab) -> None:
        dock = self._dock
        edited, relisted, self._edited, self._relisted = self._edited, self._relisted, [], False
        inputs = dock.header.refresh()
        if tab not in self._inputs_seen or self._inputs_seen[tab] != inputs:
            self._inputs_seen[tab] = inputs
            attempt(dock, tab.inputs_changed)
        if relisted:
            attempt(dock, tab.layers_changed)
        listeners = [other for other in dock.built_tabs.values() if other is tab or other.always_listens]
        for layer, listener in itertools.product(edited, listeners):
            if layer in dock.viewer.layers:
                attempt(dock, partial(listener.layer_edited, layer))

    def _tell(self, hook: Callable[[Tab], object]) -> None:
        if self._showing is not None:
            attempt(self._dock, partial(hook, self._showing))

    def _restore_dropped_work(self) -> None:
        for layer in list(self._dock.viewer.layers):
            if WORK_STATE_KEY in layer.metadata:
                self._turn_to(None)  # so that the saved tab is entered, even if it was in front
                work.restore(self._dock, layer.metadata.pop(WORK_STATE_KEY))

    def _shut_down(self) -> None:
        self._dock.jobs.close()
        self._dock.results.arrivals.finish()
        self._dock.overlay.widen()
        self._edited.clear()
        if self._dock.parent() is None:
            self.watcher.stop()

    def _on_added(self, layer: Layer) -> None:
        if is_picture(layer) and not self._dock.results.arrivals.is_adding:
            self._dock.image = layer

    def _on_removed(self, layer: Layer) -> None:
        dock = self._dock
        dock.jobs.cancel_where(lambda request: any(layer is used for used in request.layers))
        dock.overlay.forget(layer)
        dock.results.forget(layer)
        dock.header.forget(layer)
        for tab in dock.built_tabs.values():
            tab.layer_removed(layer)

    def _on_camera(self) -> None:
        self._dock.overlay.follow_camera()
        self._tell(lambda tab: tab.camera_moved())

    def _on_clicked(self, position: tuple[float, ...]) -> None:
        self._tell(lambda tab: tab.clicked(self._in_image_units(position)))

    def _on_hovered(self, position: tuple[float, ...]) -> None:
        if self._showing is not None:
            position = self._in_image_units(position)
            with suppress(ValueError):  # moving the mouse is no reason to repeat a complaint
                self._dock.header.hover(position)
            self._tell(lambda tab: tab.hovered(position))

    def _in_image_units(self, position: tuple[float, ...]) -> tuple[float, ...]:
        image, dims = self._dock.image, self._dock.viewer.dims
        return tuple(point_on_screen(dims, image and image.units, position))

    def _on_edited(self, layer: Layer) -> None:
        self._revisions[layer] = next(self._clock)
        self._on_redrawn(layer)

    def _on_redrawn(self, layer: Layer) -> None:
        if layer not in self._edited:
            self._edited.append(layer)
        self.schedule()

    def _on_listed(self) -> None:
        self._relisted = True
        self.schedule()
