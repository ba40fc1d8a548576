"""The detections in the chosen image: their layers, the threshold, and the one that is picked."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from napari.utils.color import ColorArray
from qtpy.QtCore import QSignalBlocker, Qt
from qtpy.QtWidgets import QLabel, QSlider

from ...detect import Match
from ..pixels import Pixels
from ..plots import GREEN, ORANGE
from ..sight import Viewport
from ..tab import Tab
from ..widgets import Button, Check, Choice, column, row, set_tip
from .answers import Answer
from .examples import Box
from .outlines import BOX_RANKS, MOST_DRAWN, outlines
from .views import MatchView

HEAT, BOXES = "similarity", "detections"
_STEPS = 1000
_MOST_WIDENING = 8  # or the numbers would outgrow the picture
_INKS = np.asarray(ColorArray(["white", GREEN, ORANGE]))  # a number, a box, the picked box
# Clear where the score is low, so that the picture shows through.
_GLOW = {
    "name": "similarity",
    "colors": [(0.2, 0, 0.6, 0), (0.6, 0, 0.7, 0.55), (1, 0.2, 0, 0.9), (1, 0.9, 0, 1)],
}


class Found:
    """Shows an `Answer`. `judge` is told of each detection that the user marks right or wrong."""

    def __init__(self, tab: Tab, judge: Callable[[Box], object]) -> None:
        self._tab, self._judge = tab, judge
        self.answer: Answer | None = None
        self.threshold = 0.0
        self._chosen: dict[object, float] = {}  # the user's own threshold for each kind of score
        self._guessed_for: tuple[object, object] = None, None  # a detector, and the key of the pixels
        self._listed: int | None = None  # how many detections the layer and the list stand for
        self._can_mark = True
        self.slider, self.readout = QSlider(Qt.Orientation.Horizontal), QLabel()
        self.slider.setRange(0, _STEPS)
        self.slider.valueChanged.connect(self._slide)
        set_tip(self.slider, "The lowest score that counts as the object. Higher keeps fewer boxes.")
        self.heat = Check(
            "Heat map", "Show the score of the window centred on each pixel.", self._paint, True
        )
        self.ranking = Choice([], "The detections, best first. Or click one in the picture.", self._explain)
        self.ranking.setPlaceholderText("Nothing reaches the threshold")
        self.right = Button("Right", "Learn from this detection, as the object.", lambda: self._mark(True))
        self.wrong = Button("Wrong", "Learn from this detection, as background.", lambda: self._mark(False))
        self.match = MatchView()
        self.widget = column(
            row("Threshold", self.slider, self.readout, self.heat),
            row(self.ranking, self.right, self.wrong),
            self.match,
        )
        self.widget.hide()

    @property
    def boxes(self) -> np.ndarray:
        """The detections that reach the threshold."""
        boxes = self.answer.boxes if self.answer else np.empty((0, 5))
        return boxes[boxes[:, 4] >= self.threshold]

    def show(self, answer: Answer) -> None:
        self.answer, self._listed = answer, None
        detector, key = self._guessed_for
        # A guess on each new image would always find something, even where the object is absent.
        is_elsewhere = detector is answer.detector and key != answer.pixels.key
        if self._kind() in self._chosen:
            self.threshold = self._chosen[self._kind()]
        elif not is_elsewhere:
            self.threshold, self._guessed_for = _guess(answer), (answer.detector, answer.pixels.key)
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(np.interp(self.threshold, _span(answer), (0, _STEPS))))
        self.widget.show()
        self._paint()
        self._draw()

    def clear(self) -> None:
        self.answer = None
        self._tab.cancel("explain")
        self.widget.hide()

    def allow_marks(self, allowed: bool) -> None:
        """Say whether the detector can be trained again."""
        self._can_mark = allowed
        missing = "" if len(self.boxes) else "Nothing reaches the threshold. Lower it."
        for button in (self.right, self.wrong):
            button.require(
                missing if allowed else "This detector cannot learn more: its patches are not here."
            )

    def pick(self, position: Sequence[float]) -> None:
        """Choose the best detection under a world position."""
        if self.answer:
            boxes = self.boxes[:MOST_DRAWN]
            inside = self.answer.pixels.locate(position) + 0.5 - boxes[:, :2]
            for index in np.flatnonzero(((inside >= 0) & (inside <= boxes[:, 2:4])).all(axis=1))[:1]:
                self.ranking.setCurrentIndex(int(index))

    def follow_camera(self) -> None:
        """Keep the lines wide enough to be seen."""
        if self.answer:
            pixels = self.answer.pixels
            layer = self._tab.results.layer(BOXES, pixels)
            if layer is not None and layer.edge_width != self._line_width(pixels):
                self._outline(pixels, self.boxes[:MOST_DRAWN])

    def _line_width(self, pixels: Pixels) -> float:
        """In the picture's pixels. It doubles as often as it must, so that few zooms need a new drawing."""
        width, viewport = max(pixels.shape) / 300, Viewport.of(self._tab.viewer)
        on_screen = width * viewport.scale_of(pixels) if viewport else 1
        return width * 2 ** math.ceil(-math.log2(np.clip(on_screen, 1 / _MOST_WIDENING, 1)))

    def _kind(self) -> object:
        return self.answer and self.answer.detector.parameters

    def _slide(self, position: int) -> None:
        if self.answer:
            self.threshold = float(np.interp(position, (0, _STEPS), _span(self.answer)))
            self._chosen[self._kind()] = self.threshold
            self._draw()

    def _paint(self) -> None:
        if not (self.answer and self.heat.isChecked()):
            self._tab.results.remove(HEAT)
            return
        look = {"colormap": _GLOW, "blending": "translucent", "opacity": 0.8}
        layer = self._tab.results.show(
            HEAT, self.answer.pixels, self.answer.heat, "image", decoration=True, **look
        )
        low = self.answer.typical
        high = max(float(self.answer.boxes[0, 4]), self.threshold, low + 1e-3)
        layer.contrast_limits_range = layer.contrast_limits = low, high

    def _draw(self) -> None:
        boxes, count = self.boxes[:MOST_DRAWN], len(self.boxes)
        self.readout.setText(f"{self.threshold:.3f}")
        if self.answer is None or count == self._listed:
            return
        self._listed = count
        with QSignalBlocker(self.ranking):
            index = self.ranking.currentIndex()
            self.ranking.clear()
            self.ranking.addItems([f"{n} of {count:,}: score {s:.3f}" for n, s in enumerate(boxes[:, 4], 1)])
            self.ranking.setCurrentIndex(min(max(index, 0), len(boxes) - 1))
        self.allow_marks(self._can_mark)
        self._outline(self.answer.pixels, boxes)
        self._explain()

    def _outline(self, pixels: Pixels, boxes: np.ndarray) -> None:
        results, width = self._tab.results, self._line_width(pixels)
        if len(boxes) or results.layer(BOXES, pixels) is not None:
            look = {"edge_width": width, "vector_style": "line", "opacity": 1}
            layer = results.show(BOXES, pixels, outlines(boxes, width), "vectors", decoration=True, **look)
            if layer.edge_width != width:
                layer.edge_width = width

    def _explain(self) -> None:
        answer, index = self.answer, self.ranking.currentIndex()
        self.match.setVisible(index >= 0)
        if answer is None or index < 0:
            return
        if (layer := self._tab.results.layer(BOXES, answer.pixels)) is not None:
            colours = _INKS[np.where(index == BOX_RANKS, 2, BOX_RANKS >= 0)]
            if not np.array_equal(layer.edge_color, colours):
                layer.edge_color = colours

        def work(_: object) -> Match:
            image, options = answer.pixels.read(), {"channels": answer.pixels.channels}
            return answer.detector.explain(
                image, answer.boxes[index], value_range=answer.value_range, **options
            )

        self._tab.run("explain", work, self.match.display, layers=[answer.pixels.layer], follow=True)

    def _mark(self, positive: bool) -> None:
        if self.answer:
            place = tuple(map(round, self.answer.boxes[self.ranking.currentIndex(), :4].tolist()))
            self._judge(Box(self.answer.pixels, place, positive))


def _guess(answer: Answer) -> float:
    """A threshold to start from."""
    if answer.detector.threshold is not None:
        return answer.detector.threshold
    # An exemplar's match with itself is no guide, so the runner-up sets the scale.
    return float(answer.typical + 0.8 * (answer.boxes[:2, 4].min() - answer.typical))


def _span(answer: Answer) -> tuple[float, float]:
    """The thresholds at the slider's ends."""
    scores = answer.boxes[:MOST_DRAWN, 4]
    return scores[-1], scores[0]
