"""Greedy merging step by step, and what S does when merges are forced past its end."""

from functools import partial
from typing import NamedTuple

import numpy as np
from qtpy.QtCore import Qt, QTimer
from qtpy.QtGui import QHideEvent
from qtpy.QtWidgets import QSlider

from ... import affinity, merge
from ...common.borders import cracks, distinct_pairs
from ...common.progress import Progress, portion
from ..drawing import mean_colours
from ..jobs import Work
from ..plots import BLUE, ORANGE, PINK
from ..widgets import Button, set_tip
from .lesson import Lesson

SHAPE = (24, 36)
PIXELS = SHAPE[0] * SHAPE[1]
COUNTS = np.r_[np.geomspace(PIXELS, 41, 70).round().astype(int), 40:0:-1]
"""The segment count at each stop of the slider: leaps at first, single merges at the end."""


class Run(NamedTuple):
    history: "merge.History"  # down to one segment
    stop: int  # the step at which greedy merging ends
    picture: np.ndarray


class Moment(NamedTuple):
    run: Run
    step: int
    ids: np.ndarray
    colours: np.ndarray


def whole_run(progress: Progress) -> Run:
    """Greedy merging of a small drawing, and then each time the forced merge that leaves S highest."""
    from ...io.scene import synthetic_scene

    picture = np.ascontiguousarray(synthetic_scene()[0][5::10, 5::10])
    f = affinity.image_affinity(picture, sigma=20, radius=3, cue="channels")
    history = merge.greedy_merge(f, progress=portion(progress, 0, 0))
    stop = len(history)
    while history.segment_count() > 1:
        progress((len(history) - stop) / (PIXELS - stop))
        options = [merge.force_merge(f, history, *pixels) for pixels in _contacts(history.labels)]
        history = max(options, key=lambda option: option.score)
    return Run(history, stop, picture)


def _contacts(labels: np.ndarray) -> list[list[list[int]]]:
    """Two touching pixels for each pair of adjacent segments."""
    sides = np.array(cracks(labels))
    _, examples = np.unique(distinct_pairs(*labels.ravel()[sides])[1], return_index=True)
    return np.transpose(np.unravel_index(sides[:, examples], SHAPE)).tolist()


def moment(run: Run | None, step: int, progress: Progress) -> Moment:
    run = run or whole_run(progress)
    ids = run.history.ids_at(step)
    return Moment(run, step, ids, mean_colours(ids, run.picture))


class MergingLesson(Lesson):
    title = "How merging proceeds"
    question = "When should two segments join?"
    formula = (
        r"$S \mathrm{\ rises} \quad\Leftrightarrow\quad "
        r"\dfrac{\mathrm{fall\ of\ } H(\mathrm{image,\ segments})}{\mathrm{fall\ of\ } H(\mathrm{segments})}"
        r" > \dfrac{1}{1 + S}$"
    )
    task = "press Play and watch S climb. Where it stops, force more merges with Step."
    source = "A synthetic drawing of 24×36 pixels, merged by colour at σ = 20 and D = 3."

    def build(self) -> None:
        self.figure("Each segment in its mean colour. The pair that merges next is marked.", 5)
        self.figure("S after each merge. The orange merges are forced.", 4, ("Segments left", "S"))
        self.position = QSlider(Qt.Orientation.Horizontal)
        self.position.setRange(0, len(COUNTS) - 1)
        self.position.valueChanged.connect(self.refresh)
        set_tip(
            self.position, "How far merging has gone: single pixels at the left, one segment at the right."
        )
        self.timer = QTimer(self)
        self.timer.setInterval(80)
        self.timer.timeout.connect(self._tick)
        self.play = Button("Play", "Merge until no merge would raise S, or pause.", self._toggle)
        back = Button("Back", "Go back a little.", partial(self._step, -1))
        self.controls(self.play, back, Button("Step", "Go on a little.", partial(self._step, 1)))
        self.controls(self.position, stretch=1)

    def work(self) -> Work:
        return partial(moment, self.answer and self.answer.run, PIXELS - int(COUNTS[self.position.value()]))

    def draw(self, answer: Moment) -> str:
        (history, stop, _), step = answer.run, answer.step
        state, chart = self.figures
        left, scores = PIXELS - step, history.scores
        state.picture(
            f"{left} segments; the marked pair is next" if left > 1 else "1 segment", answer.colours
        )
        state.borders(answer.ids, width=1)
        places = np.log(PIXELS / (PIXELS - np.arange(PIXELS)))
        chart.frame(f"S = {scores[step]:.3f}", (0, places[-1] + 0.3), (-0.03, 1.05))
        chart.getAxis("bottom").setTicks([[(places[-n], str(n)) for n in (300, 100, 30, 10, 3, 1)]])
        chart.line(places[: stop + 1], scores[: stop + 1], BLUE)
        chart.line(places[stop:], scores[stop:], ORANGE)
        chart.text(places[stop] - 0.2, 0.1, "greedy", BLUE, size=20, align=1)
        chart.text(places[stop] + 0.2, 0.1, "forced", ORANGE, size=20, align=0)
        chart.line([places[stop]] * 2, [0, scores[stop]], chart.ink, 1)
        chart.dots(places[step], scores[step], PINK)
        if left == 1:
            return "One segment says nothing about the picture, so S = 0."
        following = history.explain(step + 1)
        for segment, colour in zip(following.ids, ("#00e6ff", "#ff32be"), strict=True):
            state.borders(answer.ids == segment, colour, 5)
        rises = following.score_change > 0
        return (
            f"{'Greedy merging stops here: even the best pair fails.' if step == stop else ''}\n"
            f"For this pair, {following.support:.3f} {'>' if rises else '<'} {following.support_needed:.3f}, "
            f"so joining it {'raises' if rises else 'lowers'} S."
        ).strip()

    def hideEvent(self, event: QHideEvent | None) -> None:
        self._set_playing(False)

    def _at_the_end(self) -> bool:
        return self.answer is not None and PIXELS - COUNTS[self.position.value()] >= self.answer.run.stop

    def _toggle(self) -> None:
        if self._at_the_end():
            self.position.setValue(0)
        self._set_playing(not self.timer.isActive())

    def _set_playing(self, playing: bool) -> None:
        self.play.setText("Pause" if playing else "Play")
        (self.timer.start if playing else self.timer.stop)()

    def _tick(self) -> None:
        if not self.tab.busy("lesson"):
            self.position.setValue(self.position.value() + 1)
        if self._at_the_end():
            self._set_playing(False)

    def _step(self, by: int) -> None:
        self._set_playing(False)
        self.position.setValue(self.position.value() + by)
