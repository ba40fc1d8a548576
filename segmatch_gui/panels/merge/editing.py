"""Step in: force or forbid a merge, or paint a change, with undo."""

from typing import TYPE_CHECKING

from napari.layers import Layer

from ..selection import select_only
from ..widgets import Button
from .run import Pair, Run

if TYPE_CHECKING:
    from .tab import MergeTab

UNDO_DEPTH = 20


class Editing:
    """`earlier` holds the runs that edits replaced, each with the step that was on screen."""

    def __init__(self, tab: "MergeTab") -> None:
        self._tab = tab
        self.earlier: list[tuple[Run, int]] = []
        self.painted: Layer | None = None
        self.paint_button = Button(
            "Paint", "Paint a change on this step, then go on from it.", self._paint_or_go
        )
        self.undo_button = Button("Undo", "Go back to the run before the last edit.", self.undo)

    def remember(self) -> None:
        """Let Undo bring back the current run."""
        run = self._tab.current
        if run is not None and all(layer in self._tab.viewer.layers for layer in run.recipe.layers):
            self.earlier = [*self.earlier, (run, self._tab.timeline.step)][-UNDO_DEPTH:]

    def undo(self) -> None:
        self.painted = None
        self._tab.return_to(*self.earlier.pop())

    def edit(self, run: Run, step: int, pair: Pair, forced: bool) -> None:
        """Force or forbid a merge after `step`, and play on from there."""
        self.remember()
        self._tab.go_on(run.recipe, lambda progress: run.edited(step, pair, forced, progress), step)

    def notice(self, layer: Layer) -> None:
        """Take a brush stroke on the result itself as the start of a painted change."""
        tab = self._tab
        if (
            self.painted is None
            and tab.viewer.layers.selection.active is layer
            and tab.results.is_edited(layer)
        ):
            tab.timeline.play(0)
            self.painted = layer
            self.update_controls()

    def forget(self, layer: Layer) -> None:
        self.earlier = [entry for entry in self.earlier if layer not in entry[0].recipe.layers]
        if layer is self.painted:
            self.painted = None

    def update_controls(self) -> None:
        frame = self._tab.frame
        can_paint = self.painted is not None or (frame is not None and frame.depiction is not None)
        self.paint_button.setText("Paint" if self.painted is None else "Go on")
        self.paint_button.require("" if can_paint else "Merge an image first.")
        self.undo_button.require("" if self.earlier else "There is no edit to undo.")

    def _paint_or_go(self) -> None:
        if self.painted is None:
            self._pick_up_brush()
        else:
            self._go_on(self.painted)

    def _pick_up_brush(self) -> None:
        tab = self._tab
        tab.timeline.play(0)
        painted = self.painted = tab.view.keep("painted")
        painted.contour, painted.opacity, painted.mode = 0, 0.6, "paint"
        select_only(tab.viewer, [painted])
        tab.say("Pick a segment with the dropper, paint with the brush, and then press Go on.")
        self.update_controls()

    def _go_on(self, painted: Layer) -> None:
        tab, self.painted = self._tab, None
        if tab.results.owns(painted):
            tab.results.release(painted, "painted")
        painted.mode, painted.visible = "pan_zoom", False
        if tab.current is not None and not tab.current.edits:  # an edited run is remembered as it is dropped
            self.remember()
        tab.say("")
        tab.options.start.layer = painted
        tab.begin(None)
