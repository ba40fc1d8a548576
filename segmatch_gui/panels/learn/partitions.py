"""The expected entropy of four pixels: exactly, and from pairs alone."""

from itertools import product
from typing import NamedTuple

import numpy as np

from ... import affinity, measures
from ..jobs import Work
from ..widgets import Button, Text
from .figure import COLOURS, painted
from .lesson import Lesson

# Numbering segments in order of appearance writes each partition in exactly one way.
_NUMBERINGS = (p for p in product(range(4), repeat=4) if list(dict.fromkeys(p)) == list(range(max(p) + 1)))
PARTITIONS = np.reshape(sorted(_NUMBERINGS, key=lambda p: (max(p), -max(np.bincount(p)))), (15, 2, 2))
ACROSS, TILE = 5, (4, 3)  # tiles in a row, and a tile's height and width with its margin


class Estimates(NamedTuple):
    kept: np.ndarray
    entropies: np.ndarray  # of each partition
    pairs: np.ndarray  # M, (4, 4)
    values: dict[str, float]


def estimates(kept: np.ndarray) -> Estimates:
    """The expected entropy in four ways, when the partitions marked in `kept` are equally likely."""
    entropies = np.array([measures.structure_entropy(partition) for partition in PARTITIONS])
    each = [affinity.label_affinity(partition, radius=2) for partition in PARTITIONS[kept]]
    mean, pairs = affinity.mean_affinity(each), np.empty((2, 2, 2, 2))
    for pixel in np.ndindex(2, 2):
        neighbours, chances = mean.disc(pixel)
        pairs[pixel][neighbours] = chances
    size, variance = mean.expected_size(), np.var([one.expected_size() for one in each], axis=0)
    values = {
        "Exact": entropies[kept].mean(),
        "True variance": np.log(4 / (size - variance / (2 * size))).mean(),
        "Independent pairs": measures.bayesian_similarity(mean, mean, variance=True).entropy_a,
        "No variance (the default)": measures.bayesian_similarity(mean, mean).entropy_a,
    }
    return Estimates(kept, entropies, pairs.reshape(4, 4), values)


class PartitionsLesson(Lesson):
    title = "The 15 partitions of four pixels"
    question = "What if the segments are uncertain?"
    formula = (
        r"$E_m = \sum_n M(m,n) \qquad\qquad "
        r"H \approx -\mathrm{mean}_m\, \log \dfrac{E_m - \mathrm{Var}_m\, /\, 2E_m}{4}$"
    )
    task = "click partitions to rule them out. When do the four answers agree?"
    source = "Synthetic. E and Var are the mean and the variance of the size of a pixel’s segment."

    def build(self) -> None:
        self.kept = np.ones(len(PARTITIONS), bool)
        tiles = self.figure("Click a partition to rule it out, or to bring it back.", 4)
        tiles.pressed.connect(self._toggle)
        self.figure("The share of the partitions in which two pixels lie in one segment.", 3)
        self.figure("The mean of the partitions’ entropies, and three estimates of it.", 3)
        self.controls(Text(), stretch=1)
        self.controls(
            Button("Keep all 15", "Make every partition equally likely.", lambda: self._keep(range(15))),
            Button("Keep one", "Rule out all but one partition.", lambda: self._keep(range(5, 6))),
        )

    def work(self) -> Work:
        kept = self.kept.copy()
        return lambda _: estimates(kept)

    def draw(self, answer: Estimates) -> str:
        tiles, matrix, bars = self.figures
        sheet = np.zeros((3 * TILE[0] - 1, ACROSS * TILE[1] - 1, 4), np.uint8)
        places = np.transpose(np.divmod(np.arange(len(PARTITIONS)), ACROSS)) * TILE
        for (y, x), partition, kept in zip(places, PARTITIONS, answer.kept, strict=True):
            sheet[y : y + 2, x : x + 2] = painted(partition)
            sheet[y : y + 2, x : x + 2, 3] = 255 if kept else 40
        tiles.picture(f"{answer.kept.sum()} equally likely, each with its entropy", sheet)
        for (y, x), entropy, kept in zip(places, answer.entropies, answer.kept, strict=True):
            tiles.grid(x, y, 2)
            tiles.text(x + 1, y + 2.5, f"{entropy:.2f}" if kept else "out")
        matrix.table("M: the chance of sharing a segment", answer.pairs)
        matrix.setRange(xRange=(-0.6, 4), yRange=(-0.6, 4), padding=0.01)
        for place, corner in enumerate("↖↗↙↘"):
            matrix.text(place + 0.5, -0.3, corner, size=24)
            matrix.text(-0.3, place + 0.5, corner, size=24)
        bars.frame("Expected entropy H", (0, np.log(4)), (0, 1.4))
        for place, (name, value) in enumerate(answer.values.items()):
            bars.text(0, 0.35 * place + 0.07, f"{name}: {value:z.4f}", size=19, align=0)
            bars.box(0, 0.35 * place + 0.14, value, 0.15, COLOURS[place == 0])
        if answer.kept.sum() == 1:
            return "With one partition nothing is uncertain, and every estimate is exact."
        error = abs(answer.values["Independent pairs"] - answer.values["Exact"])
        return f"The pairs in M alone come within {error:.3f} of the exact value, with no list of partitions."

    def _toggle(self, y: int, x: int) -> None:
        tile = y // TILE[0] * ACROSS + x // TILE[1]
        if 0 <= x < ACROSS * TILE[1] and 0 <= tile < len(PARTITIONS):
            if np.flatnonzero(self.kept).tolist() == [tile]:
                self.complain("At least one partition must stay.")
                return
            self.kept[tile] ^= True
            self.refresh()

    def _keep(self, tiles: range) -> None:
        self.kept = np.isin(np.arange(len(PARTITIONS)), tiles)
        self.refresh()
