"""What is compared, and the scores of it. No Qt."""

import weakref
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Literal, TypeVar

import numpy as np
from napari.layers import Layer

from ... import io, measures
from ...affinity.parameters import AffinityParameters
from ...common.interrupt import interruptible
from ...common.progress import Progress, portion, report
from ..picture import Picture
from ..pixels import check_aligned
from ..results import is_input
from ..snippets import HEADER, call, data_code, file_of
from .parameters import CompareParameters

if TYPE_CHECKING:
    from ...measures import Comparison, RegionScores

Measure = Literal["SMI", "Bayesian similarity", "Rand index"]
Score = TypeVar("Score")


@dataclass(frozen=True, eq=False)
class Inputs:
    """Aligned layers and the settings to compare them under. Only `read` and the scores load pixels."""

    pictures: tuple[Picture, ...]
    settings: AffinityParameters
    options: CompareParameters

    def __post_init__(self) -> None:
        check_aligned([picture.pixels for picture in self.pictures])

    @property
    def layers(self) -> list[Layer]:
        return [picture.pixels.layer for picture in self.pictures]

    @property
    def are_labelings(self) -> bool:
        return all(picture.pixels.is_labels for picture in self.pictures)

    def only(self, *pictures: Picture) -> "Inputs":
        return Inputs(pictures, self.settings, self.options)

    def read(self) -> list[np.ndarray]:
        """The labels."""
        return [-p.array() if self._is_negated(p) else p.array() for p in self.pictures]

    def bayesian(self, progress: Progress | None) -> "Comparison":
        """Every measure of a pair's affinities. It is kept, since it takes seconds on large layers."""
        compare = partial(measures.compare_affinities, variance=self.options.variance)
        work = partial(self._of_affinities, compare, progress)
        return self.pictures[0].remember("comparison", self._comparison_key, work)

    def knows_bayesian(self) -> bool:
        return self.pictures[0].knows("comparison", self._comparison_key)

    def score(self, measure: Measure, progress: Progress | None) -> float:
        """One number for a pair."""
        if measure == "SMI":
            return measures.smi(*self.read(), ignore=self.options.ignore).score
        if measure == "Rand index":
            return self._of_affinities(measures.probabilistic_rand, progress)
        similarity = partial(measures.bayesian_similarity, variance=self.options.variance)
        return self._of_affinities(similarity, progress).score

    def region_scores(self, progress: Progress | None) -> "RegionScores":
        """The first labeling against the rest."""
        labels, *references = self.read()
        return measures.region_scores(labels, references, ignore=self.options.ignore, progress=progress)

    def labels_code(self) -> str:
        lines = (f"    {'-' * self._is_negated(p)}{data_code(p.pixels)},\n" for p in self.pictures)
        return f"labelings = [\n{''.join(lines)}]\n"

    def python(self) -> str:
        """Code that scores each layer against each later one."""
        affinities = "".join(f"    {picture.affinity_code(self.settings)},\n" for picture in self.pictures)
        bayesian = call("sm.bayesian_similarity", "f", "g", variance=self.options.variance or None)
        code = (
            f"from itertools import combinations\n{HEADER}affinities = [\n{affinities}]\n"
            f"bayesian = [{bayesian} for f, g in combinations(affinities, 2)]\n"
            "rand = [sm.probabilistic_rand(f, g) for f, g in combinations(affinities, 2)]\n"
        )
        if self.are_labelings:
            smi = call("sm.smi", "a", "b", ignore=self.options.ignore)
            code += f"{self.labels_code()}smi = [{smi} for a, b in combinations(labelings, 2)]\n"
        return code

    def command(self) -> str:
        files = dict.fromkeys(file_of(picture.pixels) for picture in self.pictures)
        if any(picture.edges for picture in self.pictures):
            raise ValueError("The command takes no edge layer. Copy as Python.")
        ranges = {picture.value_range for picture in self.pictures if not picture.pixels.is_labels}
        if len(ranges) > 1:
            raise ValueError("The command takes one range, and these contrast limits differ. Copy as Python.")
        value_range = next(iter(ranges), None)
        return io.command_line("compare", *files, self.settings, self.options, value_range=value_range)

    @property
    def _comparison_key(self) -> object:
        return weakref.ref(self.pictures[1]), self.settings, self.options.variance

    def _of_affinities(self, measure: Callable[..., Score], progress: Progress | None) -> Score:
        def work(progress: Progress | None) -> Score:
            affinities, waiting = [], portion(progress, 0, 0)
            for picture in self.pictures:
                affinities.append(picture.affinity(self.settings, waiting))
                report(waiting, 0)
            return measure(*affinities, progress=progress)

        return interruptible(work, progress)

    def _is_negated(self, picture: Picture) -> bool:
        """A result's own numbers mean nothing, so none may pass for the one that is left out."""
        return (self.options.ignore or 0) > 0 and not is_input(picture.pixels.layer)
