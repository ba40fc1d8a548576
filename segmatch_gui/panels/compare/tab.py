"""The Compare tab: which layers are compared, and which view of them is in front."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any, cast

from napari.layers import Labels, Layer
from qtpy.QtWidgets import QTabWidget

from ..controls import Form
from ..header import is_made_from
from ..picker import is_labeling, selected_grids
from ..picture import Picture
from ..pixels import Scope, check_aligned
from ..results import is_input
from ..selection import select_only
from ..tab import Tab
from ..widgets import Button, Fold, Text, row
from .matrix import MatrixView
from .pair import JOINT, PairView
from .parameters import CompareParameters
from .people import PeopleView
from .scores import Inputs
from .tuning import TuningView
from .view import View

if TYPE_CHECKING:
    from ..dock import Dock

NO_SELECTION = "Select two or more layers (Ctrl-click)."  # one line, or the views below would move


class CompareTab(Tab):
    """Compares the last selection of two or more layers, so that one of them can then be painted on."""

    shows_segments = always_listens = True

    def __init__(self, dock: "Dock") -> None:
        super().__init__(dock)
        self.layers: list[Layer] = []
        self._pictures: dict[Layer, Picture] = {}
        self._selection_seen: list[Layer] = []
        self._listing_seen: object = None
        self._is_in_front = False
        self.heading = Text(NO_SELECTION)
        self.all_button = Button(
            "Select all", "Select the image and every labeling that lies on it.", self._select_all
        )
        self.options = Form(CompareParameters())
        self.pair, self.matrix, self.people, self.tuning = (
            PairView(self),
            MatrixView(self),
            PeopleView(self),
            TuningView(self),
        )
        self._views = {"Pair": self.pair, "Matrix": self.matrix, "People": self.people, "Tune": self.tuning}
        self.views = QTabWidget()
        self.views.setStyleSheet("QTabWidget::pane {border-width: 1px 0 0 0}")
        for title, view in self._views.items():
            self.views.addTab(view, title)
            view.clear()
        self.add(row(self.heading, self.all_button), self.views, Fold("More", self.options))
        self.views.currentChanged.connect(self._on_view)
        self.options.changed.connect(self.refresh)

    @property
    def view(self) -> View:
        return cast(View, self.views.currentWidget())

    def inputs(self) -> Inputs:
        """The compared layers as they are now. An unchanged one keeps what was worked out from it."""
        if len(self.layers) < 2:
            raise ValueError(NO_SELECTION)
        header = self.dock.header
        scope: Scope = "This slice" if header.scope == "Each slice" else header.scope
        known, self._pictures = self._pictures, {}
        for layer in self.layers:
            picture = header.picture(layer, scope)
            self._pictures[layer] = (
                known[layer] if layer in known and known[layer].key == picture.key else picture
            )
        return Inputs(tuple(self._pictures.values()), self.dock.settings, self.options.value)

    def refresh(self) -> None:
        """Bring the view in front up to date; or, under another tab, the line that sums it up."""
        if self.dock.status.is_error and self._is_in_front:
            self.say("")
        try:
            if not self._is_in_front:
                self._sum_up()
            elif len(self.layers) < 2 or self.view is self.tuning:
                self.cancel("scores")
                self.view.clear()
            else:
                self.view.refresh(self.inputs())
        except ValueError as error:
            self.cancel("scores")
            self.fail(str(error))

    def fail(self, message: str) -> None:
        """Take down scores that no longer hold, and say why."""
        self.view.clear()
        self.dock.scoreboard.hide()
        if self._is_in_front:
            self.complain(message)

    def show_pair(self, first: Layer, second: Layer) -> None:
        """Look at two of the compared layers."""
        self.pair.first.setCurrentIndex(self.layers.index(first))
        self.pair.second.setCurrentIndex(self.layers.index(second))
        self.views.setCurrentWidget(self.pair)

    def inputs_changed(self) -> None:
        for tab in self.dock.built_tabs.values():
            if any(map(tab.makes, self.layers)):
                tab.inputs_changed()
        if self._is_in_front:
            self.refresh()

    def layers_changed(self) -> None:
        own = self.results.layers(JOINT)
        selected = [layer for layer in selected_grids(self.viewer, self.results) if layer not in own]
        if len(selected) > 1 and selected not in (self.layers, self._selection_seen):
            self._compare(selected)
        else:
            self._name_layers()
        self._selection_seen = selected
        # The arrival of a map of our own is no reason to compute it again.
        listing = [(id(layer), layer.name) for layer in (*self.layers, *selected)]
        if self._is_in_front and listing != self._listing_seen:
            self.refresh()
        self._listing_seen = listing

    def layer_edited(self, layer: Layer) -> None:
        if layer in self.layers:
            self._pictures.pop(layer, None)
            self.refresh()

    def layer_removed(self, layer: Layer) -> None:
        self._selection_seen = []
        self._pictures = {key: each for key, each in self._pictures.items() if not is_made_from(each, layer)}
        if layer in self.layers:
            self.layers = [other for other in self.layers if other is not layer]
            self._name_layers()
            self.dock.scoreboard.hide()

    def entered(self) -> None:
        self._is_in_front = True
        self.dock.scoreboard.hide()
        self.refresh()

    def left(self) -> None:
        self._is_in_front = False
        self.cancel("scores")
        if self.dock.isVisible():  # the maps would cover the next tab's work
            for view in (self.pair, self.people):
                view.clear()
        self.refresh()

    def saved_state(self) -> dict[str, Any]:
        return {
            "layers": self.layers,
            "view": self.views.currentIndex(),
            "options": self.options.value.model_dump(),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self._compare(state["layers"])
        self.options.value = CompareParameters(**state["options"])
        self.views.setCurrentIndex(state["view"])

    def _on_view(self) -> None:
        for view in (self.pair, self.people):
            if view is not self.view:
                view.clear()
        self.refresh()

    def _compare(self, layers: list[Layer]) -> None:
        self.layers = layers
        self._name_layers()
        labelings = [layer for layer in layers if isinstance(layer, Labels)]
        people = sum(map(is_input, labelings))
        best = self.pair if len(layers) == 2 else self.people if 0 < people < len(labelings) else self.matrix
        if self.view is not self.tuning:
            self.views.setCurrentWidget(best)

    def _name_layers(self) -> None:
        for view in self._views.values():
            view.offer(self.layers)
        self.heading.setText(
            f"Comparing {len(self.layers)} layers." if len(self.layers) > 1 else NO_SELECTION
        )

    def _select_all(self) -> None:
        labelings = [
            layer
            for layer in self.viewer.layers
            if is_labeling(layer) and layer not in self.results.layers(JOINT)
        ]
        layers = [self.dock.image, *labelings] if self.dock.image is not None else labelings
        aligned = []
        for layer in layers:
            with suppress(ValueError):
                check_aligned([self.dock.pixels(layers[0]), self.dock.pixels(layer)])
                aligned.append(layer)
        if len(aligned) < 2:
            raise ValueError("There is nothing to compare yet. Segment the image, or open a labeling of it.")
        self._selection_seen, self._listing_seen = [], None
        select_only(self.viewer, aligned)
        self.layers_changed()

    def _sum_up(self) -> None:
        """Only a result that another tab rewrites is worth following from there."""
        scoreboard = self.dock.scoreboard
        is_live = self.dock.isVisible() and len(self.layers) > 1 and any(map(self.results.owns, self.layers))
        work = self.view.headline(self.inputs()) if is_live else None
        if work is None:
            scoreboard.hide()
            return

        def show(line: str) -> None:
            scoreboard.setText(line)
            scoreboard.setVisible(not self._is_in_front and self.dock.current_tab.shows_segments)

        self.run("scores", work, show, layers=self.layers, follow=True, failed=self.fail)
