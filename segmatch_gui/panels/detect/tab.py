"""Draw an object or bring patches of it, and find others like it."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from napari.layers import Layer
from qtpy.QtCore import QTimer

from ...common.progress import Progress, portion
from ...detect import Detector, DetectorParameters, SearchParameters
from ...detect.parameters import CLASSIFIERS, MEASURES
from ...io import DETECTOR_SUFFIX, command_line, load_detector, save_detector, write_csv
from ...io.detectors import BOX_COLUMNS, detector_state, restored_detector
from ...oversegment.parameters import METHODS
from .. import dialogs, snippets
from ..controls import Form
from ..tab import Tab
from ..widgets import CopyButton, Fold, MenuButton, Text, row
from .answers import Answer, answers
from .curves import Curves
from .examples import Recipe
from .found import BOXES, HEAT, Found
from .sources import Sources
from .views import Gallery

if TYPE_CHECKING:
    from ..dock import Dock

_FILTER = f"Detectors (*{DETECTOR_SUFFIX})"
_TITLES: dict[Any, str] = {**MEASURES, **CLASSIFIERS, **METHODS}
_WELCOME = "Draw a box around an object to find others like it, or bring a folder of patches."


class DetectTab(Tab):
    """Trains whenever the exemplars or the settings change, and searches the chosen image, coarsely first."""

    def __init__(self, dock: "Dock") -> None:
        super().__init__(dock)
        self.detector: Detector | None = None
        self._trained_on: Recipe | None = None  # None for a detector from a file
        self._file: Path | None = None
        self._arranged_for: Layer | None = None
        self.sources = Sources(self)
        self.form = Form(
            DetectorParameters(),
            only=("measure", "segmenter", "n_segments", "classifier", "learners"),
            titles=_TITLES,
        )
        self.fine_form = Form(DetectorParameters(), only=("patch_pixels", "mirror"))
        self.search_form = Form(SearchParameters(), without=("limit",))
        self.found, self.summary = Found(self, self.sources.mark), Text(_WELCOME)
        self.gallery, self.curves = Gallery(), Curves(self)
        self.gallery_fold = Fold("Exemplars", self.gallery)
        self.files = MenuButton(
            "File",
            "Save the detector for other images and the command line, open one, or export the boxes.",
            {"Save detector…": self._save, "Open detector…": self._open, "Export boxes…": self._export},
        )
        self.copy = CopyButton(self._python, self._command)
        self.add(row(self.sources.widget, self.files, self.copy), row(self.summary, self.sources.undo))
        self.add(self.form, self.found.widget)
        self.add(Fold("Scales and search", self.search_form, self.fine_form), self.gallery_fold, self.curves)
        self.gallery_fold.toggled.connect(self._show_gallery)
        self.search_form.changed.connect(self.inputs_changed)
        self.sources.changed.connect(self._retrain)
        for form in (self.form, self.fine_form):
            form.changed.connect(self.inputs_changed)
        self._update_controls()

    @property
    def recipe(self) -> Recipe:
        fine = self.fine_form.value
        shared = {**dict(self.dock.settings), "patch_pixels": fine.patch_pixels, "mirror": fine.mirror}
        return self.sources.recipe(self.form.value.replace(**shared))

    @property
    def search_settings(self) -> SearchParameters:
        return self.search_form.value

    def inputs_changed(self) -> None:
        try:
            if self.isVisible() and self.dock.image is not self._arranged_for:
                self._arrange(self.dock.image)
            self._refresh()
        except ValueError as error:
            self._fail(str(error))

    def entered(self) -> None:
        self._arrange(self.dock.image)
        self._catch_up()
        self.camera_moved()

    def left(self) -> None:
        if self.dock.isVisible():  # closing the dock leaves the detections in view
            self._arrange(None)

    def clicked(self, position: Sequence[float]) -> None:
        self.found.pick(position)

    def camera_moved(self) -> None:
        self.found.follow_camera()

    def layer_removed(self, layer: Layer) -> None:
        if self.sources.forget(layer):
            QTimer.singleShot(0, self._catch_up)
        if self._arranged_for is layer:
            self._arranged_for = None
        if self.found.answer and self.found.answer.pixels.layer is layer:
            self.found.clear()
        if self._trained_on and any(box.pixels.layer is layer for box in self._trained_on.boxes):
            self._trained_on = None  # the detector outlives the image that it was drawn on
        self._update_controls()

    def saved_state(self) -> dict[str, Any]:
        return {
            "forms": [form.value.model_dump() for form in (self.form, self.fine_form, self.search_form)],
            "sources": self.sources.saved_state(),
            "detector": self.detector and detector_state(self.detector),
        }

    def restore(self, state: dict[str, Any]) -> None:
        forms: list[Form[Any]] = [self.form, self.fine_form, self.search_form]
        for form, values in zip(forms, state["forms"], strict=True):
            form.set(**values)
        self.sources.restore(state["sources"])
        self.detector = state["detector"] and restored_detector(state["detector"])
        self._trained_on = self.recipe if self.recipe.has_positives else None
        self.inputs_changed()

    def _arrange(self, image: Layer | None) -> None:
        """Show only this image's exemplars, heat map and boxes. Others would lie over the wrong picture."""
        self._arranged_for = image
        self.sources.show_only(image)
        for role in (HEAT, BOXES):
            own = None if image is None else self.results.layer(role, self.dock.pixels())
            for layer in self.results.layers(role):
                layer.visible = layer is own

    def _catch_up(self) -> None:
        """Train again if exemplars were moved or deleted unseen."""
        if self.isVisible() and (recipe := self.recipe).has_positives and recipe != self._trained_on:
            self.inputs_changed()

    def _retrain(self) -> None:
        self.detector = self._trained_on = self._file = None
        self.inputs_changed()

    def _refresh(self) -> None:
        self._update_controls()
        recipe, known = self.recipe, self.detector
        if recipe.has_positives and recipe != self._trained_on:
            known = None
        elif known is None:
            self._fail("")
            return
        pixels = None if self.dock.image is None else self.dock.pixels()
        settings, value_range = self.search_settings, self.dock.value_range

        def work(progress: Progress) -> Iterator[tuple[Detector, Answer | None]]:
            detector = known or recipe.train(portion(progress, 0, 0.5))
            if pixels is None:
                yield detector, None
                return
            for answer in answers(detector, pixels, value_range, settings, portion(progress, 0.5, 1)):
                yield detector, answer

        def show(outcome: tuple[Detector, Answer | None]) -> None:
            if outcome[0] is not self.detector:
                self.detector, self._trained_on, self._file = outcome[0], recipe, None
                self._show_gallery()
            if outcome[1]:
                self.found.show(outcome[1])
                if not self.isVisible():  # the answer came after the user had moved on
                    self.left()
            self._update_controls()

        layers = [box.pixels.layer for box in recipe.boxes] + ([pixels.layer] if pixels else [])
        self.run("detect", work, show, title="Detecting", layers=layers, follow=True, failed=self._fail)

    def _fail(self, message: str) -> None:
        """Take away results that no longer answer the controls."""
        self.cancel("detect")
        self.found.clear()
        for role in (HEAT, BOXES):
            self.results.remove(role)
        if message:
            self.complain(message)

    def _update_controls(self) -> None:
        measure, classifier = (self.form.controls[name].value for name in ("measure", "classifier"))
        for name in ("segmenter", "n_segments"):
            self.form.show_field(name, measure == "smi")
        self.form.show_field("learners", classifier == "boost")
        recipe, missing = self.sources.recipe(DetectorParameters()), "Draw a box, or bring patches, first."
        self.sources.draw.require("Open an image first." if self.dock.image is None else "")
        self.curves.score.require("" if self.detector else missing)
        self.curves.rank.require("" if recipe.has_positives else missing)
        self.copy.require("" if self.detector else missing)
        fixed = self.detector is not None and not recipe.has_positives
        for form in (self.form, self.fine_form):
            form.setVisible(not fixed)
        self.found.allow_marks(not fixed)
        self.sources.undo.setVisible(bool(self.sources.marks))
        self.summary.setText(_summary(self.detector, fixed) if self.detector else _WELCOME)

    def _show_gallery(self) -> None:
        if self.detector and self.gallery_fold.is_open():
            self.gallery.display(self.detector)

    def _save(self) -> None:
        detector = self.detector
        if detector is None:
            raise ValueError("There is no detector to save. Draw a box, or bring patches, first.")

        def saved(_: object) -> None:
            self._file = path if self.detector is detector else None
            self.say(f"Saved {path}.")

        if path := dialogs.ask_to_save(self, "Save the detector", f"object{DETECTOR_SUFFIX}", _FILTER):
            self.run(
                "save",
                lambda _: save_detector(path, detector, overwrite=True),
                saved,
                title="Saving",
                vital=True,
            )

    def _open(self) -> None:
        def adopt(detector: Detector) -> None:
            self.sources.clear.click()
            self.detector, self._file = detector, path
            self._show_gallery()
            self.inputs_changed()

        if path := dialogs.ask_to_open(self, "Open a detector", f"{_FILTER};;Any file (*)"):
            self.run("open", lambda _: load_detector(path), adopt, title="Opening")

    def _export(self) -> None:
        if self.found.answer is None:
            raise ValueError("There are no detections to export.")
        name, boxes = self.found.answer.pixels.name, self.found.boxes.tolist()
        if path := dialogs.ask_to_save(self, "Export the boxes", f"{name} boxes.csv", "Tables (*.csv)"):
            write_csv(path, BOX_COLUMNS, [[name, *box] for box in boxes], overwrite=True)
            self.say(f"Saved {path}.")

    def _saved_file(self) -> Path:
        if self._file is None:
            raise ValueError(
                "Save the detector first, with File > Save detector: the code reads it from there."
            )
        return self._file

    def _python(self) -> str:
        pixels = self.dock.pixels()
        options = self.search_settings.model_dump(exclude_defaults=True)
        options |= {"value_range": self.dock.value_range, "channels": pixels.channels or None}
        return (
            "from segmatch_gui.io import load_detector\n"
            f"detector = load_detector({str(self._saved_file())!r})\n"
            f"boxes = {snippets.call('detector.detect', snippets.data_code(pixels), **options)}\n"
            f"boxes = boxes[boxes[:, 4] >= {self.found.threshold!r}]"
        )

    def _command(self) -> str:
        parts = "run", self._saved_file(), snippets.file_of(self.dock.pixels()), self.search_settings
        return command_line(
            "detect", *parts, threshold=self.found.threshold, value_range=self.dock.value_range
        )


def _summary(detector: Detector, fixed: bool) -> str:
    weights, (height, width) = detector.classifier.weights, detector.format.shape
    objects, backgrounds, settings = (weights > 0).sum(), (weights < 0).sum(), detector.parameters
    counts = f"{objects:,} object and {backgrounds:,} background" if backgrounds else f"{objects:,}"
    text = (
        f"{CLASSIFIERS[settings.classifier]}: {counts} exemplar{'s' * (len(weights) > 1)}, {height}×{width}."
    )
    return (
        f"{text} Its measure, {MEASURES[settings.measure]}, and its σ, D and cue are fixed."
        if fixed
        else text
    )
