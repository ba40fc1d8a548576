"""The controls of the Segment tab."""

from typing import TYPE_CHECKING, Any, cast

import numpy as np
from napari.layers import Layer
from qtpy.QtCore import QSignalBlocker

from ...common.progress import Progress
from ...merge.pipeline.parameters import SegmentParameters
from ...oversegment.parameters import METHODS, OversegmentParameters
from ..controls import Form
from ..depiction import Depiction, Drawing, Labeling, Look
from ..export import export_button
from ..picture import Picture
from ..previews import PREVIEW_PIXELS, preview
from ..segments import SegmentsView
from ..sight import Sight
from ..tab import NO_IMAGE, Tab
from ..widgets import Button, Check, Choice, CopyButton, Text, attempt, row
from .segmenter import Segmenter

if TYPE_CHECKING:
    from ..dock import Dock
    from ..merge.tab import MergeTab

TITLES: dict[str, str] = {"segment": "Best preset", **METHODS}  # type: ignore[dict-item]
SCALES = "four scales"
SCALE_PIXELS = 250_000  # each of the four pictures is drawn at about this size at most


class SegmentTab(Tab):
    """Segments the image, and follows the sliders once there is a result for it."""

    shows_segments = True

    def __init__(self, dock: "Dock") -> None:
        super().__init__(dock)
        self._asked: tuple[Picture, Segmenter] | None = None
        self._is_complete = False
        self.methods = Choice(
            list(TITLES.values()),
            "The best preset gives whole objects. The others give many small segments to merge from: "
            "watershed is the fastest, SLIC and the cuts the most even.",
            self._on_control,
        )
        self.detail = Form(SegmentParameters())
        self.scale = Form(OversegmentParameters(), only=["n_segments"])
        self.view = SegmentsView(self, "segments", "Boundaries", self._redraw)
        self.four_scales = Check(
            "Four scales side by side", "Draw this scale and three coarser ones in a grid.", self._on_scales
        )
        self.segment_button = Button("Segment", "Segment the image with these settings.", self.segment)
        self.export_button = export_button(self, self.view)
        self.copy_button = CopyButton(
            lambda: self._code(Segmenter.python), lambda: self._code(Segmenter.command)
        )
        self.merge_button = Button(
            "Merge from these segments", "Go on in the Merge tab, starting from this result.", self._merge_on
        )
        self.plain_button = Button(
            "Plain merging from pixels",
            "Run the paper's method in the Merge tab: greedy merging under σ and D, with nothing learned.",
            lambda: self._merge_from(None),
        )
        self.summary = Text()
        self.add(
            row("Method", self.methods),
            self.detail,
            self.scale,
            row("Show", self.view.styles, self.four_scales),
            row(self.segment_button, self.view.keep_button, self.export_button, self.copy_button),
            self.summary,
            Text("σ, D and the cue steer merging, which goes on from here:"),
            self.merge_button,
            self.plain_button,
        )
        for form in (self.detail, self.scale):
            form.changed.connect(lambda: attempt(self, self._on_control))
        self._update_controls()

    @property
    def segmenter(self) -> Segmenter:
        method = list(TITLES)[self.methods.currentIndex()]
        return Segmenter(
            self.detail.value if method == "segment" else self.scale.value.replace(method=method)
        )

    def adopt(self, settings: SegmentParameters | OversegmentParameters) -> None:
        """Set the controls to a method and a scale, without segmenting."""
        method = getattr(settings, "method", "segment")
        with QSignalBlocker(self.methods), QSignalBlocker(self.detail), QSignalBlocker(self.scale):
            self.methods.setCurrentIndex(list(TITLES).index(method))
            (self.detail if method == "segment" else self.scale).value = settings
        self._update_controls()

    def segment(self, then_merge: bool = False) -> None:
        """Start a quick preview if the result will take a while, and the result itself."""
        self.cancel("redraw")
        header, look = self.dock.header, self.view.look
        picture, segmenter = self._asked = header.picture(), self.segmenter
        plane = picture if picture.pixels.across is None else header.picture(scope="This slice")
        layers = [picture.pixels.layer]
        is_slow = not segmenter.is_instant(picture)

        def draw_preview(progress: Progress) -> Drawing:
            return preview(plane, lambda step: segmenter.labels(plane.thinned(step), progress)).draw(look)

        def show_preview(drawing: Drawing) -> None:
            if self.busy("segment") and not self._is_complete:
                self._show((drawing, 0))

        self._is_complete = False
        if is_slow and plane.size > 5 * PREVIEW_PIXELS:
            self.run("preview", draw_preview, show_preview, layers=layers, follow=True, failed=lambda _: None)
        self.run(
            "segment",
            lambda progress: _segmented(picture, segmenter, look, progress),
            self._show,
            title="Segmenting",
            layers=layers,
            follow=True,
            ended=self._merge_on if then_merge else self._draw_scales,
        )

    def inputs_changed(self) -> None:
        if self._asked is not None and self._asked[0].pixels.layer is not self.dock.image:
            self._forget()
        elif self._asked is not None and self._asked[0].key != self.dock.header.picture().key:
            self.segment()
        self._update_controls()

    def entered(self) -> None:
        if self.view.layer is not None:
            self._redraw()

    def layer_removed(self, layer: Layer) -> None:
        if self._asked is not None and layer is self._asked[0].pixels.layer:
            self._forget()

    def left(self) -> None:
        self.cancel(SCALES)
        self.four_scales.setChecked(False)

    def saved_state(self) -> dict[str, Any]:
        self.view.catch_up()
        result = [(self._asked[0], self.view.layer)] if self._asked and self._is_complete else []
        return {"settings": self.segmenter.settings.model_dump(), "style": self.view.style, "result": result}

    def restore(self, state: dict[str, Any]) -> None:
        self._forget()
        model = SegmentParameters if "detail" in state["settings"] else OversegmentParameters
        self.adopt(model(**state["settings"]))
        self.view.styles.setCurrentText(state["style"])
        for picture, layer in state.get("result", ()):
            if picture is not None and self.results.owns(layer):
                self._take_up(picture, layer.data.reshape(picture.pixels.shape).copy())

    def _take_up(self, picture: Picture, labels: np.ndarray) -> None:
        """Go on from a saved result, without segmenting again."""
        self._asked = picture, self.segmenter
        self.view.shown = Depiction(picture, Labeling(labels))
        self._sum_up(self.view.shown, int(labels.max()))

    def _on_control(self) -> None:
        self._update_controls()
        if self.dock.image is not None:
            self.segment()

    def _show(self, answer: tuple[Drawing, int]) -> None:
        drawing, count = answer
        self.view.show(drawing)
        self._sum_up(drawing.of, count)

    def _sum_up(self, shown: Depiction, count: int) -> None:
        self._is_complete = not shown.is_preview
        where = " in all, each slice on its own" if shown.picture.pixels.across is not None else ""
        self.summary.setText(f"{count:,} segments{where}." if self._is_complete else "A coarse preview.")
        self._update_controls()

    def _redraw(self) -> None:
        if self._asked is not None and self.busy("segment"):
            self.segment()
        else:
            self.view.redraw("redraw")
            self._draw_scales()

    def _on_scales(self) -> None:
        if self.four_scales.isChecked():
            self.segment()
        elif self.results.layers(SCALES):
            self.results.remove(SCALES)
            self.viewer.reset_view()

    def _draw_scales(self) -> None:
        if not self.four_scales.isChecked() or self._asked is None or not self._is_complete:
            return
        picture, segmenter = self.dock.header.picture(scope="This slice"), self._asked[1]
        style, hues = self.view.style, self.view.hues
        shown = picture.thinned(picture.step_for(SCALE_PIXELS))

        def show(answer: tuple[np.ndarray, list[int]]) -> None:
            is_new = not self.results.layers(SCALES)
            self.results.show(
                SCALES,
                Sight.whole(shown.pixels).grid(shown.pixels),
                answer[0],
                "image",
                decoration=True,
                rgb=True,
                interpolation2d="linear",
            )
            self.summary.setText("{:,} and {:,} segments above, {:,} and {:,} below.".format(*answer[1]))
            if is_new:
                self.results.arrivals.finish()
                self.viewer.reset_view()

        def work(progress: Progress) -> tuple[np.ndarray, list[int]]:
            scales, step = segmenter.four_scales(picture, progress), picture.step_for(SCALE_PIXELS)
            tiles = [
                Depiction(shown, Labeling(each[::step, ::step])).flattened(style, hues) for each in scales
            ]
            return _grid(tiles), [int(labels.max()) for labels in scales]

        self.run(SCALES, work, show, title="Drawing four scales", layers=[picture.pixels.layer], follow=True)

    def _merge_on(self) -> None:
        if self._is_complete and not self.view.missing:
            self._merge_from(self.view.settled_layer())

    def _merge_from(self, start: Layer | None) -> None:
        cast("MergeTab", self.dock.open_tab("Merge")).merge_image(start)

    def _code(self, spell: Any) -> str:
        assert self._asked is not None
        return spell(self._asked[1], self._asked[0])

    def _forget(self) -> None:
        self._asked = None
        self.cancel("segment")
        self.view.forget()
        self.summary.clear()
        self.four_scales.setChecked(False)
        self._update_controls()

    def _update_controls(self) -> None:
        is_best = self.methods.currentIndex() == 0
        self.detail.setVisible(is_best)
        self.scale.setVisible(not is_best)
        for button in (self.segment_button, self.plain_button):
            button.require(NO_IMAGE if self.dock.image is None else "")
        for button in (self.export_button, self.copy_button, self.merge_button):
            button.require(self.view.missing)


def _segmented(picture: Picture, segmenter: Segmenter, look: Look, progress: Progress) -> tuple[Drawing, int]:
    if picture.pixels.across is None:
        labels = segmenter.labels(picture, progress)
    else:
        labels = picture.label_slices(segmenter.labels, progress)
    return Depiction(picture, Labeling(labels)).draw(look), int(labels.max())


def _grid(tiles: list[np.ndarray]) -> np.ndarray:
    gap = max(tiles[0].shape) // 80 + 1
    first, second, third, fourth = (np.pad(tile, [(0, gap), (0, gap), (0, 0)]) for tile in tiles)
    return np.vstack([np.hstack([first, second]), np.hstack([third, fourth])])[:-gap, :-gap]
