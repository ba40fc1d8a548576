"""What σ and D do to one pixel's affinities, and to the merged picture."""

from functools import cache, partial
from typing import NamedTuple

import numpy as np
from skimage import data

from ... import affinity, merge
from ...affinity.parameters import AffinityParameters
from ...common.progress import Progress
from ..drawing import mean_colours
from ..jobs import Work
from ..plots import ORANGE, PINK
from .figure import heat
from .lesson import Lesson

SIDE = 80
CLOSE_UP = 16  # pixels in view on each side of the chosen one


class Reach(NamedTuple):
    pixel: tuple[int, int]
    radius: float
    disc: np.ndarray  # NaN beyond D
    labels: np.ndarray
    colours: np.ndarray


@cache
def photograph() -> np.ndarray:
    return data.camera()[40:360, 100:420].reshape(SIDE, 4, SIDE, 4).mean(axis=(1, 3)).astype(np.uint8)


def reach(pixel: tuple[int, int], sigma: float, radius: float, progress: Progress) -> Reach:
    f = affinity.image_affinity(photograph(), sigma, radius)
    labels = merge.greedy_merge(f, progress=progress).labels
    neighbours, chances = f.disc(pixel)
    disc = np.full(f.shape, np.nan)
    disc[neighbours] = chances
    return Reach(pixel, radius, disc, labels, mean_colours(labels, np.dstack([photograph()] * 3)))


class ReachLesson(Lesson):
    title = "What σ and D do"
    question = "Which neighbours belong with a pixel?"
    formula = (
        r"$M(m,n) = \exp\left(-\dfrac{(F_m - F_n)^2}{2\sigma^2}\right)"
        r"\qquad \mathrm{for\ pixels\ at\ most\ } D \mathrm{\ apart}$"
    )
    task = "click beside an edge, then raise σ. What happens on its far side, and to the segments?"
    source = "Photograph by Lav Varshney (CC0), reduced to 80×80. F is the grey level. Segments are computed."

    def build(self) -> None:
        self.pixel = (64, 31)
        picture = self.figure("Click or drag to choose a pixel.")
        picture.pressed.connect(self._choose)
        picture.dragged.connect(self._choose)
        self.figure("The chosen pixel’s affinity with each neighbour within D.")
        self.figure("What greedy merging makes of every pixel’s affinities.")
        self.sigma = self.slider(AffinityParameters(sigma=20), "sigma")
        self.radius = self.slider(AffinityParameters(radius=8), "radius")

    def work(self) -> Work:
        return partial(reach, self.pixel, self.sigma.value.sigma, self.radius.value.radius)

    def draw(self, answer: Reach) -> str:
        whole, close, merged = self.figures
        y, x = np.add(answer.pixel, 0.5)
        whole.picture("A pixel, and its neighbours within D", photograph())
        whole.circle(x, y, answer.radius, ORANGE)
        close.picture("", photograph())
        close.picture("", heat(answer.disc))
        close.frame(
            "M, close up: yellow 1, violet 0", (x - CLOSE_UP, x + CLOSE_UP), (y - CLOSE_UP, y + CLOSE_UP)
        )
        for figure in (whole, close):
            figure.dots(x, y, PINK, 12)
        merged.picture(f"Merged: {answer.labels.max():,} segments", answer.colours)
        merged.borders(answer.labels, ORANGE, 1)
        return (
            f"D gives this pixel {np.isfinite(answer.disc).sum():,} neighbours. "
            f"By σ, about {np.nansum(answer.disc):,.0f} of them share its segment."
        )

    def _choose(self, row: int, column: int) -> None:
        self.pixel = min(max(row, 0), SIDE - 1), min(max(column, 0), SIDE - 1)
        self.refresh()
