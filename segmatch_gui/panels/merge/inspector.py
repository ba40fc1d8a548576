"""Say why: for the current merge, or for a boundary or a segment that the user clicks."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QVBoxLayout, QWidget

from ... import merge
from ...common.progress import Progress
from ..depiction import Labeling
from ..sight import Viewport
from ..widgets import Button, Text
from .frames import Frame
from .run import Index, Pair, Run
from .subjects import Cloud
from .tree import Tree, TreeView

if TYPE_CHECKING:
    from ...merge import Explanation
    from .tab import MergeTab

REACH = 4  # screen pixels within which a click means the boundary
HINT = "Drag along the plot to see each merge. Click a boundary or a segment in the picture to ask why."
NO_PAIR = "Click a boundary, or step to a merge."


def nearest_boundary(ids: Labeling, point: np.ndarray, reach: float, axes: Sequence[int]) -> Pair | None:
    """The two pixels on either side of the boundary nearest to `point`, if one is within `reach`.

    >>> nearest_boundary(Labeling(np.array([[1, 1, 2]])), np.array([0, 1.4]), 0.2, (0, 1))
    ((0, 1), (0, 2))
    """
    spans = np.array([int(reach) + 1 if axis in axes else 0 for axis in range(len(point))])
    starts = np.maximum(np.rint(point).astype(int) - spans, 0)
    window = ids[tuple(map(slice, starts, np.rint(point).astype(int) + spans + 1))]
    found: list[tuple[float, Pair]] = []
    for axis in axes:
        step = np.eye(len(point), dtype=int)[axis]
        for first in np.argwhere(np.diff(window, axis=axis)) + starts:
            gaps = np.maximum(np.abs(point - first - step / 2) - (1 - step) / 2, 0)
            found.append(
                (float(np.linalg.norm(gaps)), (tuple(first.tolist()), tuple((first + step).tolist())))
            )
    return min(found)[1] if found and min(found)[0] <= reach else None


def changes(explanation: "Explanation") -> str:
    """What a merge does to each entropy and to S. The image's own entropy never changes."""
    return (
        f"ΔH labels {explanation.label_entropy_change:+.3g}   "
        f"ΔH joint {explanation.joint_entropy_change:+.3g}   ΔS {explanation.score_change:+.3g}"
    )


class Inspector(QWidget):
    """The words under the timeline, and the buttons that act on the pair of segments that they are about."""

    def __init__(self, tab: "MergeTab") -> None:
        super().__init__()
        self._tab = tab
        self._frame: Frame | None = None
        self._pair: Pair | None = None
        self._joined: int | None = None
        self.summary, self.sentence = Text(), Text()
        self.numbers = Text(
            tip="The change of the labeling's entropy, of the joint entropy (nats), and of S."
        )
        self.summary.setStyleSheet("font-weight: bold")
        self.sentence.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.jump_button = Button("Go there", "Go to the merge that removes this boundary.", self._jump)
        self.force_button = Button(
            "Force", "Join these two segments at this step, whatever it does to S, and go on.", self._force
        )
        self.forbid_button = Button("Forbid", "Keep these two apart for good, and go on.", self._forbid)
        self.buttons = self.jump_button, self.force_button, self.forbid_button
        self.tree = TreeView(tab.viewer)
        self.tree.chosen.connect(tab.timeline.seek)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(3)
        for widget in (self.tree, self.summary, self.sentence, self.numbers):
            layout.addWidget(widget)
        self.clear()

    def showEvent(self, event: object) -> None:
        """Keep room for the words, so that the buttons stay put. The theme's font is known only now."""
        for text, lines in ((self.sentence, 5), (self.numbers, 1)):
            text.setMinimumHeight(lines * text.fontMetrics().lineSpacing() + 4)

    def clear(self, summary: str = "") -> None:
        """Forget the run."""
        self._frame = None
        self._tab.cancel("question")
        self.summary.setText(summary)
        self.tree.show_tree(None)
        self._speak("", None)

    def show_frame(self, frame: Frame) -> None:
        """Describe a step and, if it is lit, the merge that led to it."""
        self._frame, run, step = frame, frame.run, frame.step
        self._tab.cancel("question")
        history, unit = run.history, run.recipe.subject.unit
        parts = "clusters" if unit == "point" else "segments"
        self.summary.setText(
            f"{history.segment_count(step):,} {parts}, S = {history.similarity_at(step).score:.4f}"
        )
        if self.tree.tree and (self.tree.tree.run.recipe, self.tree.tree.run.edits) != (
            run.recipe,
            run.edits,
        ):
            self.tree.show_tree(None)
        self.tree.follow(step)
        if frame.lit is None:
            self._speak(HINT, None)
        else:
            explanation = history.explain(step)
            kept, absorbed = map(run.pixel_of, explanation.ids)
            self._speak(explanation.sentence(unit), explanation, (kept, absorbed), step)

    def ask(self, position: Sequence[float]) -> None:
        """Answer a click on the canvas."""
        if (frame := self._frame) is None or (viewport := Viewport.of(self._tab.viewer)) is None:
            return
        subject = frame.run.recipe.subject
        if isinstance(subject, Cloud):
            distances = np.linalg.norm(subject.points[:, -2:] - position[-2:], axis=1)
            if distances.min() * viewport.zoom <= 4 * REACH:
                self._ask_segment(frame, (int(distances.argmin()),))
        elif (index := subject.picture.pixels.index_at(position)) is not None:
            pixels = subject.picture.pixels
            point = np.where(np.isin(range(len(index)), pixels.plane_axes), pixels.locate(position), index)
            reach = REACH / viewport.scale_of(pixels)
            if pair := nearest_boundary(frame.ids, point, min(reach, 50), pixels.plane_axes):
                self._ask_boundary(frame, pair)
            else:
                self._ask_segment(frame, index)
        else:
            self.tree.show_tree(None)

    def _ask_segment(self, frame: Frame, index: Index) -> None:
        segment = int(frame.ids[index])

        def show(tree: Tree) -> None:
            self.tree.show_tree(tree)
            self._speak("Each line is a part of this segment, and ends where it was absorbed.", None)

        self._tab.light(frame, segment, 0)
        self._tab.run("question", lambda _: Tree.of(frame.run, frame.ids.whole(), frame.step, segment), show)

    def _ask_boundary(self, frame: Frame, pair: Pair) -> None:
        run = frame.run

        def show(answer: tuple[int | None, "Explanation"]) -> None:
            joined, explanation = answer
            fate = (
                f"vanishes at merge {joined:,}" if joined else "survives" if run.finished else "stands so far"
            )
            if not joined and explanation.score_change > 0 and run.finished:
                fate = "survives because you forbade a merge"
            self.tree.show_tree(None)
            self._speak(f"This boundary {fate}. {explanation.sentence()}", explanation, pair, joined)

        self._tab.light(frame, *(int(frame.ids[pixel]) for pixel in pair))
        self._tab.run(
            "question", lambda progress: _fate(run, pair, progress), show, title="Weighing the boundary"
        )

    def _speak(
        self,
        words: str,
        explanation: "Explanation | None",
        pair: Pair | None = None,
        joined: int | None = None,
    ) -> None:
        self._pair, self._joined = pair, joined
        self.sentence.setText(words)
        self.numbers.setText(changes(explanation) if explanation else "")
        missing = "" if pair else NO_PAIR
        is_done = self._frame is not None and joined == self._frame.step
        survives = "" if joined else "This boundary survives as it is."
        self.jump_button.require(missing or survives or "You are at that merge." * is_done)
        self.force_button.require(missing or "These two have just merged." * is_done)
        self.forbid_button.require(missing or survives)

    def _jump(self) -> None:
        self._tab.timeline.seek(self._joined or 0)

    def _force(self) -> None:
        assert self._frame is not None and self._pair is not None
        self._tab.editing.edit(self._frame.run, self._frame.step, self._pair, forced=True)

    def _forbid(self) -> None:
        assert self._frame is not None and self._pair is not None and self._joined is not None
        self._tab.editing.edit(self._frame.run, self._joined - 1, self._pair, forced=False)


def _fate(run: Run, pair: Pair, progress: Progress) -> tuple[int | None, "Explanation"]:
    """The step at which a boundary vanishes and why; or else what merging across it would do."""
    history = run.history
    if joined := history.joined_at(*pair):
        return joined, history.explain(joined)
    affinity = run.recipe.affinity(run.stage_at(len(history)), progress)
    return None, merge.merge_cost(affinity, history, *pair, progress=progress)
