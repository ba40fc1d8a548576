"""Two layers, by every measure that applies."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from napari.layers import Labels, Layer

from ... import measures
from ...common.progress import Progress
from ..widgets import Check, CopyButton, Text, row
from .scores import Inputs, Measure
from .table import ScoreTable
from .view import LayerChoice, View

if TYPE_CHECKING:
    from .tab import CompareTab

JOINT, AGREEMENT = "joint structure", "agreement"
INSTANT_PIXELS = 2**19  # of larger labelings, SMI is shown without waiting for the Bayesian scores

ENTROPY_ROWS = {
    "Score S": ("score", "S = I / H(A,B): the share of the two layers' structure that they have in common."),
    "H(A)": ("entropy_a", "A's structure entropy, in nats. More and smaller segments raise it."),
    "H(B)": ("entropy_b", "B's structure entropy, in nats."),
    "H(A,B)": ("joint_entropy", "The entropy of the joint structure, which has the boundaries of both."),
    "I(A;B)": ("mutual_information", "Mutual information, H(A) + H(B) − H(A,B), in nats."),
}
OTHER_ROWS = {
    "A with itself": "The S of A against A. It is 1 for a labeling, and lower for an image.",
    "B with itself": "The S of B against B.",
    "Rand index": "The chance that both layers say the same about two pixels within D of each other.",
}
SMI_SCALE = "SMI runs from 0 (unrelated) to 1 (the same segments). "
BAYESIAN_SCALE = "Bayesian S looks only within D, so it is much smaller: read it against each side's own."


class PairScores(NamedTuple):
    smi: "measures.Similarity | None"
    bayesian: "measures.Comparison | None"
    joint: np.ndarray | None
    agreement: np.ndarray | None


def score_pair(pair: Inputs, wants_joint: bool, wants_map: bool, progress: Progress) -> Iterator[PairScores]:
    """Every score of two layers, and the maps that are wanted."""
    if not pair.are_labelings:
        bayesian = pair.bayesian(progress)
        yield PairScores(None, bayesian, None, bayesian.agreement if wants_map else None)
        return

    def of_labels(measure: Callable[..., Any]) -> Any:
        labelings = pair.read()
        progress(0)
        return measure(*labelings, ignore=pair.options.ignore)

    joint = of_labels(measures.joint_structure) if wants_joint else None
    agreement = of_labels(measures.label_agreement) if wants_map else None
    scores = PairScores(of_labels(measures.smi), None, joint, agreement)
    if pair.pictures[0].size > INSTANT_PIXELS and not pair.knows_bayesian():
        yield scores
    yield scores._replace(bayesian=pair.bayesian(progress))


class PairView(View):
    def __init__(self, tab: "CompareTab") -> None:
        super().__init__(tab)
        self.first = LayerChoice("The first layer of the pair.", tab.refresh)
        self.second = LayerChoice("The second layer of the pair.", tab.refresh)
        rows = {name: tip for name, (_, tip) in ENTROPY_ROWS.items()} | OTHER_ROWS
        self.table, self.scale = ScoreTable(["SMI", "Bayesian"], rows), Text()
        self.joint = Check("Joint structure", "A layer with the boundaries of both labelings.", tab.refresh)
        self.agreement = Check("Agreement map", "A layer that is bright where the two agree.", tab.refresh)
        self.copy_button = CopyButton(lambda: self._pair().python(), lambda: self._pair().command())
        self.lay_out(
            row("A", self.first, "B", self.second),
            self.table,
            self.scale,
            row(self.joint, self.agreement, self.copy_button),
        )

    def offer(self, layers: Sequence[Layer]) -> None:
        labelings = [index for index, layer in enumerate(layers) if isinstance(layer, Labels)]
        first, second = (labelings[0], labelings[-1]) if len(labelings) > 1 else (0, len(layers) - 1)
        self.first.offer(layers, first)
        self.second.offer(layers, second)

    def refresh(self, inputs: Inputs) -> None:
        pair = self._pair(inputs)
        self.joint.setEnabled(pair.are_labelings)
        work = partial(score_pair, pair, self.joint.isChecked(), self.agreement.isChecked())
        self.compute(pair, work, partial(self._show, pair))

    def clear(self) -> None:
        super().clear()
        self.table.show_values({})
        self.scale.clear()
        self.tab.results.remove(AGREEMENT)

    def headline(self, inputs: Inputs) -> Callable[[Progress], str]:
        pair = self._pair(inputs)
        measure: Measure = "SMI" if pair.are_labelings else "Bayesian similarity"
        names = " and ".join(picture.pixels.name for picture in pair.pictures)
        return lambda progress: f"{measure} {pair.score(measure, progress):.4f}: {names}"

    def _pair(self, inputs: Inputs | None = None) -> Inputs:
        inputs = inputs or self.tab.inputs()
        return inputs.only(*(inputs.pictures[choice.currentIndex()] for choice in (self.first, self.second)))

    def _show(self, pair: Inputs, scores: PairScores) -> None:
        smi, bayesian, joint, agreement = scores
        values: dict[str, list[Any]] = {
            name: [smi and getattr(smi, field), bayesian and getattr(bayesian.similarity, field)]
            for name, (field, _) in ENTROPY_ROWS.items()
        }
        others = (bayesian.self_a, bayesian.self_b, bayesian.rand) if bayesian else [None] * 3
        self.table.show_values(values | {name: [None, v] for name, v in zip(OTHER_ROWS, others, strict=True)})
        self.scale.setText(SMI_SCALE * bool(smi) + BAYESIAN_SCALE)
        pixels = pair.pictures[0].pixels
        look = {"colormap": "viridis", "contrast_limits": (0, 1), "opacity": 0.8, "rgb": False}
        self.show_map(JOINT, pixels, joint, "labels")
        self.show_map(AGREEMENT, pixels, agreement, "image", decoration=True, **look)
