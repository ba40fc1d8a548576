"""The Merge tab: it starts runs, keeps the current one, and shows the timeline's step of it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from napari.layers import Layer
from qtpy.QtCore import QTimer

from ...common.progress import Progress
from ..depiction import Drawing
from ..jobs import Work
from ..previews import wait_for_rest
from ..segments import SegmentsView
from ..tab import Tab
from ..widgets import Button, CopyButton, Fold, attempt, row
from .clusters import show_clusters
from .editing import Editing
from .exports import Exports
from .frames import Frame, has_preview, preview_of, slices_of
from .inspector import Inspector
from .maps import Maps
from .options import IMAGE, Options
from .records import records_of, run_from_record
from .run import Edit, Recipe, Run, compute
from .sweep import Sweep
from .timeline import Timeline
from .transport import Transport

if TYPE_CHECKING:
    from ..dock import Dock

END = -1
STILL_MS = 80


class MergeTab(Tab):
    """`current` is the run as far as it has been computed, and `frame` the step of it that is on screen."""

    shows_segments = True

    def __init__(self, dock: "Dock") -> None:
        super().__init__(dock)
        self.current: Run | None = None
        self.frame: Frame | None = None
        self._asked: Recipe | None = None
        self._goal: int | None = None  # the step to show once it is computed; None while the user steers
        self._settings_seen: object = None  # None while the tab is hidden
        self.view = SegmentsView(self, "merged", "Mosaic", self._redraw)
        self.timeline = Timeline(self.viewer, lambda: self.busy("frame"))
        self.options, self.inspector, self.editing = Options(self), Inspector(self), Editing(self)
        self.transport, self.maps, self.sweep = Transport(self), Maps(self), Sweep(self)
        self.keep_button = Button("Keep", "Copy this step to a layer that reruns leave alone.", self._keep)
        self.export_button = Exports(self)
        self.copy_button = CopyButton(lambda: self._spell(Run.python), lambda: self._spell(Run.command))
        self.options_fold = Fold("Source, annealing, maps", self.options, self.maps)
        self.sweep_fold = Fold("Sweep σ and D", self.sweep)
        self.add(
            self.transport,
            self.timeline,
            self.inspector,
            row(*self.inspector.buttons, self.editing.paint_button, self.editing.undo_button),
            row(self.view.styles, self.keep_button, self.export_button, self.copy_button),
            self.options_fold,
            self.sweep_fold,
        )
        self._stillness = QTimer(self)
        self._stillness.setSingleShot(True)
        self._stillness.timeout.connect(self._paint_again)
        self.timeline.moved.connect(self._on_step)
        self.timeline.toggled.connect(self._on_toggle)
        self.options.changed.connect(lambda: attempt(self, lambda: self._follow_controls(self.isVisible())))
        self.update_controls()

    def merge_image(self, start: Layer | None) -> None:
        """Play a run on the chosen image, from a labeling or from single pixels."""
        self.options.kinds.setCurrentText(IMAGE)
        self.options.start.layer = start
        self.transport.play()

    def is_up_to_date(self) -> bool:
        """Whether the run that exists or is under way is the one that the controls describe."""
        return self._asked is not None and self._asked.key == self.options.recipe().key

    def preview(self) -> None:
        """Show the end of the run that the controls describe, coarsely at first."""
        recipe = self.options.recipe()
        self._hold_still()
        if has_preview(recipe) and not self.options.is_slice_by_slice:
            work = partial(preview_of, recipe, self.view.look)
            self.run(
                "preview", work, self._show_preview, layers=recipe.layers, follow=True, failed=lambda _: None
            )
        self.begin(END)

    def begin(self, goal: int | None, edits: tuple[Edit, ...] = ()) -> None:
        """Compute a run from its start, and go to the step `goal`; with None, play it."""
        recipe = self.options.recipe()
        if self.current is not None and self.current.edits != edits:
            self.editing.remember()
        if goal != END and (self.current is None or not self.is_up_to_date()):
            self.timeline.step = 0
        self._drop_run()
        self._asked, self._goal = recipe, goal
        if recipe.subject.picture is not None and recipe.subject.picture.pixels.is_labels:
            self.view.prefer_filled()

        def work(progress: Progress) -> Iterator[Run]:
            if goal == END and has_preview(recipe):
                wait_for_rest(progress, lambda: self.busy("preview"))
            return compute(recipe, edits, progress)

        if self.options.is_slice_by_slice:
            self._submit(partial(slices_of, recipe, self.view.look), self._show_slices, recipe)
        else:
            self._submit(work, self._grow, recipe)
            self.timeline.play(int(goal is None))

    def go_on(self, recipe: Recipe, work: Work, step: int) -> None:
        """Replace the run by the one that `work` yields, which is the same up to `step`, and play on."""
        self._drop_run()
        self._goal, self.timeline.step = None, step
        self._submit(work, self._grow, recipe)
        self.timeline.play(1)

    def return_to(self, run: Run, step: int) -> None:
        """Make an earlier run the current one, with its settings."""
        self.cancel("merge")
        self._drop_run()
        self._asked, self._goal = run.recipe, None
        self.options.show_recipe(run.recipe)
        self._grow(run)
        self.timeline.seek(step, lit=False)

    def light(self, frame: Frame, first: int, second: int) -> None:
        """Light up the segments with these ids in the frame on screen."""
        self.timeline.play(0)
        lit, look = frame.lighting(first, second), self.view.look
        self.run("frame", lambda _: lit.drawn(look), self._paint_frame, layers=frame.run.recipe.layers)

    def update_controls(self) -> None:
        missing = ""
        try:
            self.options.recipe()
        except ValueError as error:
            missing = str(error)
        self.transport.update_controls(missing)
        self.editing.update_controls()
        self.sweep.button.require(missing)
        for button in (self.keep_button, self.export_button):
            button.require("" if self.frame else self.view.missing)
        self.copy_button.require("" if self.frame else "There is no run yet.")

    def makes(self, layer: Layer) -> bool:
        return layer is self.view.layer

    def inputs_changed(self) -> None:
        is_moved = self._settings_seen not in (None, self.dock.settings)
        self._settings_seen = self._settings_seen and self.dock.settings
        self._follow_controls(wake=is_moved)

    def layers_changed(self) -> None:
        self._follow_controls(wake=False)

    def layer_edited(self, layer: Layer) -> None:
        if layer is self.view.layer:
            self.editing.notice(layer)
        elif self._asked is not None and layer in self._asked.layers:
            self._follow_controls(wake=False)

    def layer_removed(self, layer: Layer) -> None:
        self.options.forget(layer)
        self.editing.forget(layer)
        if self._asked is not None and layer in self._asked.layers:
            self._go_dormant()
        elif self.view.was_showing(layer):
            self.transport.stop()
            self.cancel("frame")

    def clicked(self, position: Sequence[float]) -> None:
        self.inspector.ask(position)

    def entered(self) -> None:
        self._settings_seen = self.dock.settings
        if self.view.layer is not None:
            self._redraw()

    def left(self) -> None:
        self._settings_seen, direction = None, self.timeline.direction
        self.timeline.play(0)
        if direction > 0 and self.dock.isVisible():  # other tabs should find the result, not a passing step
            self._goal = END
            self._reach_goal()

    def saved_state(self) -> dict[str, Any]:
        self.view.catch_up()
        current = [(self.current, self.timeline.step)] if self.current else []
        return {
            "earlier": records_of(self.editing.earlier),
            "current": records_of(current),
            "style": self.view.style,
        }

    def restore(self, state: dict[str, Any]) -> None:
        self._go_dormant()
        self.editing.earlier = [(run_from_record(record), int(step)) for record, step in state["earlier"]]
        for record, step in state["current"]:
            self.return_to(run_from_record(record), int(step))
        self.view.styles.setCurrentText(state["style"])

    def _follow_controls(self, wake: bool) -> None:
        """Preview if the controls have left the run behind. Only the user's own hand starts the first."""
        self.update_controls()
        try:
            subject = self.options.recipe().subject
        except ValueError:
            if wake and self.viewer.layers:
                raise
            return
        if self._asked is not None and subject.layers[0] is not self._asked.subject.layers[0]:
            self._go_dormant()
        if (wake or self._asked is not None) and not self.is_up_to_date():
            self.preview()
            self.maps.refresh()

    def _hold_still(self) -> None:
        """Paint nothing until a quick answer is in. Blank controls would flicker, and delay it."""
        if self.updatesEnabled():
            self.setUpdatesEnabled(False)
            self._stillness.start(STILL_MS)

    def _paint_again(self) -> None:
        self._stillness.stop()
        self.setUpdatesEnabled(True)

    def _submit(self, work: Work, show: Callable[[Any], None], recipe: Recipe) -> None:
        self.run("merge", work, show, title="Merging", layers=recipe.layers, ended=self._on_end)
        self.update_controls()

    def _on_end(self) -> None:
        if self.current is None or not self.current.finished:
            self.timeline.play(0)
        self.update_controls()

    def _grow(self, run: Run) -> None:
        self.current = run
        self.timeline.show_run(run)
        self._reach_goal()
        self.update_controls()
        if run.finished:
            self.maps.refresh()

    def _reach_goal(self) -> None:
        run, goal = self.current, self._goal
        if run is not None and goal is not None and (run.finished or END < goal <= len(run.history)):
            self.timeline.seek(len(run.history) if goal == END else goal, lit=goal != END)

    def _on_toggle(self) -> None:
        self.view.set_playing(self.timeline.direction != 0)
        self.update_controls()

    def _on_step(self, lit: bool) -> None:
        self._goal = None
        if (run := self.current) is not None:
            self.cancel("preview")
            frame, look = Frame.of(run, self.timeline.step, lit), self.view.look
            self.run(
                "frame", lambda _: frame.drawn(look), self._show_frame, layers=run.recipe.layers, follow=True
            )

    def _show_frame(self, drawn: tuple[Frame, Drawing | None]) -> None:
        was_empty, self.frame = self.frame is None, drawn[0]
        self._paint_frame(drawn)
        self.timeline.show_step()
        self.inspector.show_frame(self.frame)
        if was_empty:
            self.update_controls()
            self._paint_again()

    def _paint_frame(self, drawn: tuple[Frame, Drawing | None]) -> None:
        frame, drawing = drawn
        if drawing is None:
            show_clusters(self.results, frame)
        else:
            self.view.show(drawing)

    def _show_preview(self, drawing: Drawing) -> None:
        if self.frame is None:
            self.view.show(drawing)
            self.inspector.clear("A coarse preview")
            self.update_controls()
            self._stillness.start(0)  # the canvas is painted first

    def _show_slices(self, drawing: Drawing) -> None:
        self.view.show(drawing)
        self.inspector.clear("Each slice is merged on its own. Choose “This slice” to inspect one.")

    def _redraw(self) -> None:
        if self.frame is not None:
            self._on_step(self.frame.lit is not None)
        else:
            self.view.redraw("frame")

    def _drop_run(self) -> None:
        self.current = self.frame = None
        self.cancel("frame")
        self.timeline.play(0)
        self.timeline.show_run(None)
        self.inspector.clear()

    def _go_dormant(self) -> None:
        if self.current is not None and self.current.edits:
            self.editing.remember()
        self.view.forget()
        self.transport.stop()
        self._asked = self.editing.painted = None
        self._drop_run()
        self.sweep.clear()

    def _keep(self) -> None:
        if self.frame is not None and self.frame.depiction is None:
            self.results.keep(show_clusters(self.results, self.frame))
        else:
            self.view.keep()

    def _spell(self, spell: Callable[[Run, int], str]) -> str:
        assert self.frame is not None
        return spell(self.frame.run, self.frame.step)
