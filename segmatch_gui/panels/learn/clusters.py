"""The same merger on points: Gaussian blobs, and rings."""

import time
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg

from ... import affinity, measures, merge
from ...common.parameters import Parameters, setting
from ...common.progress import Progress
from ..jobs import Work
from ..plots import BLUE, ORANGE
from ..widgets import Button
from .figure import COLOURS
from .lesson import Lesson

POINTS = 300
FRAME_SECONDS = 0.08
WIDEST = {"Blobs": 400, "Rings": 100}  # the gap at which the chart ends, unless the slider is past it


class Cloud(Parameters):
    """How points are drawn and clustered."""

    shape: str = "Rings"
    gap: float = setting(
        40.0,
        "Gap",
        "The distance between the rings, or between the blobs’ centres. Larger moves them apart.",
        ge=0,
        le=400,
        slider=(10, 400),
        logarithmic=True,
    )
    sigma: float = setting(
        200.0,
        "σ",
        "The distance over which affinity fades. Larger gives larger clusters.",
        gt=0,
        slider=(10, 400),
        logarithmic=True,
    )
    radius: float = setting(
        50.0,
        "D",
        "How far each point looks. Larger reaches across wider gaps.",
        gt=0,
        slider=(10, 400),
        logarithmic=True,
    )


STARTS = (Cloud(), Cloud(shape="Blobs", gap=170, sigma=150, radius=150))


class Clustering(NamedTuple):
    points: np.ndarray
    truth: np.ndarray
    found: np.ndarray
    true_score: float
    found_score: float
    distance: float  # between the two nearest points of different true clusters


class Sweep(NamedTuple):
    cloud: Cloud
    here: Clustering
    adjusted_rand: float
    curves: np.ndarray  # rows of gaps, the true clusters' S, and the found ones'


@lru_cache(maxsize=256)
def clustering(cloud: Cloud) -> Clustering:
    noise = np.random.default_rng(0).normal(size=(POINTS, 2)) @ [1, 1j]
    if cloud.shape == "Rings":
        truth = np.arange(POINTS) % 2
        places = (60 + cloud.gap * truth) * np.exp(2j * np.pi * np.arange(POINTS) / POINTS) + 2 * noise
    else:
        truth = np.arange(POINTS) % 3
        places = cloud.gap / np.sqrt(3) * np.exp(2j * np.pi * truth / 3) + 20 * noise
    points = np.column_stack([places.real, places.imag])
    f = affinity.point_affinity(points, cloud.sigma, cloud.radius)
    history, true = merge.greedy_merge(f), measures.bayesian_similarity(f, f.of_labels(truth))
    distance = abs(places - places[:, None])[truth != truth[:, None]].min()
    return Clustering(points, truth, history.labels - 1, true.score, history.score, distance)


def sweep(cloud: Cloud, progress: Progress) -> Iterator[Sweep]:
    """The clusters at this gap, with curves over all gaps that grow for as long as they take to compute."""
    from sklearn.metrics import adjusted_rand_score

    shown, here, curves = time.monotonic(), clustering(cloud), []
    adjusted_rand = adjusted_rand_score(here.truth, here.found)
    step, last = WIDEST[cloud.shape] // 20, max(WIDEST[cloud.shape], int(cloud.gap))
    gaps = sorted({cloud.gap, *range(0, last + 1, step)})
    for gap in gaps:
        there = clustering(cloud.replace(gap=gap))
        curves.append((gap, there.true_score, there.found_score))
        if gap == gaps[-1] or time.monotonic() - shown > FRAME_SECONDS:
            yield Sweep(cloud, here, adjusted_rand, np.transpose(curves))
            shown = time.monotonic()


class ClustersLesson(Lesson):
    title = "Gaussian and ring clusters"
    question = "Does merging work on points?"
    formula = (
        r"$M(m,n) = \exp\left(-\dfrac{d(m,n)^2}{2\sigma^2}\right)"
        r"\qquad \mathrm{for\ points\ at\ most\ } D \mathrm{\ apart}$"
    )
    task = "widen the gap until it is well past D. Why do clusters that are further apart break up?"
    source = "300 synthetic points. The adjusted Rand index is 1 for the true clusters, and near 0 by chance."

    def build(self) -> None:
        self.shape = STARTS[0].shape
        self.figure("The clusters that the points were drawn from. The circle shows how far one point looks.")
        self.figure("The clusters that greedy merging finds.")
        self.figure("S of the true and of the found clusters, at every gap.", 1, ("Gap", "S"))
        for start in STARTS:
            self.controls(Button(start.shape, "Start from this example.", partial(self._reset, start)))
        self.forms = {field: self.slider(STARTS[0], field) for field in ("gap", "sigma", "radius")}

    def work(self) -> Work:
        values = {field: getattr(form.value, field) for field, form in self.forms.items()}
        return partial(sweep, Cloud(shape=self.shape, **values))

    def draw(self, answer: Sweep) -> str:
        cloud, here = answer.cloud, answer.here
        true, found, chart = self.figures
        reach = max(abs(here.points).max() + 10, 140 if cloud.shape == "Rings" else 220)
        for figure, labels, name in ((true, here.truth, "True"), (found, here.found, "Found")):
            figure.frame(f"{name} clusters: {labels.max() + 1}", (-reach, reach), (-reach, reach))
            # Ranking in order of appearance gives a cluster that is found its true colour.
            ranks = {label: rank for rank, label in enumerate(dict.fromkeys(labels.tolist()))}
            x, y = here.points.T
            figure.dots(x, y, [_colour(ranks[label]) for label in labels.tolist()], 10)
        x, y = min(here.points, key=np.linalg.norm)
        true.circle(x, y, cloud.radius, true.ink)
        true.line([x, x - cloud.radius], [y, y], true.ink, 2)
        true.text(x - cloud.radius, y, "D", size=22, align=1)
        gaps, true_scores, found_scores = answer.curves
        top = 1.25 * max(answer.curves[1:].max(), here.true_score, here.found_score, 1e-3)
        right = max(WIDEST[cloud.shape], cloud.gap)
        chart.frame("S at every gap", (0, 1.05 * right), (min(0, true_scores.min()) - top / 30, top))
        chart.line([cloud.gap] * 2, [0, top / 1.2], chart.ink, 1)
        for place, name, scores, score, colour, width in (
            (0.05, "found", found_scores, here.found_score, ORANGE, 8),
            (0.55, "true", true_scores, here.true_score, BLUE, 3),
        ):
            chart.line(gaps, scores, colour, width)
            chart.dots(cloud.gap, score, colour, 10 + width)
            chart.text(place * right, 0.95 * top, f"{name} {score:z.4f}", colour, size=19, align=0)
        return f"Adjusted Rand index: {answer.adjusted_rand:.2f}\n{_verdict(answer)}"

    def _reset(self, start: Cloud) -> None:
        self.shape = start.shape
        for form in self.forms.values():
            form.value = start


def _colour(rank: int) -> str:
    return COLOURS[rank] if rank < len(COLOURS) else pg.intColor(7 * rank, 17, sat=170).name()


def _verdict(answer: Sweep) -> str:
    here = answer.here
    if answer.adjusted_rand == 1:
        return "Merging finds the true clusters."
    if np.isclose(here.found_score, here.true_score):
        return "S cannot tell these clusters from the true ones."
    if here.distance > answer.cloud.radius and here.found_score > here.true_score:
        return "No point sees another cluster within D, so the truth has S = 0 and a split scores more."
    if here.found_score > here.true_score:
        return "These clusters have a higher S than the true ones, so the equations prefer them."
    return "The true clusters have a higher S, but greedy merging cannot undo an early mistake."
