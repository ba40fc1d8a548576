"""Write a run to a file: a step's labels or picture, the whole run as a movie, or its curve."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ... import io
from ...common.progress import Progress
from ..depiction import Style
from ..export import CSV_FILTER, export, export_labels
from ..widgets import MenuButton
from .frames import Frame
from .run import Run
from .subjects import Cloud
from .timeline import PLAY_SECONDS

if TYPE_CHECKING:
    from .tab import MergeTab

FRAMES_A_SECOND = 12
HELD_FRAMES = 12  # the end stays on screen before a GIF starts again
MOVIE_SIDE = 1280
CURVE_HEADER = "step,segments,sigma,S,image entropy,label entropy,joint entropy,kept size,absorbed size"


def movie_frames(
    run: Run, style: Style, hues: np.ndarray, plane: tuple[Any, ...], progress: Progress
) -> Iterator[np.ndarray]:
    """Pictures of steps that are evenly spread over the timeline."""
    places = np.linspace(0, 1, PLAY_SECONDS * FRAMES_A_SECOND)
    for place in places:
        progress(place)
        step = min(run.curve.scale.pace.step(place), len(run.history))
        picture = Frame.of(run, step).flattened(style, hues, plane, MOVIE_SIDE)
        yield picture
    yield from [picture] * HELD_FRAMES


def curve_rows(run: Run, progress: Progress) -> Iterator[tuple[Any, ...]]:
    """One row of `CURVE_HEADER` for each step."""
    history = run.history
    for step in range(len(history) + 1):
        if step % 1000 == 0:
            progress(step / (len(history) + 1))
        state = history.similarity_at(step)
        entropies = state.entropy_a, state.entropy_b, state.joint_entropy
        sizes = history.sizes[step - 1].tolist() if step else ("", "")
        yield step, history.segment_count(step), history.stage_at(step).sigma, state.score, *entropies, *sizes


class Exports(MenuButton):
    """The Merge tab's Export menu. Each entry writes the frame that is on screen, or its run."""

    def __init__(self, tab: "MergeTab") -> None:
        self._tab = tab
        actions = {
            "Labels…": self._labels,
            "This picture…": self._picture,
            "The run as a movie…": self._movie,
            "The curve as a table…": self._curve,
        }
        super().__init__("Export", "Write this step, or the whole run, to a file.", actions)

    def _frame(self) -> tuple[Frame, str, tuple[Any, ...]]:
        """The frame, the name of its subject, and the plane of it that is on screen."""
        frame = self._tab.frame
        if frame is None:
            raise ValueError("Slices that are merged one by one have no single run. Choose “This slice”.")
        subject = frame.run.recipe.subject
        plane = subject.picture.pixels.plane_on_screen(self._tab.viewer.dims) if subject.picture else ()
        return frame, subject.layers[0].name, plane

    def _labels(self) -> None:
        frame = self._tab.frame
        if frame is None or not isinstance(cloud := frame.run.recipe.subject, Cloud):
            export_labels(self._tab, self._tab.view)
            return
        header = [*(f"axis-{axis}" for axis in range(cloud.points.shape[1])), "label"]
        labels = frame.run.history.labels_at(frame.step).tolist()
        rows = [(*point, label) for point, label in zip(cloud.points.tolist(), labels, strict=True)]
        name = f"{cloud.layer.name} clusters.csv"
        export(self._tab, name, CSV_FILTER, lambda path, _: io.write_csv(path, header, rows, overwrite=True))

    def _picture(self) -> None:
        (frame, name, plane), view = self._frame(), self._tab.view
        style, hues = view.style, view.hues

        def write(path: Path, _: Progress) -> None:
            io.write_image(path, frame.flattened(style, hues, plane), overwrite=True)

        export(self._tab, f"{name} step {frame.step}.png", "PNG (*.png)", write)

    def _movie(self) -> None:
        (frame, name, plane), view = self._frame(), self._tab.view
        style, hues = view.style, view.hues

        def write(path: Path, progress: Progress) -> None:
            frames = movie_frames(frame.run, style, hues, plane, progress)
            io.write_movie(path, frames, FRAMES_A_SECOND, overwrite=True)

        export(self._tab, f"{name} merging.gif", "GIF (*.gif);;MP4 (*.mp4)", write)

    def _curve(self) -> None:
        frame, name, _ = self._frame()

        def write(path: Path, progress: Progress) -> None:
            io.write_csv(path, CURVE_HEADER.split(","), curve_rows(frame.run, progress), overwrite=True)

        export(self._tab, f"{name} curve.csv", CSV_FILTER, write)
