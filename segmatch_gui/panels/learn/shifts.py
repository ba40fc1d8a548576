"""How fast three measures lose a match as a window slides off it."""

from functools import cache, lru_cache, partial
from typing import NamedTuple

import numpy as np
from skimage import data

from ... import measures
from ...common.parameters import Parameters, setting
from ...common.progress import Progress
from ..jobs import Work
from ..plots import BLUE, GREEN, ORANGE
from .lesson import Lesson

SIDE, FARTHEST = 200, 40
MEASURES = {"SMI": BLUE, "Intensity MI": ORANGE, "One SIFT vector": GREEN}


class Shift(Parameters):
    """How far the window slides, and how finely the photograph is segmented."""

    shift: int = setting(
        6,
        "Shift",
        "How far the window slides to the right, in pixels.",
        ge=0,
        le=FARTHEST,
        slider=(0, FARTHEST),
    )
    segments: int = setting(
        4,
        "Segments",
        "How many segments the photograph is cut into. With more, even unrelated pictures score high.",
        ge=2,
        le=1000,
        slider=(2, 1000),
        logarithmic=True,
    )


class Slide(NamedTuple):
    shift: int
    labels: np.ndarray
    scores: np.ndarray  # (measures, shifts + 1); the last column is for the unrelated picture


@cache
def photographs() -> tuple[np.ndarray, np.ndarray]:
    """The one to slide along, and an unrelated one of the same size."""
    return data.camera()[40:440:2, 16:496:2].copy(), data.coffee()[::2, 60:540:2, 1].copy()


def window(array: np.ndarray, shift: int) -> np.ndarray:
    return array[:, shift : shift + SIDE]


def _windows(own: np.ndarray, unrelated: np.ndarray) -> list[np.ndarray]:
    return [*(window(own, shift) for shift in range(FARTHEST + 1)), window(unrelated, 0)]


def _smi_with_first(windows: list[np.ndarray]) -> list[float]:
    return [measures.smi(windows[0], other).score for other in windows]


@cache
def _baselines() -> tuple[list[float], np.ndarray]:
    from ...detect import DetectorParameters
    from ...detect.baselines import Sift
    from ...detect.labelings import GreyLevelMeasure
    from ...detect.measure import as_scene

    settings, shape = DetectorParameters(), (SIDE, SIDE)
    grey, sift = GreyLevelMeasure(settings, shape), Sift(settings, shape)
    windows = np.array(_windows(*photographs()), np.float32)
    vectors = sift.vectors(*as_scene(windows))
    # Unit vectors without negative entries lie at most √2 apart.
    closeness = 1 - np.linalg.norm(vectors - vectors[0], axis=1) / np.sqrt(2)
    return _smi_with_first([grey.encode(levels[..., None]) for levels in windows]), closeness


@lru_cache(maxsize=1)
def _scores(segments: int) -> tuple[np.ndarray, np.ndarray]:
    from ...oversegment import oversegment

    own, unrelated = (oversegment(picture, n_segments=segments) for picture in photographs())
    return own, np.array([_smi_with_first(_windows(own, unrelated)), *_baselines()])


def slide(shift: int, segments: int, progress: Progress) -> Slide:
    return Slide(shift, *_scores(segments))


class ShiftsLesson(Lesson):
    title = "Robustness to shifts"
    question = "Does a match survive a nudge?"
    formula = (
        r"$\mathrm{Segments\ or\ grey\ levels:\ } \dfrac{I(A;B)}{H(A,B)} \qquad\qquad "
        r"\mathrm{SIFT:\ } 1 - \dfrac{\Vert a - b \Vert}{\sqrt{2}}$"
    )
    task = "shift by a single pixel. Which measure loses the match at once?"
    source = "Photographs by Lav Varshney and Rachel Michetti (CC0). Segments are computed by watershed."

    def build(self) -> None:
        self.figure("The window before the shift, with its segments.", 3)
        self.figure("The shifted window, under the boundaries of the first.", 3)
        self.figure(
            "Each measure between A and B; dashed, between A and a cup of coffee.",
            4,
            ("Shift in pixels", "Similarity"),
        )
        self.shift, self.segments = self.slider(Shift(), "shift"), self.slider(Shift(), "segments")

    def work(self) -> Work:
        return partial(slide, self.shift.value.shift, self.segments.value.segments)

    def draw(self, answer: Slide) -> str:
        still, moved, chart = self.figures
        still.picture("A and its segments", window(photographs()[0], 0))
        moved.picture(
            f"B, shifted by {answer.shift}, under A’s segments", window(photographs()[0], answer.shift)
        )
        for figure in (still, moved):
            figure.borders(window(answer.labels, 0), BLUE, 3 if answer.labels.max() < 50 else 1)
        chart.frame("Dashed: an unrelated picture", (0, FARTHEST), (0, 1.25))
        chart.getAxis("left").setTicks([[(level, f"{level:g}") for level in (0, 0.5, 1)]])
        chart.line([answer.shift] * 2, [0, 1], chart.ink, 1)
        leads = []
        for place, (name, colour) in enumerate(MEASURES.items()):
            *curve, unrelated = answer.scores[place]
            score = curve[answer.shift]
            chart.line(np.arange(len(curve)), curve, colour)
            chart.line([0, FARTHEST], [unrelated] * 2, colour, 2, dash=[4, 3])
            chart.dots(answer.shift, score, colour)
            chart.text(FARTHEST, 1.2 - 0.1 * place, f"{name} {score:.2f}", colour, size=19, align=1)
            leads.append(f"{name} {(score - unrelated) / (1 - unrelated):.0%}")
        return "What is left of the match’s lead over an unrelated picture:\n" + "   ·   ".join(leads)
